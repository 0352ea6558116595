"""The `assim` command: its subcommands, and what each kind of error does to the exit status."""

import io
import signal
import sys
from typing import Annotated, NoReturn

import typer

from assim.cli import catalogue, dashboard, exporting, running, scaffold, scoring, stored
from assim.cli.console import complain
from assim.core.errors import InputError, RunError

app = typer.Typer(
    name="assim",
    help="A terminal laboratory for small neural networks. Start with: assim run xor",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
RUN, READ, MANAGE = "Run experiments", "Read results", "Manage runs"

app.command("list", rich_help_panel=RUN)(catalogue.list_experiments)
app.add_typer(running.run, name="run", rich_help_panel=RUN)
app.add_typer(running.sweep, name="sweep", rich_help_panel=RUN)
app.add_typer(running.robustness, name="robustness", rich_help_panel=RUN)
app.command(rich_help_panel=RUN)(running.replicate)
app.command(rich_help_panel=RUN)(scaffold.new)
app.command(rich_help_panel=RUN)(dashboard.tui)
app.command(rich_help_panel=READ)(stored.history)
app.command(rich_help_panel=READ)(stored.show)
app.command(rich_help_panel=READ)(stored.compare)
app.command(rich_help_panel=READ)(exporting.export)
app.command(rich_help_panel=READ)(exporting.report)
app.command(rich_help_panel=READ)(scoring.score)
app.command(rich_help_panel=MANAGE)(stored.stop)
app.command(rich_help_panel=MANAGE)(running.resume)
app.command(rich_help_panel=MANAGE)(stored.delete)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"assim {version('assim')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def options(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def main() -> NoReturn:
    """Exit status: 0 done, whatever the verdicts; 1 failed or stopped; 2 wrong input."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as cleanly as on Ctrl-C
    status = 1
    try:
        status = app(prog_name="assim", standalone_mode=False) or 0
    except InputError as error:
        complain(str(error))
        status = 2
    except RunError as error:
        complain(str(error))
    except typer.TyperException as error:
        complain(getattr(error, "format_message", error.__str__)())
        status = 2
    except typer.Abort:
        pass
    sys.exit(status)
