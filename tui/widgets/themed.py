"""Rich text whose named colours follow the theme."""

from textual.app import RenderResult
from textual.widgets import Static


class Themed(Static):
    def render(self) -> RenderResult:
        # Static converts its text once, and would keep the colours of the theme of that moment.
        return self.content
