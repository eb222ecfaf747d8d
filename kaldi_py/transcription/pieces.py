"""Joins word pieces into words, with their times and confidences."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kaldi_py.table.reader import key_bytes
from kaldi_py.text.normalise.pieces import CONTINUES, OPENS, joins_previous, without_marks
from kaldi_py.transcription.words import Competitor, Word

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from kaldi_py.recipe.filters import Filters
    from kaldi_py.transcription.utterance import TranscribedUtterance

_OPENS, _CONTINUES = OPENS.encode(), CONTINUES.encode()
_PROBED_UTTERANCES = 20


def _count_marks(tokens: Sequence[bytes]) -> int:
    return sum(_OPENS in token or token.endswith(_CONTINUES) for token in tokens)


def with_pieces(utterances: Sequence[TranscribedUtterance]) -> list[TranscribedUtterance]:
    """Return those that hold a marked piece."""
    tables = {id(each.spellings): each.spellings for each in utterances}
    if not any(map(_count_marks, tables.values())):
        return []
    return [each for each in utterances if _count_marks(each.tokens())]


def filter_joins(filters: Filters, marked: Sequence[TranscribedUtterance]) -> bool:
    """Whether the recipe scores words and not pieces: its filter removes most of the marks."""
    text = b"".join(key_bytes(f"{u.key} {u.text} \n") for u in marked[:_PROBED_UTTERANCES])
    return 2 * _count_marks(filters.hypotheses(text).split()) < _count_marks(text.split())


def _words_of(pieces: Sequence[Word]) -> Iterator[Word]:
    """A word is as sure as its least sure piece. Several words in one piece share its time."""
    first, last = pieces[0], pieces[-1]
    texts = "".join(without_marks(piece.text) for piece in pieces).split(" ")
    word = min(pieces, key=lambda piece: piece.posterior or 0)
    others = word.competitors if len(pieces) == len(texts) == 1 else ()
    competitors = tuple(Competitor(without_marks(text), share) for text, share in others)
    for number, text in enumerate(texts):
        start, end = first.start, last.end
        if start is not None and end is not None:
            share = (end - start) / len(texts)
            start, end = start + number * share, start + (number + 1) * share
        if text:
            yield Word(text, start, end, word.confidence, word.posterior, competitors)


def joined(utterance: TranscribedUtterance) -> TranscribedUtterance:
    pieces = utterance.words
    groups: list[list[Word]] = []
    for piece, joins in zip(pieces, joins_previous([p.text for p in pieces]), strict=True):
        # SentencePiece writes a lone mark before a word that has no piece of its own with it.
        if joins or (groups and groups[-1][-1].text == OPENS and not piece.text.startswith(OPENS)):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return utterance.with_words(word for group in groups for word in _words_of(group))
