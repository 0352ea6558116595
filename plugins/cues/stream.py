"""The corpus as a learner hears it."""

import numpy as np

from assim import Array
from assim.text import Corpus


class Stream:
    """The units in one row, with the break between utterances as one more unit, as in wordseg.

    `corpus` is that row. A cue gives a value to each of its gaps, high where it favours a cut.
    """

    def __init__(self, source: Corpus) -> None:
        self.pause = len(source.alphabet)
        breaks = np.flatnonzero(source.breaks[1:-1]) + 1
        self.codes = np.insert(source.codes, breaks, self.pause)
        spaces, pauses = (np.insert(x, breaks, True) for x in (source.spaces, source.breaks))
        self.corpus = Corpus(self.codes, (*source.alphabet, "\n"), spaces, pauses)
        #: Where the source's gaps are among these.
        self.gaps = np.append(np.flatnonzero(self.codes != self.pause), len(self.codes))

    def at_gaps(self, values: Array, first: int) -> Array:
        """Values that start at gap `first`, with NaN at the gaps that they do not reach."""
        placed = np.full(len(self.codes) + 1, np.nan)
        placed[first : first + len(values)] = values
        return placed

    def standardised(self, values: Array) -> Array:
        """As z-scores over the gaps inside utterances, and 0 where there is no value."""
        inside = values[~self.corpus.breaks & ~np.isnan(values)]
        if not len(inside) or not inside.std():
            return np.zeros(len(values))
        return np.asarray(np.nan_to_num((values - inside.mean()) / inside.std()))


def peaks(values: Array) -> Array:
    """True where a value is strictly above both its neighbours."""
    middle = values[1:-1]
    return np.pad((middle > values[:-2]) & (middle > values[2:]), 1)
