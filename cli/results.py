"""Printing a run."""

from rich.rule import Rule
from rich.text import Text

from assim.cli.console import out, print_json
from assim.core.drawing import words
from assim.core.drawing.terminal import Drawn, claims_summary, claims_table
from assim.core.drawing.words import printable
from assim.core.history.run import Run
from assim.core.results.report import Note, Report
from assim.core.results.table import Table


def print_run(run: Run, *, as_json: bool, warnings: bool = True) -> None:
    if as_json:
        print_json(run.to_json())
        return
    record, report = run.record, run.report
    print_heading(run)
    notes = [Note(f"Warning: {warning}") for warning in record.warnings if warnings]
    if run.status != "finished":
        done = f"{record.progress.trials:,} of {record.progress.total:,} trials"
        notes.append(Note(f"This run is {run.status}, with {done}. Its results are partial."))
    print_report(Report([*notes, *report.items]))
    if record.error:
        out.print(Text(f"\n{printable(record.error, lines=True)}", "red"), soft_wrap=True)
    if report.claims:
        out.print()
        out.print(Rule(Text("Claims", "bold"), align="left", style="dim"))
        out.print(claims_table({"": report.claims}))
        out.print(claims_summary(report.claims))


def print_heading(run: Run) -> None:
    record = run.record
    took = words.duration(record.progress.seconds)
    facts = f" · run {run.id} · seed {run.seed} · {run.status} · {took}"
    out.print(Text.assemble((words.title_of(record), "bold"), facts))
    for line in filter(None, (record.label, record.summary)):
        out.print(Text(printable(line)))
    out.print(Text(printable(f"$ {record.command}"), "dim"), soft_wrap=True)


def print_report(report: Report) -> None:
    unseen = [item for item in report.items if isinstance(item, Table) and not item.top]
    for item in report.items:
        if not any(item is table for table in unseen):
            out.print()
            out.print(Drawn(item))
    if unseen:
        names = ", ".join(f"{table.name} ({words.counted(len(table), 'row')})" for table in unseen)
        out.print(Text(printable(f"\nMore tables, for export --table: {names}", lines=True), "dim"))
