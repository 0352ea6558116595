"""The rows of a form: a name, a box, and help that gives way to a complaint."""

from collections.abc import Callable
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.markup import escape
from textual.widgets import Input, Label, Static

from assim.core.drawing.words import printable
from assim.core.errors import InputError
from assim.tui.widgets.choice import Choice


class Fields(VerticalScroll, can_focus=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", show=False),
        Binding("down", "app.focus_next", show=False),
    ]


class Field(HorizontalGroup):
    """`check` raises `InputError` for text that will not do."""

    def __init__(
        self, name: str, box: Input | Choice, help: str, check: Callable[[str], Any] = str
    ) -> None:
        super().__init__(name=name)
        self.box, self.complaint = box, ""
        self._help, self._check = printable(help), check
        self._remark = Static(Text(self._help), classes="remark")

    def compose(self) -> ComposeResult:
        yield Label(Text(printable(self.name).replace("_", " ")), classes="name")
        yield self.box
        yield self._remark

    @property
    def text(self) -> str:
        return self.box.value.strip() if isinstance(self.box.value, str) else ""

    def suggest(self, default: str) -> None:
        """Show what leaving the box empty means."""
        if isinstance(self.box, Input):
            self.box.placeholder = printable(default)
        elif default:
            self.box.prompt = escape(f"({printable(default)})")

    def on_input_changed(self) -> None:
        before, self.complaint = self.complaint, ""
        try:
            if self.text:
                self._check(self.text)
        except InputError as error:
            self.complaint = printable(error)
        if self.complaint != before:
            self.set_class(bool(self.complaint), "-wrong")
            self._remark.update(Text(f"✗ {self.complaint}" if self.complaint else self._help))


def text_box(value: str) -> Input:
    box = Input(printable(value), compact=True)
    box.cursor_blink = False
    return box
