"""Runs on a Ray cluster: job submission, and the checks that each node must pass first."""
