"""What an experiment returns: rows, tables, figures and claims. All of it is plain data."""
