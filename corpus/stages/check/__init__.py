"""The last stage: verifies what the others made, mends what is certain, and records the rest as warnings."""
