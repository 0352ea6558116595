"""One run: its heading and its tabs, kept up to date."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import TabbedContent, Tabs

from assim.core.drawing.words import printable
from assim.core.history.store import History
from assim.tui.detail import pages
from assim.tui.detail.figures import FiguresTab
from assim.tui.detail.heading import heading
from assim.tui.detail.tables import RowsTab, TablesTab
from assim.tui.detail.tabs import PageTab, RunTab
from assim.tui.sources.reading import Reader, Reading
from assim.tui.widgets.follower import POLL, Follower
from assim.tui.widgets.themed import Themed

SETTLE = 0.04  # seconds; runs that the cursor only passes over are not read


class DetailPane(Vertical):
    class Turned(Message):
        """Another tab is in front."""

    def __init__(self, history: History) -> None:
        super().__init__()
        self.reading: Reading | None = None
        self.tabs: list[RunTab] = [
            PageTab(1, "Results", pages.results),
            PageTab(2, "Claims", pages.claims),
            FiguresTab(3),
            TablesTab(4),
            RowsTab(5),
            PageTab(6, "About", pages.about),
        ]
        self.tab = self.tabs[0]
        self._history = history
        self._reader: Reader | None = None
        self._heading, self._tabbed = Themed(id="heading"), TabbedContent()
        self._follower = Follower(self._look, self._present, every=POLL, pause=SETTLE)

    def compose(self) -> ComposeResult:
        yield self._heading
        with self._tabbed:
            yield from self.tabs

    def on_mount(self) -> None:
        self.query_one(Tabs).can_focus = False
        self._follower.start(self)

    def follow(self, id: str | None) -> None:
        if id != (self._reader and self._reader.folder.name):
            self._reader = Reader(self._history.runs / id) if id else None
            self._follower.wake()
        if id is None:
            self.reading, self.border_title = None, None
        self.set_class(id is None, "-vacant")

    def turn_to(self, number: int) -> None:
        self._tabbed.active = self.tabs[number - 1].id or ""
        self._turned()

    def on_tabbed_content_tab_activated(self) -> None:
        self._turned()

    def _turned(self) -> None:
        tab = next(tab for tab in self.tabs if tab.id == self._tabbed.active)
        if tab is self.tab:
            return
        self.tab = tab
        if self.reading:
            tab.offer(self.reading)
        self.post_message(self.Turned())

    def _look(self) -> Reader | None:
        reader = self._reader
        return reader if reader and reader.look() else None

    def _present(self, reader: Reader) -> None:
        if reader is not self._reader:
            return
        if self.reading is None or self.reading.id != reader.latest.id:
            self.border_title = Content(f"Run {printable(reader.latest.id)}")
        self.reading = reader.latest
        self._heading.update(heading(self.reading), layout=False)
        self.tab.offer(self.reading)
