"""What an experiment is, and how installed ones are found."""
