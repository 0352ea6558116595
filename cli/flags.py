"""Commands with a subcommand for each experiment, whose flags come from its parameters."""

import inspect
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Annotated, Any

import typer
from rich.markup import escape
from typer.core import TyperGroup

from assim.cli.console import say
from assim.core.drawing.words import printable
from assim.core.errors import InputError
from assim.core.experiment.base import Experiment
from assim.core.experiment.networks import SHARED
from assim.core.experiment.parameters import Parameter, typed_form
from assim.core.experiment.registry import find, installed

# It takes the name as typed, the experiment, the settings given as flags, then its own options.
Action = Callable[..., None]
Finder = Callable[[str], type[Experiment]]
SOURCES = {"paper": "the paper's", "ours": "our reading"}
METAVARS = {int: "N", float: "X", bool: "true|false"}


def experiment_commands(action: Action, finder: Finder = find) -> typer.Typer:
    """Plugins are imported only when one of these commands is used, or their list is asked for."""

    class Experiments(TyperGroup):
        def list_commands(self, ctx: Any) -> list[str]:
            return sorted(installed().experiments)

        def get_command(self, ctx: Any, cmd_name: str) -> Any:
            try:
                with redirect_stdout(sys.stderr):
                    return _command(cmd_name, finder(cmd_name), action)
            except InputError:
                if ctx.resilient_parsing:  # completing a word in the shell
                    return None
                raise

        def resolve_command(self, ctx: Any, args: list[str]) -> Any:
            if not ctx.resilient_parsing:
                for problem in installed().problems:
                    say(problem)
            return super().resolve_command(ctx, args)

    def require_name(context: typer.Context) -> None:
        if context.invoked_subcommand is None:
            names = ", ".join(sorted(installed().experiments))
            raise InputError(f"Name an experiment or a Python file. Installed: {names}.")

    return typer.Typer(
        cls=Experiments,
        help=inspect.getdoc(action),
        subcommand_metavar="NAME|FILE.py [FLAGS]",
        callback=require_name,
        invoke_without_command=True,
    )


def _command(name: str, kind: type[Experiment], action: Action) -> Any:
    own = list(inspect.signature(action).parameters.values())[3:]

    def invoke(**given: Any) -> None:
        options = {option.name: given.pop(option.name) for option in own}
        action(
            name, kind, {key: value for key, value in given.items() if value is not None}, **options
        )

    flags = [_flag(parameter) for parameter in kind.parameters.values()]
    keywords = [option.replace(kind=inspect.Parameter.KEYWORD_ONLY) for option in own]
    invoke.__signature__ = inspect.Signature([*flags, *keywords])  # type: ignore[attr-defined]
    invoke.__annotations__ = {each.name: each.annotation for each in [*flags, *keywords]}
    app = typer.Typer(add_completion=False)
    about = printable(inspect.cleandoc(kind.__doc__ or ""), lines=True)
    paragraphs = "\n\n".join(" ".join(paragraph.split()) for paragraph in about.split("\n\n"))
    app.command(name, help=escape(paragraphs), short_help=escape(kind.summary()))(invoke)
    return typer.main.get_command(app)


def _flag(parameter: Parameter) -> inspect.Parameter:
    """Values arrive as text and `Parameter.parse` checks them, as it does TOML and form fields."""
    shown = "" if parameter.required else typed_form(parameter.default)
    if shown and parameter.source:
        shown += f"; {SOURCES[parameter.source]}"
    choices = [str(choice) for choice in parameter.choices]
    looks: dict[str, Any] = {
        "help": escape(printable(parameter.help)),
        "show_default": shown or False,
    }
    kind: Any = str | None
    if parameter.positional:
        declaration = typer.Argument(metavar=parameter.flag, **looks)
    else:
        looks["rich_help_panel"] = "Training" if parameter.name in SHARED else "Experiment"
        if parameter.kind is bool and not parameter.many and not parameter.optional:
            kind = bool | None
            declaration = typer.Option(f"{parameter.flag}/--no-{parameter.flag[2:]}", **looks)
        else:
            names = [
                parameter.flag,
                *([f"--{parameter.replaces.replace('_', '-')}"] if parameter.replaces else []),
            ]
            metavar = "|".join(choices) or METAVARS.get(
                parameter.kind, "FILE" if parameter.file else "TEXT"
            )
            if choices:
                looks["autocompletion"] = lambda: choices
            declaration = typer.Option(*names, metavar=metavar + ",…" * parameter.many, **looks)
    annotation = Annotated[kind, declaration]
    return inspect.Parameter(
        parameter.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
