"""From an experiment and its rows to a report with verdicts."""

from assim.core.errors import RunError
from assim.core.experiment.base import Experiment
from assim.core.experiment.blame import blaming
from assim.core.experiment.commands import command
from assim.core.results.claims import Claim, Judgement
from assim.core.results.report import FIGURES, Measure, Note, Passage, Report
from assim.core.results.rows import Rows
from assim.core.results.table import Table
from assim.core.statistics.verdicts import Verdict


def make_report(experiment: Experiment, rows: Rows) -> Report:
    report = Report(partial=not rows.complete)
    with blaming():
        for result in experiment.report(rows) or ():
            if isinstance(result, Claim):
                if rows.complete:
                    report.claims.append(judge(experiment, result))
            elif isinstance(result, Measure):
                report.measures.append(result)
            elif isinstance(result, Table | Passage | Note) or type(result) in FIGURES:
                report.items.append(result)
            else:
                raise RunError(
                    f"{experiment.name}'s report gave a {type(result).__name__}. "
                    "It may give Tables, figures, Passages, Notes, Measures and Claims."
                )
        report.dump()
    tables = [item.name for item in report.items if isinstance(item, Table)]
    figures = [item.name for item in report.items if isinstance(item, FIGURES)]
    for names in (tables, figures, [claim.id for claim in report.claims]):
        if twice := sorted({name for name in names if names.count(name) > 1}):
            raise RunError(f'{experiment.name}\'s report uses the name "{twice[0]}" twice.')
    return report


def judge(experiment: Experiment, claim: Claim) -> Judgement:
    needs = {name: experiment.parameter(name).parse(value) for name, value in claim.needs.items()}
    met = all(
        set(value) <= set(getattr(experiment, name))
        if isinstance(value, tuple)
        else getattr(experiment, name) == value
        for name, value in needs.items()
    )
    words = (claim.id, claim.statement, claim.paper)
    if met and not claim.missing:
        found = claim.test()
        return Judgement(*words, found.ours, found.verdict, "", found.estimate, found.threshold)
    # Name each setting that is not the default, and each that this run got wrong: it may have
    # come from experiments.toml, and would again.
    wanted = {
        name: value
        for name, value in needs.items()
        if not value == experiment.parameters[name].default == getattr(experiment, name)
    }
    how = command(type(experiment), wanted | dict(claim.missing))
    return Judgement(*words, "", Verdict.NOT_TESTED, how)
