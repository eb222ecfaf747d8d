"""From a recogniser's words to the running text that a neural model was trained on."""

from __future__ import annotations

from collections.abc import Iterable

from kaldi_py.text.scripts import is_unspaced
from kaldi_py.text.tags import is_unwritten


def written_word(word: str, before: str, keep_case: bool = False) -> str:
    """What a word adds to the sentence `before` it: no shouting, and no space beside Chinese."""
    if word.isupper() and not keep_case:
        word = word.capitalize() if word.partition("'")[0] == "I" else word.lower()
    if not before and not keep_case:
        word = word[:1].upper() + word[1:]
    return gap(before, word) + word


def gap(before: str, after: str) -> str:
    return " " if before and not (is_unspaced(before[-1]) or is_unspaced(after[0])) else ""


def written_form(words: Iterable[str], keep_case: bool = False) -> str:
    """A sentence, without its tags."""
    text = ""
    for word in words:
        if not is_unwritten(word):
            text += written_word(word, text, keep_case)
    return text


def with_full_stop(text: str) -> str:
    if not text or text[-1] in ".?!。？！":
        return text
    return text + ("。" if is_unspaced(text[-1]) else ".")
