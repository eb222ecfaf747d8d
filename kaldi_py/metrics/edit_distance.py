"""Levenshtein alignment with Kaldi's tie-breaking, for a sentence or for a whole recording.

The table has a row per reference word and a column per hypothesis word. It is computed 64 rows
at a time (Myers, 1999; Hyyro, 2003), in strips, and only near the diagonal (Ukkonen, 1985).
Only the top edge of each strip is kept; the way back recomputes one strip at a time.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.libcpp.algorithm import reverse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STRIP_ROWS = cython.declare(cython.int, 512)
# A strip passes down, per column, whether its last row rises (1) or falls (2) to the right.
RISES = cython.declare(cython.uchar, 1)


@cython.final
@cython.cclass
class Aligner:
    """`align` leaves a letter per step in `steps`: C, S, I or D. One thread may use it at a time.

    Going back from the end among equal moves, `gaps_first` takes an insertion, then a deletion,
    as compute-wer does. Otherwise a pair of words comes first, then a deletion, as in align-text.
    """

    if TYPE_CHECKING:
        steps: Any
        slot_of_word: Any
        matches: Any
        moves: Any
        carries: Any
        saved_carries: Any

    def __init__(self, vocabulary_size: cython.int, gaps_first: cython.bint) -> None:
        """Words are numbers from 0 to below `vocabulary_size`."""
        self.gaps_first = gaps_first
        self.slot_of_word.assign(vocabulary_size, 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def align(
        self,
        reference: cython.p_const_int,
        rows: cython.int,
        hypothesis: cython.p_const_int,
        columns: cython.int,
    ) -> cython.int:
        """The number of errors."""
        if rows == columns and (rows == 0 or memcmp(reference, hypothesis, 4 * rows) == 0):
            self.steps.assign(rows, ord("C"))
            return 0
        self.reference, self.rows = reference, rows
        self.hypothesis, self.columns = hypothesis, columns
        errors = self.align_within(STRIP_ROWS)
        # Straying by one more diagonal costs two edits, which bounds where the best can lie.
        slack = (errors - max(rows - columns, columns - rows)) // 2
        return errors if slack <= STRIP_ROWS else self.align_within(slack)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def first_column(self, strip: cython.int) -> cython.int:
        return max(strip * STRIP_ROWS + self.lowest_diagonal - 1, 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def last_column(self, strip: cython.int) -> cython.int:
        return min((strip + 1) * STRIP_ROWS + self.highest_diagonal, self.columns)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def align_within(self, slack: cython.int) -> cython.int:
        """The best alignment among those that stray at most `slack` diagonals."""
        self.lowest_diagonal = min(self.columns - self.rows, 0) - slack
        self.highest_diagonal = max(self.columns - self.rows, 0) + slack
        strips = (self.rows + STRIP_ROWS - 1) // STRIP_ROWS
        self.carries.assign(self.columns + 1, RISES)
        carries = self.carries.data()
        self.saved_carries.clear()
        for strip in range(strips - 1):
            first, last = self.first_column(strip), self.last_column(strip)
            self.saved_carries.insert(self.saved_carries.end(), carries + first, carries + last)
            self.sweep(strip, last, False)

        self.steps.clear()
        errors: cython.int = 0
        row: cython.int = self.rows
        column: cython.int = self.columns
        for strip in range(strips - 1, -1, -1):
            first, last = self.first_column(strip), self.last_column(strip)
            if strip < strips - 1 and last > first:
                kept = self.saved_carries.size() - (last - first)
                memcpy(carries + first, self.saved_carries.data() + kept, last - first)
                self.saved_carries.resize(kept)
            blocks = self.sweep(strip, min(column, last), True)
            while row > strip * STRIP_ROWS:
                step: cython.char = ord("I") if column > last else ord("D")
                if first < column <= last:
                    bit = row - 1 - strip * STRIP_ROWS
                    moves = self.moves.data() + 2 * ((column - 1 - first) * blocks + bit // 64)
                    preferred: cython.bint = moves[0] >> bit % 64 & 1
                    if not preferred and moves[1] >> bit % 64 & 1:
                        step = ord("D")
                    elif preferred == self.gaps_first:
                        step = ord("I")
                    elif self.reference[row - 1] == self.hypothesis[column - 1]:
                        step = ord("C")
                    else:
                        step = ord("S")
                self.steps.push_back(step)
                errors += step != ord("C")
                row -= step != ord("I")
                column -= step != ord("D")
        self.steps.resize(self.steps.size() + column, ord("I"))
        reverse(self.steps.begin(), self.steps.end())
        return errors + column

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def sweep(self, strip: cython.int, last: cython.int, keep_moves: cython.bint) -> cython.int:
        """Compute a strip up to a column, and return how many 64-row blocks it has.

        `moves` gets two words per column and block: the rows where the preferred move is
        optimal, and those where a deletion is.
        """
        if strip:
            check_stop()
        words = self.reference + strip * STRIP_ROWS
        rows = min(self.rows - strip * STRIP_ROWS, STRIP_ROWS)
        blocks = (rows + 63) // 64
        one: cython.ulonglong = 1
        self.matches.assign((rows + 1) * blocks, 0)
        slots, matches = self.slot_of_word.data(), self.matches.data()
        for row in range(rows):
            if not slots[words[row]]:
                slots[words[row]] = row + 1
            matches[slots[words[row]] * blocks + row // 64] |= one << row % 64

        first = self.first_column(strip)
        if keep_moves:
            self.moves.resize(2 * blocks * max(last - first, 0))
        moves, carries = self.moves.data(), self.carries.data()
        hypothesis, gaps_first = self.hypothesis, self.gaps_first
        down_rises = cython.declare(cython.ulonglong[8])
        down_falls = cython.declare(cython.ulonglong[8])
        for block in range(blocks):
            down_rises[block], down_falls[block] = ~cython.cast(cython.ulonglong, 0), 0
        for column in range(first, last):
            match = matches + slots[hypothesis[column]] * blocks
            rise_in: cython.ulonglong = carries[column] & 1
            fall_in: cython.ulonglong = carries[column] >> 1
            for block in range(blocks):
                rising, falling = down_rises[block], down_falls[block]
                seed = match[block] | fall_in
                level = (((seed & rising) + rising) ^ rising) | seed | falling
                right_rises = falling | ~(level | rising)
                right_falls = level & rising
                above_rises = right_rises << 1 | rise_in
                down_rises[block] = right_falls << 1 | fall_in | ~(level | above_rises)
                down_falls[block] = above_rises & level
                rise_in, fall_in = right_rises >> 63, right_falls >> 63
                if keep_moves:
                    moves[0] = right_rises if gaps_first else match[block] | ~level
                    moves[1] = down_rises[block]
                    moves += 2
            carries[column] = rise_in | fall_in << 1
        for row in range(rows):
            slots[words[row]] = 0
        return blocks
