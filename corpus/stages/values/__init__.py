"""The stage that finds values in prose and reads tables as numbers."""
