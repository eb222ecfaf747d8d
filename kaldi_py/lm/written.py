"""From a recogniser's words to the running text that a neural model was trained on."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable

_UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER")


def is_marker(word: str) -> bool:
    """`<UNK>`, `[noise]`, `{breath}`, `++COUGH++`, `!SIL` and the like, which nobody writes."""
    bracketed = len(word) > 2 and word[0] + word[-1] in ("<>", "[]", "{}", "++")
    return bracketed or word.upper() == "!SIL" or word in ("SIL", "SPN", "NSN")


def _is_unspaced(char: str) -> bool:
    return not char.isascii() and unicodedata.name(char, "").startswith(_UNSPACED_SCRIPTS)


def _recased(word: str) -> str:
    return word.capitalize() if word.partition("'")[0] == "I" else word.lower()


def written_form(words: Iterable[str], keep_case: bool = False) -> str:
    """Without markers, shouting, or spaces beside Chinese characters."""
    text = ""
    for word in words:
        if is_marker(word):
            continue
        if text and not (_is_unspaced(text[-1]) or _is_unspaced(word[0])):
            text += " "
        text += _recased(word) if word.isupper() and not keep_case else word
    return text if keep_case else text[:1].upper() + text[1:]
