"""Brings references and hypotheses to the units that `TextRules` ask for."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.text.normalise.numerals import spell_numerals
from kaldi_py.text.normalise.replacements import Replacer
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts
from kaldi_py.text.units import split_units, without_punctuation

Pair = tuple[Transcripts, Transcripts]


def normalised(pair: Pair, rules: TextRules) -> Pair:
    """Steps that look at one word run once per distinct word; only the rest see sentences."""

    def fold(word: str) -> str:
        word = unicodedata.normalize("NFKC", word) if rules.nfkc else word
        return word.casefold() if rules.ignore_case else word

    def split(word: str) -> str:
        word = without_punctuation(word) if rules.ignore_punctuation else word
        return " ".join(split_units(word, rules.unit))

    if rules.ignore or rules.replace or rules.numbers:
        table = [*((token, "") for token in rules.ignore), *rules.replace]
        table = [(fold(old), " ".join(fold(new).split())) for old, new in table]
        return _respelled(_reworded(_respelled(pair, fold), table, rules), split)
    return _respelled(pair, lambda word: split(fold(word)))


def _respelled(pair: Pair, spell: Callable[[str], str]) -> Pair:
    def spell_bytes(word: bytes) -> bytes:
        try:
            return spell(word.decode()).encode()
        except UnicodeDecodeError:
            raise KaldiPyError(
                f"'{printable(word, 30)}' is not UTF-8, so its characters are unknown; "
                "name the encoding, as in --encoding gbk"
            ) from None

    cache: dict[int, bytes] = {}
    return _rewritten(pair, [side.respelled(spell_bytes, cache) for side in pair])


def _reworded(pair: Pair, table: list[tuple[str, str]], rules: TextRules) -> Pair:
    sides = [_sentences(side) for side in pair]
    if table:
        replace = Replacer(table, rules.unit)
        sides = [{key: replace(text) for key, text in side.items()} for side in sides]
    if language := rules.numbers:
        sides = [
            {key: spell_numerals(text, other.get(key, ""), language) for key, text in side.items()}
            for side, other in zip(sides, reversed(sides), strict=True)
        ]
    lines = ([b"%b %b\n" % (key, text.encode()) for key, text in side.items()] for side in sides)
    return _rewritten(pair, list(map(b"".join, lines)))


def _sentences(respelled: Transcripts) -> dict[bytes, str]:
    fields = (line.partition(b" ") for line in respelled.text.split(b"\n") if line)
    return {key: sentence.decode() for key, _, sentence in fields}


def _rewritten(pair: Pair, texts: list[bytes]) -> Pair:
    reference = Transcripts(texts[0], pair[0].name)
    return reference, Transcripts(texts[1], pair[1].name, reference)
