"""`assim replicate`: the runs that installed experiments declare, and their claims by paper."""

from collections.abc import Sequence

from assim.core.experiment.base import Settings
from assim.core.experiment.registry import installed
from assim.core.history.run import Run
from assim.core.results.claims import Judgement
from assim.core.running.plan import Plan, make_plan
from assim.core.running.study import single
from assim.core.statistics.verdicts import Verdict


def plans(offered: Settings, only: Sequence[str] = ()) -> list[Plan]:
    """Every declared run, checked. `offered` holds the command's flags, such as the text.

    `experiments.toml` plays no part: the settings and trial counts are fixed in advance.
    """
    kinds = [k for name, k in installed().experiments.items() if not only or name in only]
    return [
        make_plan(single(kind, kind.for_replication(settings, offered), {}))
        for kind in sorted(kinds, key=lambda kind: kind.paper)
        for settings in kind.replication
    ]


def claims_by_paper(runs: Sequence[Run]) -> dict[str, list[tuple[Run, Judgement]]]:
    """Each claim once, from the first run that tests it."""
    papers: dict[str, dict[tuple[str, str], tuple[Run, Judgement]]] = {}
    for run in runs:
        claims = papers.setdefault(run.record.paper or run.experiment, {})
        for claim in run.claims:
            key = run.experiment, claim.id
            if key not in claims or claims[key][1].verdict == Verdict.NOT_TESTED:
                claims[key] = run, claim
    return {paper: list(claims.values()) for paper, claims in papers.items() if claims}
