"""The light and the dark theme."""

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

DARK = Theme(
    "assim-dark",
    primary="#6cb2f0",
    secondary="#5fc9d6",
    accent="#c9a0f0",
    success="#74cf8b",
    warning="#e8bd5a",
    error="#ff8078",
    foreground="#dde3ea",
    background="#12161c",
    surface="#1a2029",
    panel="#27303d",
)
LIGHT = Theme(
    "assim-light",
    primary="#0b5fae",
    secondary="#08717f",
    accent="#7a3db8",
    success="#19722f",
    warning="#8a5c00",
    error="#c0251f",
    foreground="#161b22",
    background="#ffffff",
    surface="#f4f6f9",
    panel="#e0e6ed",
    dark=False,
)


def _inks(theme: Theme) -> TerminalTheme:
    """Results are drawn in a terminal's named colours. This gives the names the theme's own."""
    ground, ink, *colours = (
        Color.parse(colour or "").rgb
        for colour in (
            theme.background,
            theme.foreground,
            theme.error,  # red
            theme.success,  # green
            theme.warning,  # yellow
            theme.primary,  # blue
            theme.accent,  # magenta
            theme.secondary,  # cyan
        )
    )
    return TerminalTheme(ground, ink, [ground, *colours, ink])


DARK_INKS, LIGHT_INKS = _inks(DARK), _inks(LIGHT)
