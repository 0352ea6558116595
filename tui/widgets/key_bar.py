"""The footer: the keys that work at the moment."""

from textual.content import Content
from textual.reactive import reactive
from textual.style import Style
from textual.widget import Widget


class KeyBar(Widget):
    """Textual's Footer mounts a widget for each key at each change of focus, which is too slow."""

    ALLOW_SELECT = False
    auto_links = reactive(False)

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda screen: self.refresh())

    def render(self) -> Content:
        """The keys nearest the focus come first, and those that do not fit are left out."""
        bar, named = Content(), set()
        for key, active in self.screen.active_bindings.items():
            binding = active.binding
            if binding.show and binding.action not in named:
                named.add(binding.action)
                shown = (self.app.get_key_display(binding), "bold $primary")
                entry = Content.assemble(" ", shown, f" {binding.description} ")
                if bar.cell_length + entry.cell_length <= self.size.width:
                    bar += entry.stylize(Style.from_meta({"@click": f"app.simulate_key({key!r})"}))
        return bar
