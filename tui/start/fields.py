"""The rows of the form: a name, a box, and help that gives way to a complaint."""

from collections.abc import Callable
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.markup import escape
from textual.widgets import Input, Label, Select, Static

from assim.core.drawing.words import printable
from assim.core.errors import InputError
from assim.core.experiment.parameters import Parameter, typed_form
from assim.tui.start.draft import parse
from assim.tui.widgets.choice import Choice

SOURCES = {
    "paper": " (paper's default)",
    "ours": " (our default)",
    None: "",
}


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
            self.box.prompt = escape(printable(default))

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


def parameter_field(parameter: Parameter, typed: str) -> Field:
    choices = [typed_form(choice) for choice in parameter.choices]
    choices = ["true", "false"] if parameter.kind is bool else choices
    help = parameter.help
    box: Input | Choice
    if choices and not parameter.many and not parameter.optional and typed in ("", *choices):
        options = [(Text(printable(choice)), choice) for choice in choices]
        box = Choice(options, value=typed or Select.NULL, compact=True)
    else:
        box = text_box(typed)
        if choices or parameter.many:
            help += f" Give {parameter.expected}."

    def check(text: str) -> None:
        try:
            parse(parameter, text)
        except InputError as error:
            reason = str(error).removeprefix(parameter.flag).lstrip(": ")
            raise InputError(reason[:1].upper() + reason[1:]) from None

    return Field(parameter.name, box, help + SOURCES[parameter.source], check)
