"""`assim list`."""

from rich.table import Table
from rich.text import Text

from assim.cli.console import out, say
from assim.core.drawing.words import printable
from assim.core.experiment.base import Experiment
from assim.core.experiment.registry import installed


def list_experiments() -> None:
    """List the installed experiments."""
    registry = installed()
    for problem in registry.problems:
        say(problem)
    papers: dict[str, list[type[Experiment]]] = {}
    for kind in sorted(registry.experiments.values(), key=lambda k: (not k.paper, k.paper, k.name)):
        papers.setdefault(kind.paper or "Further questions", []).append(kind)
    for paper, kinds in papers.items():
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", min_width=max(map(len, registry.experiments)), no_wrap=True)
        for kind in kinds:
            table.add_row(Text(kind.name), Text(printable(kind.summary())))
        out.print(Text(printable(paper), "underline"), table, "", sep="\n")
    out.print(
        Text("Run one with: assim run NAME. See its flags with: assim run NAME --help", "dim")
    )
