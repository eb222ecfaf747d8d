"""The hypotheses of a grid. Cells share most lines, so each is kept and scored only once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.recipe.cells import Cell

Lines = set[bytes]


def _key_and_words(line: bytes) -> tuple[bytes, bytes]:
    key, *words = line.split(None, 1) or [b""]
    return key, b"".join(words)


def _keys(lines: Lines) -> Lines:
    return {_key_and_words(line)[0] for line in lines}


class CellTexts:
    """Holds the first cell's Kaldi text, and the lines that each cell gains and loses from it."""

    def __init__(self, cells: Sequence[Cell], texts: Iterable[bytes]) -> None:
        self._changes: dict[Cell, tuple[Lines, Lines]] = {}
        for cell, text in zip(cells, texts, strict=True):
            lines = set(text.split(b"\n"))
            if not self._changes:
                self._first_text, self._first = text, lines
            self._changes[cell] = lines - self._first, self._first - lines

    def text(self, cell: Cell) -> bytes:
        gained, lost = self._changes[cell]
        if not (gained or lost):
            return self._first_text
        kept = [line for line in self._first_text.split(b"\n") if line and line not in lost]
        return b"\n".join([*kept, *sorted(gained), b""])

    def counts(
        self, reference: bytes, align: Callable[[bytes, bytes], Alignment], count_missing: bool
    ) -> dict[Cell, ErrorCounts]:
        """Each cell's words and errors. `align` takes a reference and hypotheses as Kaldi text."""
        words_of = dict(map(_key_and_words, reference.split(b"\n")))
        first, changes = self._first, self._changes
        if count_missing:
            # A key alone is an empty hypothesis.
            first = first | words_of.keys() - _keys(first)
            changes = {
                cell: (gained | _keys(lost) - _keys(gained), lost | _keys(gained) - _keys(lost))
                for cell, (gained, lost) in changes.items()
            }
        lines = list(first.union(*(gained for gained, _ in changes.values())))
        said, heard = [], []
        for number, (key, words) in enumerate(map(_key_and_words, lines)):
            if key and key in words_of:
                said.append(b"%d %b\n" % (number, words_of[key]))
                heard.append(b"%d %b\n" % (number, words))
        alignment = align(b"".join(said), b"".join(heard))
        scored = (lines[int(key)] for key in alignment.keys())
        counts_of = dict(zip(scored, alignment.utterance_counts(), strict=True))

        def total(some: Lines) -> Iterable[int]:
            return map(sum, zip((0, 0, 0, 0), *filter(None, map(counts_of.get, some)), strict=True))

        base = list(total(first))
        return {
            cell: ErrorCounts(
                *map(lambda n, more, less: n + more - less, base, *map(total, pair), strict=True)
            )
            for cell, pair in changes.items()
        }
