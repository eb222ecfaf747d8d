"""Word pieces: SentencePiece's `▁` opens a word, and subword-nmt's `@@` continues one."""

from __future__ import annotations

from collections.abc import Sequence

from kaldi_py.text.scripts import is_unspaced
from kaldi_py.text.tags import is_tag

OPENS, CONTINUES = "▁", "@@"


def without_marks(piece: str) -> str:
    """A `▁` within a piece becomes a space."""
    return piece.removesuffix(CONTINUES).replace(OPENS, " ").strip()


def joins_previous(pieces: Sequence[str]) -> list[bool]:
    """Tells for each piece of an utterance whether it belongs to the word of the piece before.

    Mixed systems write `▁` before English pieces only, so Chinese does not continue such a word.
    """
    joins = []
    previous, is_open = "", False
    for piece in pieces:
        if is_tag(piece):
            is_open = False
        elif piece.startswith(OPENS):
            joins.append(False)
            previous, is_open = piece, True
            continue
        elif is_open and previous[-1] != OPENS:
            is_open = is_unspaced(previous[-1]) or not is_unspaced(piece[0])
        joins.append((is_open and not previous.endswith(OPENS)) or previous.endswith(CONTINUES))
        previous, is_open = piece, is_open or OPENS in piece
    return joins


def join_pieces(sentence: str) -> str:
    if OPENS not in sentence:
        return sentence.replace(f"{CONTINUES} ", "").removesuffix(CONTINUES)
    pieces = sentence.split()
    spaced = zip(joins_previous(pieces), map(without_marks, pieces), strict=True)
    return "".join(text if joins else f" {text}" for joins, text in spaced)
