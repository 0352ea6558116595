"""Widgets that several regions of the screen share."""
