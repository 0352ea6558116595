"""`assim tui`."""


def tui() -> None:
    """Open the dashboard: start, watch, read and compare runs."""
    from assim.tui.app import Dashboard

    Dashboard().run()
