"""The right of the screen: one run, tab by tab."""
