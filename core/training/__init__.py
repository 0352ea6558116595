"""Back-propagation with don't-care targets: `reference` defines it and `kernel` does the work."""
