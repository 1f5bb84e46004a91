"""A run: finds the inputs, plans what is left to do, hands it to workers and publishes their rows."""
