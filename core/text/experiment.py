"""The bases of experiments on a text, which all share the same flags for reading it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from assim.core.errors import InputError
from assim.core.experiment.base import Experiment
from assim.core.experiment.networks import NetworkExperiment
from assim.core.experiment.parameters import param
from assim.core.results.figures import Figure
from assim.core.results.report import Result
from assim.core.results.rows import Rows
from assim.core.results.table import Table
from assim.core.text.corpus import Corpus
from assim.core.text.reading import SAMPLE, Reading, read_corpus
from assim.core.training.layout import LANES
from assim.core.training.limits import check_size

MAX_OUTPUTS = 500_000_000  # held at once by one batch: 2 GB
SCORING = 300  # scoring one output costs about as much as this many weight updates


class TextExperiment(Experiment):
    """An experiment on `self.corpus`. It writes `results`, and its report names the text first."""

    text: str | None = param(
        None,
        "A text file, or red-house for Herring's chapter. Without it: a model-written sample.",
        file=True,
    )
    chapter: int | None = param(None, "Use only the body of this chapter.", minimum=1)
    symbols: bool = param(
        False, "Read a transcription as it is: one utterance a line, every character a unit."
    )
    syllables: bool = param(False, "In wordseg's tagged format, take syllables as the units.")
    encoding: str | None = param(None, "The file's code page, if not Unicode or Windows-1252.")

    def load(self) -> Reading:
        return read_corpus(
            self.text,
            chapter=self.chapter,
            symbols=self.symbols,
            syllables=self.syllables,
            encoding=self.encoding,
        )

    @property
    def reading(self) -> Reading:
        reading: Reading = self.data
        return reading

    @property
    def corpus(self) -> Corpus:
        return self.reading.corpus

    def check(self) -> Iterable[str]:
        return self.reading.warnings

    def check_length(self, width: int, held_out: float = 0) -> None:
        """Refuse a text that has, or whose parts have, no room for a window of this width."""
        parts = self.corpus.split(held_out) if held_out else [self.corpus]
        if min(map(len, parts)) <= width:
            where = " in both its training and its held-out part" if held_out else ""
            raise InputError(
                f"{self.reading.place}: the text is too short, with {len(self.corpus):,} letters, "
                f"for a window of {width}{where}."
            )

    def results(self, rows: Rows) -> Iterable[Result]:
        """As `Experiment.report`."""
        return ()

    def report(self, rows: Rows) -> Iterator[Result]:
        reading, corpus = self.reading, self.corpus
        size = {
            "text": reading.kind,
            "letters": len(corpus),
            "words": len(corpus.word_lengths),
            "alphabet": len(corpus.alphabet),
        }
        yield Table("corpus", f"Corpus: {reading.place}", [size], reading.how)
        for result in self.results(rows):
            # A figure can be exported on its own, so it has to carry the label itself.
            if reading.kind == SAMPLE and isinstance(result, Figure):
                result = replace(result, title=f"{result.title} ({SAMPLE})")
            yield result


class TextNetworks(TextExperiment, NetworkExperiment):
    """A text experiment that trains networks, without momentum so that one-hot inputs are fast."""

    momentum: float = param(0.0, source="ours")

    def text_work(
        self, width: int, hidden: int, outputs: int, *, memory: bool = False, passes: float = 1
    ) -> float:
        """For `cost`: training a network whose input is `width` letters on `passes` of the text."""
        context, letters = hidden if memory else 0, len(self.corpus)
        dense = self.work([width * len(self.corpus.alphabet) + context, hidden, outputs], letters)
        sparse = self.work([width + context, hidden, outputs], letters)
        held = min(self.trials, LANES) * letters * outputs
        check_size(held, "outputs at once (trials × letters × output units)", MAX_OUTPUTS)
        skips_inputs = not self.momentum and self.order == "listed"
        return passes * ((sparse if skips_inputs else dense) + SCORING * letters * outputs)
