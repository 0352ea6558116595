"""Small screens that ask one thing, or explain the keys."""
