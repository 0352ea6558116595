"""Jordan networks on sequences: the two phenomena that the paper starts from, or a user's own."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np

import assim
from assim import Array, Batch, Condition, PatternTable, Result, Rows, Series, param

EXAMPLES = {
    "freon": (
        "Freon is our construction, not Jordan's data. Nasality is unspecified in /r i a/, between "
        "an oral /f/ and a nasal /n/. To anticipate is to rise towards the /n/."
    ),
    "harmony": (
        "Harmony is our construction, not Hare's data: the vowels of four Hungarian words, with "
        "the suffix's backness unspecified. Hungarian makes it back (1) in pugo+nak, and in "
        "taxi+nak across the transparent i, and front (0) in öröm+nek and sofőr+nek."
    ),
}
MAX_SEQUENCES, MAX_STATES = 2000, 100_000_000
MOST_LINES, MOST_FIGURES = 6, 3


class Sequences(assim.TableExperiment):
    """What do don't-cares become in a Jordan network that learns sequences?

    FILE is a table as for `patterns`, with a `sequence` column; input columns are optional.
    Without it, the run takes our constructions of anticipatory nasality in freon and of
    Hungarian vowel harmony.
    """

    file: Path | None = param(None, "The table of sequences.", positional=True)
    examples: tuple[Literal["freon", "harmony"], ...] = param(
        ("freon", "harmony"), "Which constructions to run, without a FILE."
    )
    decay: float = param(0.6, "How much of the state is kept at each step.", minimum=0, maximum=1)
    feedback: Literal["targets", "outputs"] = param(
        "targets", "What feeds the state. A don't-care always feeds back the output."
    )
    hidden: tuple[int, ...] = param((6,))

    def load(self) -> dict[str, PatternTable]:
        if self.file:
            return {"file": self.read(self.file, sequences=True)}
        files = {name: Path(__file__).with_name(f"{name}.csv") for name in self.examples}
        return {name: assim.read_patterns(file, sequences=True) for name, file in files.items()}

    def check(self) -> Iterator[str]:
        for table in self.data.values():
            if (count := len(set(table.sequences))) > MAX_SEQUENCES:
                raise assim.InputError(
                    f"{self.file}: it has {count:,} sequences, and the limit is {MAX_SEQUENCES:,}."
                )
            if table.targets.size * self.trials > MAX_STATES:
                raise assim.InputError(
                    f"The limit for targets × trials is {MAX_STATES:,}. Use fewer --trials."
                )
            yield from self.remarks(table)

    def conditions(self) -> list[Condition]:
        return [{"set": name} for name in self.data]

    def cost(self, condition: Condition) -> float:
        table: PatternTable = self.data[condition["set"]]
        first = len(set(table.sequences)) + table.inputs.shape[1] + len(table.units)
        return self.work([first, *self.hidden, len(table.units)], len(table.names))

    def simulate(self, batch: Batch) -> assim.Columns:
        table: PatternTable = self.data[batch.condition["set"]]
        inputs, starts = plans_and_inputs(table)
        memory = assim.Jordan(self.decay, self.feedback)
        trained = self.train(
            batch,
            inputs,
            table.targets,
            self.hidden,
            units=self.units,
            memory=memory,
            starts=starts,
        )
        return self.outcomes(table, trained) | {"states": trained.states}

    def report(self, rows: Rows) -> Iterator[Result]:
        found: list[dict[str, Any]] = []
        for name, table in self.data.items():
            some = rows.where(set=name)
            if not len(some):
                continue
            if name in EXAMPLES:
                yield assim.Note(EXAMPLES[name])
            yield from self.overview(table, some, "" if self.file else name.capitalize())
            counted = self.counted(some)
            if len(counted):
                yield from self.trajectories(name, table, counted)
            # The state is part of the input, and a don't-care makes it differ between networks.
            states = (counted if len(counted) else some)["states"].mean(axis=0)
            found += self.assimilation(table, some, input_distances(table, states))
        yield from self.assimilation_table(found)

    def trajectories(self, name: str, table: PatternTable, rows: Rows) -> Iterator[Result]:
        """For each unit with don't-cares: its course through the sequences that have them."""
        patterns, units = table.dont_cares
        labels = dict(zip(zip(patterns, units, strict=True), self.labels(table), strict=True))
        owners = np.array(table.sequences)

        def at(pattern: int, unit: int) -> assim.Estimate:
            if (pattern, unit) in labels:
                return assim.mean(rows[labels[pattern, unit]], self.span)
            return assim.Estimate(table.targets[pattern, unit], np.nan, np.nan, 0)

        for unit in np.unique(units)[:MOST_FIGURES]:
            series = []
            for owner in list(dict.fromkeys(owners[patterns[units == unit]]))[:MOST_LINES]:
                steps = np.flatnonzero(owners == owner)
                series.append(
                    Series.of(
                        owner, np.arange(len(steps)) + 1, (at(p, unit) for p in steps.tolist())
                    )
                )
            which = series[0].label if len(series) == 1 else "each sequence"
            ours = " (our construction)" if name in EXAMPLES else ""
            yield assim.Lines(
                f"{name}_{table.units[unit]}",
                f"{table.units[unit]} through {which}{ours}",
                series,
                x_label="step",
                y_range=self.span,
                note=f"Targets where they are given, and elsewhere the mean output of "
                f"{len(rows):,} networks with its 95% interval.",
            )


def plans_and_inputs(table: PatternTable) -> tuple[Array, Array]:
    """A plan unit for each sequence, then the table's own inputs; and where sequences start."""
    owners = np.array(table.sequences)
    starts = np.append(True, owners[1:] != owners[:-1])
    plans = (starts.cumsum() - 1)[:, None] == np.arange(starts.sum())
    return np.hstack([plans, table.inputs], dtype=np.float32), starts


def input_distances(table: PatternTable, states: Array) -> Callable[[int], Array]:
    """Distances in the whole first layer. Another sequence's plan differs in just two units."""
    rest, owners = (
        np.hstack([table.inputs, states]),
        np.unique(table.sequences, return_inverse=True)[1],
    )
    return lambda step: np.sqrt(assim.distances(rest, step) ** 2 + 2 * (owners != owners[step]))


@assim.hookimpl
def assim_experiments() -> list[type[assim.Experiment]]:
    return [Sequences]
