"""Transcriptions, read as they are: one utterance a line."""

import re

from assim.core.text.corpus import Utterance

END_OF_WORD, END_OF_SYLLABLE = ";eword", ";esyll"


def is_tagged(text: str) -> bool:
    """Is this wordseg's format, in which spaces part phones and tags close syllables and words?"""
    return END_OF_WORD in text


def utterances(text: str, *, syllables: bool = False) -> dict[int, Utterance]:
    """Each line that is not blank, by its number. A unit is a character, unless it is tagged."""
    tagged = is_tagged(text)
    lines = (_tagged(line, syllables) if tagged else line.split() for line in text.split("\n"))
    return {number: words for number, words in enumerate(lines, start=1) if words}


def _tagged(line: str, syllables: bool) -> Utterance:
    words = (re.sub(r"\s", "", word) if syllables else word for word in line.split(END_OF_WORD))
    return [units for word in words if (units := word.replace(END_OF_SYLLABLE, " ").split())]
