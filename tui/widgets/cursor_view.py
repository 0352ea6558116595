"""A list with a cursor that draws only its lines in view, so that its length costs nothing."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.events import Click
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip


class CursorView(ScrollView, can_focus=True):
    """Textual's own lists and tables measure every row when it is added."""

    ITEM_LINES: ClassVar[int] = 1
    HEADER_LINES: ClassVar[int] = 0
    COMPONENT_CLASSES: ClassVar[set[str]] = {"view--cursor", "view--stripe"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "step(-1)", show=False),
        Binding("down,j", "step(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home,g", "first", show=False),
        Binding("end,G", "last", show=False),
    ]

    count = 0
    cursor = 0

    @property
    def room(self) -> int:
        """How many lines there are for items."""
        return max(self.scrollable_content_region.height - self.HEADER_LINES, self.ITEM_LINES)

    def hold(self, count: int, width: int = 0) -> None:
        self.count, self.cursor = count, max(min(self.cursor, count - 1), 0)
        self.virtual_size = Size(width, count * self.ITEM_LINES + self.HEADER_LINES)
        self.refresh()

    def move(self, index: int) -> None:
        before, self.cursor = self.cursor, max(min(index, self.count - 1), 0)
        top = self.cursor * self.ITEM_LINES
        y = min(max(self.scroll_offset.y, top + self.ITEM_LINES - self.room), top)
        self.scroll_to(y=y, animate=False, force=True)
        for item in (before, self.cursor):
            self.refresh_lines(item * self.ITEM_LINES + self.HEADER_LINES, self.ITEM_LINES)

    def item_at(self, click: Click) -> int | None:
        offset = click.get_content_offset(self)
        if offset is None or offset.y < self.HEADER_LINES:
            return None
        index = (offset.y - self.HEADER_LINES + self.scroll_offset.y) // self.ITEM_LINES
        return index if index < self.count else None

    def item_strip(self, text: Text, index: int) -> Strip:
        """One of an item's lines, on the ground that shows the cursor or a stripe."""
        ground = self.rich_style
        if index == self.cursor or index % 2:
            part = "view--cursor" if index == self.cursor else "view--stripe"
            ground += self.get_component_rich_style(part)
        left = self.scroll_offset.x
        strip = Strip(text.render(self.app.console)).apply_style(ground)
        return strip.crop_extend(left, left + self.size.width, ground)

    def action_step(self, by: int) -> None:
        self.move(self.cursor + by)

    def action_page(self, by: int) -> None:
        self.move(self.cursor + by * (self.room // self.ITEM_LINES))

    def action_first(self) -> None:
        self.move(0)

    def action_last(self) -> None:
        self.move(self.count - 1)
