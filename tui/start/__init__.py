"""Choosing an experiment and filling in its form."""
