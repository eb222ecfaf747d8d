"""The path with the fewest word errors against a reference, whatever it costs.

The edit distance table has a row for each state. Among equally good paths the choice follows the
depth-first order that Kaldi's search has, so that the kinds of error are split as it splits them.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.algorithm import reverse, sort
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import Any

# Distances are 16-bit, which halves the table and doubles the speed.
MAX_WORDS = cython.declare(cython.short, 30_000)
MAX_CELLS = 1_000_000_000
UNSEEN = cython.declare(cython.int, -2)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_open(arc: Arc) -> cython.bint:
    return arc.graph != INFINITY and arc.acoustic != INFINITY


@cython.final
@cython.cclass
class Oracle:
    """The words of the path and of the reference, without wildcards, and the errors between."""

    if TYPE_CHECKING:
        path_words: Any
        reference_words: Any
        insertions: int
        deletions: int
        substitutions: int

    @property
    def words(self) -> list[int]:
        return self.path_words

    @property
    def reference(self) -> list[int]:
        return self.reference_words

    @property
    def errors(self) -> int:
        return self.insertions + self.deletions + self.substitutions


@cython.final
@cython.cclass
class _EditTable:
    """Entry j of a state's row: the fewest edits between a path to it and j reference words."""

    if TYPE_CHECKING:
        words: Any
        source: Any
        first_in: Any
        next_in: Any
        finished: Any
        distances: Any

    def __init__(self, lattice: Lattice, reference: list[int], wildcards: Collection[int]) -> None:
        self.lattice = lattice
        self.reference: Any = reference
        self.wildcards: Any = wildcards
        self.width = len(reference) + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _visit(
        self, state: cython.int, pending: cython.pointer[vector[cython.longlong]]
    ) -> cython.int:
        """Stack the state's usable arcs, as word and index, with the lowest word on top."""
        self.first_in[state] = -1
        size = pending.size()
        for index in range(self.lattice.first_arc[state], self.lattice.first_arc[state + 1]):
            arc: Arc = self.lattice.arcs[index]
            if _is_open(arc):
                if not self.wildcards.empty() and self.wildcards.count(arc.word):
                    arc.word = 0
                self.words[index], self.source[index] = arc.word, state
                pending.push_back(cython.cast(cython.longlong, arc.word) << 32 | index)
        sort(pending.begin() + size, pending.end())
        reverse(pending.begin() + size, pending.end())
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def explore(self) -> cython.int:
        """List all arcs in the order a depth-first search leaves them; a state's, in reverse."""
        self.words.resize(self.lattice.arcs.size())
        self.source.resize(self.lattice.arcs.size())
        self.next_in.resize(self.lattice.arcs.size())
        self.first_in.assign(self.lattice.num_states, UNSEEN)
        pending = vector[cython.longlong]()
        self._visit(self.lattice.start, cython.address(pending))
        while not pending.empty():
            index: cython.int = pending.back() & 0x7FFFFFFF
            target = self.lattice.arcs[index].target
            if self.first_in[target] == UNSEEN:
                self._visit(target, cython.address(pending))
            else:
                self.next_in[index], self.first_in[target] = self.first_in[target], index
                self.finished.push_back(index)
                pending.pop_back()
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _row(self, state: cython.int) -> cython.p_short:
        return self.distances.data() + state * self.width

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def fill(self) -> cython.int:
        self.distances.assign(self.lattice.num_states * self.width, MAX_WORDS)
        self._row(self.lattice.start)[0] = 0
        reference, width = self.reference.data(), self.width
        for state in range(self.lattice.start, self.lattice.num_states):
            row = self._row(state)
            index: cython.int = self.first_in[state]
            while index >= 0:
                before, word = self._row(self.source[index]), self.words[index]
                inserted: cython.short = word != 0
                row[0] = min(row[0], before[0] + inserted)
                # An epsilon cannot stand for a reference word: for it, this is a deletion.
                for done in range(1, width):
                    skip: cython.short = before[done] + inserted
                    pair: cython.short = before[done - 1] + (reference[done - 1] != word)
                    row[done] = min(row[done], min(skip, pair))
                index = self.next_in[index]
            for done in range(1, width):
                row[done] = min(row[done], row[done - 1] + 1)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def best_final(self) -> cython.int:
        """-1 if no path is complete."""
        best: cython.int = -1
        fewest: cython.int = MAX_WORDS
        for index in self.finished:
            state = self.lattice.arcs[index].target
            distance = self._row(state)[self.width - 1]
            if distance <= fewest and _is_open(self.lattice.finals[state]):
                if distance == MAX_WORDS or self._last_step(index, self.width - 1, distance) >= 0:
                    best, fewest = state, distance
        if self.width - 1 <= fewest and _is_open(self.lattice.finals[self.lattice.start]):
            return self.lattice.start
        return best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _last_step(self, index: cython.int, done: cython.int, distance: cython.int) -> cython.int:
        """How many reference words a path of this distance had used before the arc, or -1."""
        before, word = self._row(self.source[index]), self.words[index]
        if word == 0:
            return done if before[done] == distance else -1
        for deleted in range(min(done, distance + 1)):
            used = done - deleted - 1
            if before[used] + (self.reference[used] != word) + deleted == distance:
                return used
        return done if before[done] + 1 == distance else -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def trace(self, state: cython.int, oracle: Oracle) -> cython.int:
        done: cython.int = self.width - 1
        if self._row(state)[done] == MAX_WORDS:
            with cython.gil:
                raise KaldiPyError(f"the oracle path has {MAX_WORDS} errors or more, the limit")
        while state != self.lattice.start:
            distance: cython.int = self._row(state)[done]
            index: cython.int = self.first_in[state]
            while self._last_step(index, done, distance) < 0:
                index = self.next_in[index]
            used = self._last_step(index, done, distance)
            if self.words[index]:
                oracle.path_words.push_back(self.words[index])
                if used == done:
                    oracle.insertions += 1
                else:
                    oracle.substitutions += self.reference[used] != self.words[index]
                    oracle.deletions += done - used - 1
            state, done = self.source[index], used
        oracle.deletions += done
        reverse(oracle.path_words.begin(), oracle.path_words.end())
        return 0


def find_oracle(
    lattice: Lattice, reference: Iterable[int], wildcards: Collection[int] = ()
) -> Oracle | None:
    """None if no path is complete. Sorts the lattice if need be.

    `wildcards` are dropped on both sides. A negative id can stand for a word no lattice has.
    """
    words = [word for word in reference if word and word not in wildcards]
    if len(words) >= MAX_WORDS or (len(words) + 1) * lattice.num_states > MAX_CELLS:
        raise KaldiPyError(
            f"{len(words)} reference words and {lattice.num_states} states are past the limit of "
            f"{MAX_WORDS} words, or of {MAX_CELLS} words times states; split the recording"
        )
    if lattice.start < 0:
        return None
    table: _EditTable = _EditTable(lattice, words, wildcards)
    oracle: Oracle = Oracle.__new__(Oracle)
    with cython.nogil:
        require_sorted(lattice)
        table.explore()
        table.fill()
        final_state = table.best_final()
        if final_state >= 0:
            table.trace(final_state, oracle)
    oracle.reference_words.swap(table.reference)
    return oracle if final_state >= 0 else None
