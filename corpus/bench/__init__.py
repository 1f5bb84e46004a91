"""`corpus bench`: times a sample of the user's corpus under several settings, and says what to use."""
