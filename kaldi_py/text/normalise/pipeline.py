"""Brings references and hypotheses to the units that `TextRules` ask for."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.text.normalise.letters import letter_rewriter
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts
from kaldi_py.text.units import split_units, without_punctuation

if TYPE_CHECKING:
    from kaldi_py.text.normalise.replacements import Replacer

Pair = tuple[Transcripts, Transcripts]
Speller = Callable[[bytes], bytes]
# Shows a space that is counted. In a text, `count_spaces` takes this sign for a space.
SPACE = "␣"


def normalised(pair: Pair, rules: TextRules) -> Pair:
    """Steps that look at one word run once per distinct word; only the rest see sentences."""
    if rules.normalise or rules.ignore or rules.replace or rules.numbers:
        pair = _respelled(
            _reworded(_before_replacing(pair, rules), rules), _speller(rules, letters=False)
        )
    else:
        pair = _respelled(_joined(pair, rules), _speller(rules))
    if rules.count_spaces:
        return _each_sentence(pair, lambda sentence: sentence.removeprefix(SPACE))
    return pair


@lru_cache(8)
def _speller(rules: TextRules, letters: bool = True, units: bool = True) -> Speller:
    """Return what changes a word's `letters`, splits it into `units`, or both.

    It remembers its words, since programs often score one utterance in each call.
    """
    rewrite = letter_rewriter(rules) if letters else str

    @lru_cache(20_000)
    def spell(word: bytes) -> bytes:
        text = rewrite(_decoded(word))
        if not units:
            return " ".join(text.split()).encode()
        text = without_punctuation(text) if rules.ignore_punctuation else text
        if rules.count_spaces:
            return " ".join("".join(SPACE + part for part in text.split())).encode()
        return " ".join(split_units(text, rules.unit)).encode()

    return spell


def _decoded(word: bytes) -> str:
    try:
        return word.decode()
    except UnicodeDecodeError:
        raise KaldiPyError(
            f"'{printable(word, 30)}' is not UTF-8, so its characters are unknown; "
            f"name the encoding, as in {option('encoding', 'gbk')}"
        ) from None


def replaces_nothing(pair: Pair, rules: TextRules) -> bool:
    """Tells whether no rule of the replacement table matches on either side."""
    replacer = _replacer(rules.changed(ignore=()))
    sides = map(_sentences, _before_replacing(pair, rules))
    return not any(replacer.matches(sentence) for side in sides for sentence in side.values())


def _joined(pair: Pair, rules: TextRules) -> Pair:
    if not rules.join_pieces:
        return pair
    from kaldi_py.text.normalise.pieces import join_pieces

    return _each_sentence(_respelled(pair, lambda word: _decoded(word).encode()), join_pieces)


def _before_replacing(pair: Pair, rules: TextRules) -> Pair:
    pair = _respelled(_joined(pair, rules), _speller(rules, units=False))
    if not rules.normalise:
        return pair
    from kaldi_py.text.normalise.whisper import normaliser_for

    words = pair[0].vocabulary.joined().decode().split(" ")
    return _each_sentence(pair, normaliser_for(rules.normalise, words))


@lru_cache(2)
def _replacer(rules: TextRules) -> Replacer:
    from kaldi_py.text.normalise.replacements import Replacer

    rewrite = letter_rewriter(rules)
    table = [*((token, "") for token in rules.ignore), *rules.replace]
    return Replacer([(rewrite(a), " ".join(rewrite(b).split())) for a, b in table], rules.unit)


def _reworded(pair: Pair, rules: TextRules) -> Pair:
    if rules.ignore or rules.replace:
        pair = _each_sentence(pair, _replacer(rules))
    if not (language := rules.numbers):
        return pair
    from kaldi_py.text.normalise.numerals import spell_numerals

    sides = [_sentences(side) for side in pair]
    spelled = (
        {key: spell_numerals(text, other.get(key, ""), language) for key, text in side.items()}
        for side, other in zip(sides, reversed(sides), strict=True)
    )
    return _rewritten(pair, list(map(_lines, spelled)))


def _respelled(pair: Pair, spell: Speller) -> Pair:
    cache: dict[int, bytes] = {}
    return _rewritten(pair, [side.respelled(spell, cache) for side in pair])


def _each_sentence(pair: Pair, rewrite: Callable[[str], str]) -> Pair:
    """The pair has been through `_respelled`, so it is UTF-8 and a space follows each key."""
    sides = ({key: rewrite(text) for key, text in _sentences(side).items()} for side in pair)
    return _rewritten(pair, list(map(_lines, sides)))


def _sentences(side: Transcripts) -> dict[bytes, str]:
    fields = (line.partition(b" ") for line in side.text.split(b"\n") if line)
    return {key: sentence.decode() for key, _, sentence in fields}


def _lines(sentences: dict[bytes, str]) -> bytes:
    return b"".join([b"%b %b\n" % (key, text.encode()) for key, text in sentences.items()])


def _rewritten(pair: Pair, texts: list[bytes]) -> Pair:
    reference = Transcripts(texts[0], pair[0].name)
    return reference, Transcripts(texts[1], pair[1].name, reference)
