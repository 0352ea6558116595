"""The dashboard."""

from textual.app import App


class Dashboard(App[None]):
    pass
