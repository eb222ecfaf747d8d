"""Splits words into the units that are counted, and tells their scripts."""

from __future__ import annotations

import regex

from kaldi_py.text.scripts import UNSPACED
from kaldi_py.text.tags import TAG

_ALONE = rf"[{UNSPACED}[\p{{P}}&&[\p{{ea=W}}\p{{ea=F}}]]]"
# Thai vowels and their like are marks, but each counts, as it does in the character rate.
_ATTACHED = rf"[\p{{M}}--[{UNSPACED}]]"

_UNIT_PATTERNS = {
    "word": r"\S+",
    "char": rf"{TAG}|\S",
    "mixed": rf"{TAG}|{_ALONE}{_ATTACHED}*|(?:(?!{TAG}|{_ALONE})\S)+",
}
_UNITS = {unit: regex.compile(pattern, regex.V1) for unit, pattern in _UNIT_PATTERNS.items()}

_SCRIPTS = (
    "Han Latin Hiragana Katakana Hangul Cyrillic Greek Arabic Hebrew Devanagari Thai Lao Khmer "
    "Myanmar"
).split()
_SCRIPT = regex.compile("|".join([TAG, *(rf"(?P<{name}>\p{{{name}}})" for name in _SCRIPTS)]))

# Apostrophes within words and the marks within numbers are part of the spelling.
_SPELLING = r"(?<=\w)'(?=\w)|(?<=\d)[.,:/](?=\d)|(?<!\w)-(?=\d)|(?<=[lL])·(?=[lL])"
# Armenian writes its question and stress marks within a word, and Hebrew its abbreviation marks.
_WITHIN_WORDS = str.maketrans({"’": "'"} | dict.fromkeys("՚՛՜՞՟׳״", ""))
_PUNCTUATION = regex.compile(rf"(?:{TAG}|{_SPELLING})(*SKIP)(*FAIL)|\p{{P}}")


def split_units(text: str, unit: str) -> list[str]:
    return _UNITS[unit].findall(text)


def without_punctuation(text: str) -> str:
    return _PUNCTUATION.sub(" ", text.translate(_WITHIN_WORDS))


def script_of(unit: str) -> str:
    """That of its first letter; "other" for tags, numbers, punctuation and rarer scripts."""
    match = _SCRIPT.search(unit)
    return (match and match.lastgroup) or "other"
