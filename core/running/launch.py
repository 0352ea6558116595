"""Starting and resuming runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from assim.core.errors import InputError
from assim.core.experiment.base import Experiment
from assim.core.experiment.registry import find, installed
from assim.core.experiment.sources import source_of
from assim.core.history.record import CHUNKS, Level, Progress, Record
from assim.core.history.run import Run
from assim.core.history.store import History
from assim.core.history.writer import Writer
from assim.core.results.plain import plain
from assim.core.running.owner import Owner, Watcher
from assim.core.running.plan import Plan, make_plan
from assim.core.running.provenance import changed_code, changed_files, provenance
from assim.core.running.study import Study
from assim.core.running.workers import InProcess, Pool, Workers, usable_cores

MAX_JOBS, MAX_LABEL = 1024, 2000


@dataclass(frozen=True)
class Resources:
    """Where to run. It never changes the rows."""

    jobs: int | None = None  # by default, the usable cores
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not 1 <= self.jobs <= MAX_JOBS:
            raise InputError(
                f'--jobs must be a whole number from 1 to {MAX_JOBS:,}, not "{self.jobs}".'
            )

    def workers(self, plan: Plan) -> Workers:
        if self.cluster:
            from assim.core.running.cluster import Cluster

            return Cluster(self.cluster)
        jobs = 1 if plan.small else min(self.jobs or usable_cores(), len(plan.chunks))
        return InProcess() if jobs == 1 else Pool(jobs)


def start(plan: Plan, resources: Resources, watcher: Watcher, label: str = "") -> Run:
    """Store and carry out a new run. It comes back finished, stopped or failed."""
    if len(label) > MAX_LABEL:
        raise InputError(
            f"The label has {len(label):,} characters, and the limit is {MAX_LABEL:,}."
        )
    study, experiment = plan.study, plan.study.experiment
    source = source_of(type(experiment))
    record = Record(
        kind=study.kind,
        experiment=experiment.name,
        source=source.path if source else None,
        summary=experiment.summary(),
        paper=experiment.paper,
        label=label,
        seed=experiment.seed,
        params=plain(experiment.settings),
        changed=plain(study.fixed),
        varied=dict(study.varied),
        command=study.command,
        progress=Progress(total=plan.trials),
        chunks=len(plan.chunks),
        provenance=provenance(study),
        warnings=plan.warnings,
    )
    return _carry_out(plan, resources, watcher, lambda: History().create(record))


def resume(run: Run, resources: Resources, watcher: Watcher) -> Run:
    """Carry on from a run's finished chunks, if it would give the rows of an unbroken run."""
    record = run.record
    if run.status == "running":
        raise InputError(f"Run {run.id} is still running, so there is nothing to resume.")
    if run.status == "finished" and len(list((run.folder / CHUNKS).glob("*.npz"))) == record.chunks:
        raise InputError(f"Run {run.id} has finished, so there is nothing to resume.")
    changes = changed_files(record.provenance)
    if not changes:
        study = stored_study(record)
        changes = changed_code(record.provenance, provenance(study))
    if changes:
        raise InputError(
            f"Run {run.id} cannot be resumed: {'; '.join(changes)}. "
            f"Start afresh with: {record.command}"
        )
    plan = make_plan(study)
    if (len(plan.chunks), plan.trials) != (record.chunks, record.progress.total):
        raise InputError(f"Run {run.id} cannot be resumed: its conditions have changed.")

    def reopen() -> Writer:
        try:
            writer = Writer(run.folder, record)
            writer.begin()
        except OSError as error:
            raise InputError(
                f"{run.folder}: the run cannot be written ({error.strerror})."
            ) from None
        return writer

    return _carry_out(plan, resources, watcher, reopen)


def stored_kind(record: Record) -> type[Experiment]:
    """The experiment that made a run, as it is today."""
    if not record.source and record.experiment not in installed().experiments:
        raise InputError(
            f'Run {record.id} needs the code of "{record.experiment}", which is not installed. '
            "Install its plugin or, if it was defined in a notebook or script, run it again there."
        )
    return find(record.source or record.experiment)


def stored_settings(
    record: Record, kind: type[Experiment], settings: dict[str, Any]
) -> dict[str, Any]:
    """A run's settings, with its files named so that they are found from any folder."""
    files = record.provenance.files

    def located(value: Any) -> Any:
        if isinstance(value, list):
            return [located(item) for item in value]
        return files[value].path if value in files else value

    known = {name: value for name, value in settings.items() if name in kind.parameters}
    return {n: located(v) if kind.parameters[n].file else v for n, v in known.items()}


def stored_study(record: Record) -> Study:
    """The study that a record describes, on today's code."""
    found = stored_kind(record)
    varied = {
        name: [
            Level(value=x.value, settings=stored_settings(record, found, x.settings))
            for x in levels
        ]
        for name, levels in record.varied.items()
    }
    return Study(found(**stored_settings(record, found, record.params)), record.kind, varied)


def _carry_out(
    plan: Plan, resources: Resources, watcher: Watcher, open_run: Callable[[], Writer]
) -> Run:
    workers = resources.workers(plan)
    try:
        writer = open_run()
    except BaseException:
        workers.close()
        raise
    for warning in plan.warnings:
        watcher.tell(warning)
    Owner(plan, writer, workers, watcher).run()
    return Run(writer.folder)
