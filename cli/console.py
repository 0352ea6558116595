"""Results go to standard output; progress and messages go to standard error."""

import json
import sys
from typing import Any

from rich.console import Console
from rich.text import Text

from assim.core.drawing.words import printable

out = Console(markup=False, highlight=False, emoji=False)
err = Console(stderr=True, markup=False, highlight=False, emoji=False)


def say(message: str) -> None:
    err.print(Text(printable(message, lines=True)), soft_wrap=True)


def complain(message: str) -> None:
    err.print(
        Text.assemble(("Error: ", "bold red"), printable(message, lines=True)), soft_wrap=True
    )


def print_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, allow_nan=False) + "\n")
