"""From a recogniser's words to the running text that a neural model was trained on."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from kaldi_py.text.scripts import is_unspaced
from kaldi_py.text.tags import is_unwritten

STOPS, PAUSES = ".?!。？！", ",;:，、；："


def is_cased(vocabulary: Collection[str]) -> bool:
    """Whether it tells names from other words by their capitals."""
    return sum(word.istitle() and not word.isupper() for word in vocabulary) > len(vocabulary) / 100


def cases(word: str, as_listed: bool = False) -> list[str]:
    """The ways in which a word may be written."""
    if as_listed or not (word.isupper() or word.islower()):
        return [word]
    return list(dict.fromkeys([word.lower(), word.capitalize(), word.upper()]))


def capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]


def gap(before: str, after: str) -> str:
    return " " if before and not (is_unspaced(before[-1]) or is_unspaced(after[0])) else ""


def written_form(words: Iterable[str], keep_case: bool = False) -> str:
    """A sentence, without its tags, without shouting, and with no space beside Chinese."""
    text = ""
    for word in words:
        if is_unwritten(word):
            continue
        if word.isupper() and not keep_case:
            word = word.capitalize() if word.partition("'")[0] == "I" else word.lower()
        text += gap(text, word) + word
    return text if keep_case else capitalised(text)


def with_full_stop(text: str) -> str:
    if not text or text[-1] in STOPS:
        return text
    return text + ("。" if is_unspaced(text[-1]) else ".")
