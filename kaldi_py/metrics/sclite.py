"""Alignment as NIST's sclite does it: its costs, its ties, and `{ a / b / @ }` in the reference."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.metrics.sclite import Row
from cython.cimports.kaldi_py.text.transcripts import Transcripts

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Stand-ins for `{`, `/`, `}` and `@`, which no normalisation takes for punctuation.
OPEN, OR, CLOSE, NOTHING = b"\1", b"\2", b"\3", b"\4"
MAX_CELLS = 50_000_000

# Sums are float32, as sclite's are: their rounding decides ties.
GAP_COST = cython.declare(cython.float, 3)
SUBSTITUTION_COST = cython.declare(cython.float, 4)
NOTHING_COST = cython.declare(cython.float, 0.001)
# In place of a row's word: `@`, and the meeting of two branches.
EMPTY = cython.declare(cython.int, -1)
JOIN = cython.declare(cython.int, -2)


def with_marks(side: Transcripts, like: Transcripts | None = None) -> Transcripts:
    """With the stand-ins. Only a reference may have alternatives; it is the one with no `like`."""
    if not any(mark in side.text for mark in b"{}@" + OPEN + OR + CLOSE + NOTHING):
        if like is None or like.vocabulary is side.vocabulary:
            return side
    lines = []
    for index in range(len(side)):
        key = side.key_vocabulary.spelling(side.utterances[index].key)
        try:
            words = _marked(b" ".join(side.tokens(index)))
            if like is not None and OPEN in words:
                raise KaldiPyError("only the reference may have { alternatives }")
        except KaldiPyError as error:
            raise error.within(side.name, side.key(index)) from None
        lines.append(b" ".join([key, *(w for w in words if like is None or w != NOTHING)]))
    return Transcripts(b"\n".join(lines), side.name, like)


def _marked(sentence: bytes) -> list[bytes]:
    if any(mark in sentence for mark in (OPEN, OR, CLOSE, NOTHING)):
        raise KaldiPyError("a word holds a control character")
    words, depth = [], 0
    marks = {b"{": OPEN, b"}": CLOSE, b"@": NOTHING}
    for word in sentence.replace(b"{", b" { ").replace(b"}", b" } ").split():
        depth += (word == b"{") - (word == b"}")
        if depth < 0:
            break
        parts = word.replace(b"/", b" %b " % OR).split() if depth else [word]
        words += [marks.get(part, part) for part in parts]
    if depth:
        raise KaldiPyError("its braces do not pair up")
    return words


def best_readings(
    reference: Transcripts, hypothesis: Transcripts
) -> tuple[Transcripts, list[bytes]]:
    """The reference with the best branches taken, and the steps of each utterance."""
    table: _Table = _Table()
    lines, steps = [], []
    for index in range(len(reference)):
        key = reference.utterances[index].key
        other = hypothesis.find(key)
        table.set_reference(reference.tokens(index), reference.vocabulary)
        table.hypothesis.clear()
        if other >= 0:
            first = hypothesis.words_of(other)
            table.hypothesis.assign(first, first + hypothesis.utterances[other].num_words)
        if table.rows.size() * table.hypothesis.size() > MAX_CELLS:
            cause = "it is too long for sclite's costs (about 7,000 words); score it without them"
            raise KaldiPyError(cause).within(reference.name, reference.key(index))
        table.fill()
        words, letters = table.trace()
        spellings = [reference.vocabulary.spelling(word) for word in words]
        lines.append(b" ".join([reference.key_vocabulary.spelling(key), *spellings]))
        steps.append(letters)
    return Transcripts(b"\n".join(lines), reference.name, reference), steps


@cython.final
@cython.cclass
class _Table:
    """A column per hypothesis word, and a row per word of any branch of the reference."""

    if TYPE_CHECKING:
        rows: Any
        hypothesis: Any
        costs: Any

    def set_reference(self, words: list[bytes], vocabulary: Any) -> None:
        self.rows.assign(1, Row(EMPTY, 0, 0))
        last = 0
        # For each open brace: the row before it, and the row where its branches so far meet.
        groups: list[tuple[int, int | None]] = []
        for word in words:
            if word == OPEN:
                groups.append((last, None))
            elif word in (OR, CLOSE):
                start, earlier = groups.pop()
                if earlier is not None:
                    last = self.add(JOIN, earlier, last)
                if word == OR:
                    groups.append((start, last))
                    last = start
            else:
                last = self.add(EMPTY if word == NOTHING else vocabulary.number(word), last, 0)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def add(self, word: cython.int, previous: cython.int, other: cython.int) -> cython.int:
        self.rows.push_back(Row(word, previous, other))
        return self.rows.size() - 1

    @cython.cfunc
    @cython.exceptval(check=False)
    def cost(self, row: cython.int, column: cython.int) -> cython.float:
        return self.costs[row * (self.hypothesis.size() + 1) + column]

    @cython.cfunc
    @cython.exceptval(check=False)
    def best_step(self, index: cython.int, column: cython.int, cost: cython.p_float) -> cython.char:
        """The last step to a cell: a pair, else an insertion, else a deletion. Sets `cost`."""
        row: Row = self.rows[index]
        step: cython.char = ord("D")
        best: cython.float = self.cost(row.previous, column)
        best += NOTHING_COST if row.word == EMPTY else GAP_COST
        if column:
            trial: cython.float = self.cost(index, column - 1) + GAP_COST
            if trial <= best:
                best, step = trial, ord("I")
            same: cython.bint = row.word == self.hypothesis[column - 1]
            trial = self.cost(row.previous, column - 1) + (0 if same else SUBSTITUTION_COST)
            if trial <= best and row.word != EMPTY:
                best, step = trial, ord("C") if same else ord("S")
        cost[0] = best
        return step

    def fill(self) -> None:
        width: cython.int = self.hypothesis.size() + 1
        self.costs.resize(self.rows.size() * width)
        for column in range(width):
            self.costs[column] = column * GAP_COST
        for index in range(1, self.rows.size()):
            row: Row = self.rows[index]
            cells = self.costs.data() + index * width
            for column in range(width):
                if row.word == JOIN:
                    cells[column] = min(
                        self.cost(row.previous, column), self.cost(row.other, column)
                    )
                else:
                    self.best_step(index, column, cells + column)

    def trace(self) -> tuple[list[int], bytes]:
        words, steps = [], bytearray()
        index: cython.int = self.rows.size() - 1
        column: cython.int = self.hypothesis.size()
        cost: cython.float = 0
        while index:
            row: Row = self.rows[index]
            if row.word == JOIN:
                later: cython.bint = self.cost(row.other, column) < self.cost(row.previous, column)
                index = row.other if later else row.previous
                continue
            step = self.best_step(index, column, cython.address(cost))
            if step == ord("I") or row.word != EMPTY:
                steps.append(step)
            if step != ord("I"):
                words += [row.word] if row.word != EMPTY else []
                index = row.previous
            column -= step != ord("D")
        return words[::-1], b"I" * column + bytes(steps[::-1])
