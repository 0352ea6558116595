"""The built-in experiments. Each is a plugin that uses only the names in `assim`."""
