"""Language detection and linguistic annotation."""
