"""Words as running text: spaces only where the script has them, and width on a screen."""

from __future__ import annotations

from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from kaldi_py.text.scripts import is_unspaced

if TYPE_CHECKING:
    from collections.abc import Sequence

    from kaldi_py.transcription.words import Word


@cache
def width(text: str) -> int:
    """In columns, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 1)


def gaps(words: Sequence[Word]) -> list[str]:
    """What stands before each word: a space, or nothing within Chinese and the like."""
    if "".join([word.text for word in words]).isascii():
        return ["", *[" "] * len(words)][: len(words)]
    joined = (is_unspaced(a.text[-1]) and is_unspaced(b.text[0]) for a, b in pairwise(words))
    return ["", *("" if is_joined else " " for is_joined in joined)][: len(words)]


def running_text(words: Sequence[Word]) -> str:
    return "".join([gap + word.text for gap, word in zip(gaps(words), words, strict=True)])
