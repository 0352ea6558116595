"""The left of the screen: the list of runs and its filter."""
