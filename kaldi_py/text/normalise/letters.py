"""The steps that change letters, and so need to see only one word at a time."""

from __future__ import annotations

import functools
import unicodedata
from collections.abc import Callable

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.text.rules import Table, TextRules

Rewrite = Callable[[str], str]

# Arabic's combining hamza and madda (U+0653 to U+0655) are parts of letters, and stay.
_ARABIC_POINTS = r"\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06ed\u08d3-\u08ff"
_HEBREW_POINTS = r"\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
_MARKS = rf"[{_ARABIC_POINTS}{_HEBREW_POINTS}\p{{Default_Ignorable_Code_Point}}]"


@functools.cache
def mark_remover() -> Rewrite:
    import regex

    return functools.partial(regex.compile(_MARKS).sub, "")


def letter_rewriter(rules: TextRules) -> Rewrite:
    steps: list[Rewrite] = []
    if rules.nfkc and rules.ignore_punctuation:
        # Once narrow, these would make a tag of what they enclose.
        steps.append(lambda word: word.replace("［", " ").replace("＜", "< "))
    if rules.nfkc:
        steps.append(functools.partial(unicodedata.normalize, "NFKC"))
    if rules.ignore_marks:
        steps.append(mark_remover())
    if rules.simplified:
        steps.append(simplified)
    if rules.ignore_case:
        steps.append(_turkish_fold if rules.language else str.casefold)

    def rewrite(word: str) -> str:
        for step in steps:
            word = step(word)
        return word

    if rules.replace_letters:
        table = tuple((rewrite(old), rewrite(new)) for old, new in rules.replace_letters)
        steps.append(_letter_replacer(table))
    return rewrite


def _turkish_fold(word: str) -> str:
    return word.replace("I\u0307", "i").replace("İ", "i").replace("I", "ı").casefold()


def _letter_replacer(table: Table) -> Rewrite:
    """Replaces anywhere in a word, in one pass and the longest first."""
    new_of: dict[str, str] = {}
    for old, new in table:
        if len(old.split()) != 1:
            raise KaldiPyError(f"letters to replace lie within one word, unlike '{printable(old)}'")
        if new_of.setdefault(old, new) != new:
            raise KaldiPyError(f"'{printable(old)}' has two different replacements")
    lengths = sorted(set(map(len, new_of)), reverse=True)
    if lengths == [1]:
        letters = str.maketrans(new_of)
        return lambda word: word.translate(letters)

    def replace(word: str) -> str:
        parts, start = [], 0
        while start < len(word):
            olds = (word[start : start + length] for length in lengths)
            old = next((old for old in olds if old in new_of), word[start])
            parts.append(new_of.get(old, old))
            start += len(old)
        return "".join(parts)

    return replace


@functools.cache
def _converter() -> Rewrite:
    from opencc import OpenCC

    return OpenCC("t2s").convert


class _SimplifiedLetters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _converter()(chr(code)))


_SIMPLIFIED_LETTERS = _SimplifiedLetters()


def simplified(word: str) -> str:
    """OpenCC spares some characters within phrases, so that a cut in 乾隆 would change them.

    Converting each character again makes the result the same wherever the words are cut.
    """
    return word if word.isascii() else _converter()(word).translate(_SIMPLIFIED_LETTERS)
