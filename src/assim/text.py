"""The public names for experiments on texts: reading, windows, mutual information and scores."""

from assim.core.text.books import chapters
from assim.core.text.corpus import Corpus
from assim.core.text.counts import Counts
from assim.core.text.detection import Outcomes, Roc, ratio
from assim.core.text.experiment import TextExperiment, TextNetworks
from assim.core.text.reading import HERRINGS, SAMPLE, Reading, read_corpus
from assim.core.text.red_house import RED_HOUSE
from assim.core.text.red_house import is_cached as red_house_is_cached
from assim.core.text.scoring import score
from assim.core.text.windows import MAX_WIDTH, Windows

__all__ = [
    "HERRINGS",
    "MAX_WIDTH",
    "RED_HOUSE",
    "SAMPLE",
    "Corpus",
    "Counts",
    "Outcomes",
    "Reading",
    "Roc",
    "TextExperiment",
    "TextNetworks",
    "Windows",
    "chapters",
    "ratio",
    "read_corpus",
    "red_house_is_cached",
    "score",
]
