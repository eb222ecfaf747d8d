"""Splits words into the units that are counted, and tells their scripts."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from kaldi_py.text.scripts import UNSPACED
from kaldi_py.text.tags import TAG

if TYPE_CHECKING:
    import regex

_ALONE = rf"[{UNSPACED}[\p{{P}}&&[\p{{ea=W}}\p{{ea=F}}]]]"
# Thai vowels and their like are marks, but each counts, as it does in the character rate.
_ATTACHED = rf"[\p{{M}}--[{UNSPACED}]]"

_UNIT_PATTERNS = {
    "word": r"\S+",
    "char": rf"{TAG}|\S",
    "mixed": rf"{TAG}|{_ALONE}{_ATTACHED}*|(?:(?!{TAG}|{_ALONE})\S)+",
}
# Loading `regex` takes as long as scoring 20,000 utterances, and most words can do without it.
_PLAIN_WORD = re.compile(r"<\w+>|\[\w+\]|[^\W_]+(?:'[^\W_]+)*|\d+\.\d+", re.ASCII)
_PLAIN_LETTERS = re.compile(r"[\w'.-]+", re.ASCII)
_PLAIN_UNITS = re.compile(r"[\w'.-]+|.", re.ASCII)

_SCRIPTS = (
    "Han Latin Hiragana Katakana Hangul Cyrillic Greek Arabic Hebrew Devanagari Thai Lao Khmer "
    "Myanmar"
).split()
_SCRIPT = "|".join([TAG, *(rf"(?P<{name}>\p{{{name}}})" for name in _SCRIPTS)])

# Apostrophes within words and the marks within numbers are part of the spelling.
_SPELLING = r"(?<=\w)'(?=\w)|(?<=\d)[.,:/](?=\d)|(?<!\w)-(?=\d)|(?<=[lL])·(?=[lL])"
# Armenian writes its question and stress marks within a word, and Hebrew its abbreviation marks.
_WITHIN_WORDS = str.maketrans({"’": "'"} | dict.fromkeys("՚՛՜՞՟׳״", ""))
_PUNCTUATION = rf"(?:{TAG}|{_SPELLING})(*SKIP)(*FAIL)|\p{{P}}"


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    import regex

    return regex.compile(pattern, regex.V1)


def is_common_han(text: str) -> bool:
    """Tells whether a text has only characters of Unicode's main block of Han."""
    return bool(text) and "\u4e00" <= min(text) and max(text) <= "\u9fff"


def split_units(text: str, unit: str) -> list[str]:
    if unit == "word" and text.isalnum():
        return [text]
    if is_common_han(text):
        return list(text) if unit != "word" else [text]
    others = _PLAIN_LETTERS.sub("", text)
    if unit != "word" and (not others or is_common_han(others)):
        return _PLAIN_UNITS.findall(text) if unit == "mixed" else list(text)
    if unit != "char" and _PLAIN_WORD.fullmatch(text):
        return [text]
    return _compiled(_UNIT_PATTERNS[unit]).findall(text)


def without_punctuation(text: str) -> str:
    if text.isalnum() or _PLAIN_WORD.fullmatch(text):
        return text
    return _compiled(_PUNCTUATION).sub(" ", text.translate(_WITHIN_WORDS))


def script_of(unit: str) -> str:
    """That of its first letter; "other" for tags, numbers, punctuation and rarer scripts."""
    if is_common_han(unit):
        return "Han"
    match = _compiled(_SCRIPT).search(unit)
    return (match and match.lastgroup) or "other"
