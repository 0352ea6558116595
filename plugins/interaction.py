"""Bartell, Cottrell and Elman's "Non-linear Interaction": all four kinds of key in one set."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import assim
from assim import Array, Batch, Claim, Condition, Finding, Result, Rows, Table, at_distances, param
from assim.papers import BARTELL, BARTELL_LEFT_OUT, TO_ONE, UNIT_RANGE

# Whether each kind of key is similar to the don't-care pattern in (input, target).
KINDS = {
    "both": (True, True),
    "input_only": (True, False),
    "target_only": (False, True),
    "neither": (False, False),
}
SUPPRESSED = 0.1


class Interaction(assim.NetworkExperiment):
    """Do input and target similarity together give more than the sum of each alone?

    One training set holds keys that are similar to the don't-care pattern in both input and
    target, in one of them, or in neither. Each kind of key turns on its own don't-care unit.
    """

    paper = BARTELL
    replication = ({"trials": 1000},)
    left_out = BARTELL_LEFT_OUT
    robustness_trials = 500

    hidden: int = param(4, "Hidden units.", minimum=1, maximum=assim.MAX_UNITS, source="paper")
    keys: tuple[int, ...] = param(
        (4, 12), "Key patterns in a set; multiples of 4.", minimum=4, maximum=1000, source="paper"
    )
    bits: int = param(
        10, "The length of an input and of a target.", minimum=2, maximum=1000, source="paper"
    )
    near: int = param(1, "The Hamming distance of a similar vector.", minimum=1, source="ours")
    far: int = param(9, "The Hamming distance of a dissimilar vector.", minimum=1, source="ours")
    learning_rate: float = param(0.2, source="paper")
    momentum: float = param(0.9, source="paper")
    epochs: int = param(5000, source="ours")
    criterion: float = param(0.0002, source="ours")

    def distances(self, keys: int, side: int) -> list[int]:
        """Of the don't-care pattern itself and then of each key, in input (0) or target (1)."""
        return [
            0,
            *[self.near if kind[side] else self.far for kind in KINDS.values()] * (keys // 4),
        ]

    def check(self) -> list[str]:
        for keys in self.keys:
            if keys % len(KINDS):
                raise assim.InputError(
                    f"--keys must be multiples of 4, one key of each kind, not {keys}."
                )
            assim.check_distances(self.bits, self.distances(keys, 0))
        return []

    def conditions(self) -> list[Condition]:
        return [{"keys": keys} for keys in self.keys]

    def cost(self, condition: Condition) -> float:
        return self.work([self.bits, self.hidden, self.bits + 4], condition["keys"] + 1)

    def training_set(self, rng: Generator, keys: int) -> tuple[Array, Array]:
        first_input, first_target = rng.random((2, self.bits)) < 0.5
        inputs = at_distances(rng, first_input, self.distances(keys, 0), distinct=True)
        targets = at_distances(rng, first_target, self.distances(keys, 1))
        extra_units = np.vstack([np.full(4, np.nan), np.tile(np.eye(4), (keys // 4, 1))])
        return inputs, np.hstack([targets, extra_units])

    def simulate(self, batch: Batch) -> assim.Columns:
        sets = (self.training_set(rng, batch.condition["keys"]) for rng in batch.generators)
        inputs, targets = zip(*sets, strict=True)
        trained = self.train(batch, inputs, targets, self.hidden)
        responses = dict(zip(KINDS, trained.outputs[:, 0, -4:].T, strict=True))
        return responses | {
            "converged": trained.converged,
            "epochs": trained.epochs,
            "error": trained.error,
        }

    def report(self, rows: Rows) -> Iterator[Result]:
        sets = {keys: rows.where(keys=keys) for keys in self.keys}
        means = {
            (keys, kind): assim.mean(some[kind], UNIT_RANGE)
            for keys, some in sets.items()
            for kind in KINDS
        }
        for keys, some in sets.items():
            yield assim.Measure(f"both, with {keys} keys", means[keys, "both"])
            yield assim.Measure(f"excess over the sum, with {keys} keys", _excess(some))
            yield assim.Bars.of(
                f"responses_{keys}",
                f"The four don't-cares with {keys} keys (n {len(some):,})",
                {kind.replace("_", " "): means[keys, kind] for kind in KINDS},
                x_label="mean response, with its 95% interval",
            )
        responses = (
            {"keys": keys, "similar_in": kind, **e.columns()} for (keys, kind), e in means.items()
        )
        yield Table("responses", "The four responses", responses, top=0)
        yield Table(
            "excess",
            "Both together, minus the sum of each alone",
            ({"keys": keys, **_excess(some).columns("excess")} for keys, some in sets.items()),
            "Taken within each network. Above 0, the two similarities are more than additive.",
        )
        yield Table(
            "training",
            "How far the networks got",
            (
                {"keys": keys, "converged": int(some["converged"].sum())}
                | assim.mean(some["error"]).columns("final_error")
                for keys, some in sets.items()
            ),
            "Every network is read, converged or not: four hidden units never learn 12 keys.",
            formats={"final_error": ".4f", "low": ".4f"},
        )

        def only_both() -> Finding:
            others = (
                assim.below(means[12, k], SUPPRESSED, f"{k.replace('_', ' ')}:")
                for k in list(KINDS)[1:]
            )
            return assim.all_of(assim.above(means[12, "both"], TO_ONE, "both:"), *others)

        needs = {"hidden": 4, "bits": 10, "learning_rate": 0.2, "momentum": 0.9}
        yield Claim(
            "superadditive",
            "With 4 keys, both similarities together give more than the sum of each alone.",
            "“larger than the sum”",
            lambda: assim.above(_excess(sets[4]), 0, "excess:"),
            needs=needs | {"keys": (4,)},
        )
        yield Claim(
            "only-both",
            "With 12 keys, both together give above 2/3 and the others below 0.1.",
            "“very strong”; the others 0.0",
            only_both,
            needs=needs | {"keys": (12,)},
        )


def _excess(rows: Rows) -> assim.Estimate:
    return assim.mean(rows["both"] - rows["input_only"] - rows["target_only"])


@assim.hookimpl
def assim_experiments() -> list[type[assim.Experiment]]:
    return [Interaction]
