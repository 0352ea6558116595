"""Drawing results, in a terminal with Rich and on a page with matplotlib."""
