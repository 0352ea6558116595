"""Everything that a run has to say, and its stored form."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from math import nan
from typing import Any, Literal

from assim.core.results import figures
from assim.core.results.claims import Claim, Judgement
from assim.core.results.figures import Figure
from assim.core.results.plain import plain
from assim.core.results.table import Table
from assim.core.statistics.estimates import Estimate
from assim.core.statistics.verdicts import Verdict

Tone = Literal["plain", "good", "bad", "faint"]


@dataclass
class Note:
    """A sentence or a paragraph among the results."""

    text: str


@dataclass
class Passage:
    """Running text in pieces, each with a tone. Tones only add colour: put marks in the text."""

    name: str
    title: str
    pieces: Sequence[tuple[str, Tone]]
    _: KW_ONLY
    note: str = ""

    def __post_init__(self) -> None:
        self.pieces = [(str(text), tone) for text, tone in self.pieces]


@dataclass(frozen=True)
class Measure:
    """A headline result. Sweeps plot it against the varied settings, and `compare` lists it."""

    name: str
    estimate: Estimate


Drawable = Table | Figure | Passage | Note
Result = Drawable | Measure | Claim

FIGURES = (
    figures.Lines,
    figures.HeatMap,
    figures.Histogram,
    figures.Bars,
    figures.SpecificationCurve,
)
_KINDS: dict[str, Any] = {kind.__name__: kind for kind in (Note, Passage, *FIGURES)}


@dataclass
class Report:
    """A partial report comes from some of a run's rows, and has no claims."""

    items: list[Drawable] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    claims: list[Judgement] = field(default_factory=list)
    partial: bool = False

    @property
    def tables(self) -> dict[str, Table]:
        return {item.name: item for item in self.items if isinstance(item, Table)}

    @property
    def figures(self) -> dict[str, Figure]:
        return {item.name: item for item in self.items if isinstance(item, Figure)}

    @property
    def notes(self) -> list[str]:
        return [item.text for item in self.items if isinstance(item, Note)]

    def dump(self) -> dict[str, Any]:
        return {
            "items": [_dump(item) for item in self.items],
            "measures": plain(self.measures),
            "claims": plain(self.claims),
            "partial": self.partial,
        }

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> "Report":
        return cls(
            [_restore(**item) for item in stored["items"]],
            [Measure(m["name"], _estimate(m["estimate"])) for m in stored["measures"]],
            [_judgement(**claim) for claim in stored["claims"]],
            stored["partial"],
        )


def _dump(item: Drawable) -> dict[str, Any]:
    if isinstance(item, Table):
        return {"kind": "Table", **vars(item)}
    return {"kind": type(item).__name__, **plain(item)}


def _restore(kind: str, **fields: Any) -> Drawable:
    item: Drawable = Table.restore(**fields) if kind == "Table" else _KINDS[kind](**fields)
    return item


def _estimate(stored: dict[str, Any]) -> Estimate:
    numbers: dict[str, Any] = {k: nan if v is None else v for k, v in stored.items()}
    return Estimate(**numbers | {"count": stored["count"]})


def _judgement(verdict: str, estimate: dict[str, Any] | None, **fields: Any) -> Judgement:
    restored = _estimate(estimate) if estimate else None
    return Judgement(verdict=Verdict(verdict), estimate=restored, **fields)
