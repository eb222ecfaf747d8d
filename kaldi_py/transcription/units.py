"""Chinese and the like can be cut into words in many ways, so some texts match only by letters."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.text.scripts import is_unspaced

if TYPE_CHECKING:
    from collections.abc import Iterable

SAMPLED_WORDS = 2000
# Two lexicons of one kind give mean word lengths that differ by under a tenth.
_MOST_LENGTH_RATIO = 1.25
_LEAST_UNSPACED_SHARE = 0.25


def check_unit(unit: str | None) -> None:
    if unit not in (None, "word", "char"):
        raise KaldiPyError(f"{option('unit')} takes word or char, not '{unit}'")


def unspaced_length(words: Iterable[bytes], encoding: str = "utf-8") -> float | None:
    """Return the mean length of the first words in a script without spaces, or None if few are."""
    sample = list(islice(words, SAMPLED_WORDS))
    texts = (word.decode(encoding, "replace") for word in sample if not word.isascii())
    lengths = [len(text) for text in texts if _is_unspaced(text[0])]
    is_much = len(lengths) > _LEAST_UNSPACED_SHARE * len(sample)
    return sum(lengths) / len(lengths) if is_much else None


def _is_unspaced(character: str) -> bool:
    """No such script comes before Thai, and most text is thus spared the import of `regex`."""
    return character >= "\u0e00" and is_unspaced(character)


def shared_unit(texts: Iterable[Iterable[bytes]], encoding: str = "utf-8") -> str:
    """Return "char" if the texts cut a script without spaces differently, and else "word"."""
    lengths = list(filter(None, (unspaced_length(words, encoding) for words in texts)))
    return "char" if lengths and max(lengths) > _MOST_LENGTH_RATIO * min(lengths) else "word"
