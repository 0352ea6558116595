"""Where in the text the networks are right and wrong: Herring's tables, and a marked passage."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from assim import Passage, Table, Tone

from .measures import EDGES, outcomes
from .results import Study

CATEGORIES = {"hit": "hits", "false_alarm": "false alarms", "miss": "misses"}
COLUMNS = ("window", "category", "left", "right", *CATEGORIES, "mi")
TOP, PASSAGE = 20, 230
MARKS: dict[str, tuple[str, Tone]] = {
    "hit": (" ", "plain"),
    "false_alarm": ("|", "bad"),
    "miss": ("_", "faint"),
    "correct_rejection": ("", "plain"),
}


def tables(studies: Sequence[Study]) -> Iterator[Table]:
    """His three tables for each window, and then every row, for export."""
    every: list[dict[str, Any]] = []
    for study in studies:
        rows = pattern_rows(study)
        every += rows
        for category, plural in CATEGORIES.items():
            top = [row for row in rows if row["category"] == category][:TOP]
            yield Table(
                f"{plural.replace(' ', '_')}_{study.width}",
                f"{study.width}-letter {plural}",
                top,
                f"Mean counts of {len(study.rows):,} networks. Without a right side, a row is "
                "the string's two edges.",
                columns=COLUMNS,
                hide=("window", "category"),
                formats=dict.fromkeys(CATEGORIES, ".1f") | {"mi": "z.4f"},
            )
    yield Table("patterns", "Every pattern", every, top=0, columns=COLUMNS)


def pattern_rows(study: Study) -> list[dict[str, Any]]:
    """A row for each inner slot of each string, and one for its two edges together.

    Its category is its commonest outcome. The most frequent rows of each category come first.
    """
    windows, width, networks = study.windows, study.width, len(study.rows)
    said = np.zeros(windows.spaces.shape, np.int32)
    for trial in range(networks):
        said += study.predicted(trial)
    strings, starts = np.unique(windows.strings, return_index=True)
    each = (said * windows.spaces, said * ~windows.spaces, (networks - said) * windows.spaces)
    counts = np.stack([windows.by_string(count)[strings] for count in each], axis=2)
    counts[:, -1] = counts[:, EDGES].sum(axis=1)
    rows = []
    for start, slots in zip(starts.tolist(), (counts / networks).tolist(), strict=True):
        for slot in range(1, width + 1):
            found = dict(zip(CATEGORIES, slots[slot], strict=True))
            commonest = max(found, key=found.__getitem__)
            rows.append(
                {
                    "window": width,
                    "category": commonest if found[commonest] else "correct_rejection",
                    "left": windows.corpus.spell(start, start + slot),
                    "right": windows.corpus.spell(start + slot, start + width),
                    **found,
                    "mi": float(windows.mi[start, slot - 1]) if slot < width else None,
                }
            )
    order = list(MARKS)
    return sorted(
        rows, key=lambda row: (order.index(row["category"]), -row.get(row["category"], 0))
    )


def passage(study: Study) -> Passage:
    """The opening of the text, as the network with the median similarity spaces it."""
    windows, slot = study.windows, study.windows.middle
    typical = int(np.argsort(study.rows["similarity"], kind="stable")[len(study.rows) // 2])
    found = outcomes(study.predicted(typical)[:PASSAGE, slot], windows.spaces[:PASSAGE, slot])
    pieces: list[tuple[str, Tone]] = [(windows.corpus.spell(0, slot), "plain")]
    for start in range(min(PASSAGE, len(windows))):
        (outcome,) = (name for name, slots in found.items() if slots[start])
        pieces += [MARKS[outcome], (windows.corpus.spell(start + slot, start + slot + 1), "plain")]
    note = (
        "A space is a hit, | a false alarm and _ a miss, at the window's middle slot. "
        f"This is trial {study.rows['trial'][typical]}, the one with the median similarity."
    )
    title = f"The text as a {study.width}-letter network spaces it"
    return Passage(f"passage_{study.width}", title, [p for p in pieces if p[0]], note=note)
