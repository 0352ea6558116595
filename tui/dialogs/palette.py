"""Textual's command palette, without its crash on a page key."""

from textual.command import CommandList, CommandPalette


class Palette(CommandPalette):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # Paging a list that has options but has not been laid out yet raises a KeyError.
        lists = self.query(CommandList)
        return action != "command_list" or any(c.scrollable_content_region.width for c in lists)
