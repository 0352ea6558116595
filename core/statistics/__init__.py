"""Intervals, and the tests that turn them into verdicts."""
