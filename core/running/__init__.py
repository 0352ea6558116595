"""Turning an experiment into chunks of trials, and the chunks into a stored run."""
