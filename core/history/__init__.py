"""Run history: one folder for each run, with one writer."""
