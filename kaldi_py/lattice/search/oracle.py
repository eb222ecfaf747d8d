"""The path with the fewest word errors against a reference, whatever it costs.

The edit distance table has a row for each state. Among equally good paths the choice follows the
depth-first order that Kaldi's search has, so that the kinds of error are split as it splits them.

With a long reference a row keeps only a window around its least entry. If the path comes near the
edge of one, the search is repeated with a wider beam.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.search.oracle import Window
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.algorithm import reverse, sort
from cython.cimports.libcpp.unordered_set import unordered_set
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

# Entries are 16-bit offsets from their row's base, which halves the table and doubles the speed.
FAR = cython.declare(cython.short, 16_000)
MAX_OFFSET = cython.declare(cython.short, 1000)
MAX_WINDOW = cython.declare(cython.int, 14_000)
MAX_CELLS = cython.declare(cython.size_t, 1_000_000_000)
NO_PATH = cython.declare(cython.int, 1_000_000_000)
# In word errors. A window is about four beams wide, and up to eight beams a row is kept whole.
FIRST_BEAM = cython.declare(cython.int, 32)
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
        path_words: vector[int]
        reference_words: vector[int]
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
        reference: vector[int]
        wildcards: unordered_set[int]
        words: vector[int]
        source: vector[int]
        first_in: vector[int]
        next_in: vector[int]
        finished: vector[int]
        windows: vector[Window]
        distances: vector[int]

    def __init__(self, lattice: Lattice, reference: list[int], wildcards: Collection[int]) -> None:
        self.lattice = lattice
        self.reference = reference
        self.wildcards = wildcards
        self.width, self.beam = len(reference) + 1, FIRST_BEAM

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
        """Valid only inside the state's window."""
        return self.distances.data() + (self.windows[state].place - self.windows[state].first)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _distance(self, state: cython.int, done: cython.int) -> cython.int:
        """Past the window's end, the rest of the words are deleted."""
        window: Window = self.windows[state]
        if done < window.first:
            return NO_PATH
        known: cython.int = min(done, window.end - 1)
        return window.base + self._row(state)[known] + done - known

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def fill(self) -> cython.int:
        self.windows.resize(self.lattice.num_states)
        self.distances.clear()
        windowed: cython.bint = self.width > 8 * self.beam
        if not windowed:
            self.distances.reserve(min(MAX_CELLS, self.windows.size() * self.width))
        start = self.lattice.start
        self._open_row(start, Window(0, 4 * self.beam if windowed else self.width, 0, 0))
        for done in range(self.windows[start].end):
            self.distances[done] = done
        for state in range(start + 1, self.lattice.num_states):
            if not state & 255:
                check_stop()
            if self.first_in[state] != UNSEEN:
                self._open_row(state, self._reach(state))
                least = self._fill_row(state)
                if windowed:
                    self._narrow(state, least)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _reach(self, state: cython.int) -> Window:
        """The sources' windows together, with an entry more for the arc's word and one to widen."""
        reach: Window = Window(self.width, 0, NO_PATH, self.distances.size())
        index: cython.int = self.first_in[state]
        while index >= 0:
            before: Window = self.windows[self.source[index]]
            reach.first, reach.end = min(reach.first, before.first), max(reach.end, before.end + 2)
            reach.base = min(reach.base, before.base)
            index = self.next_in[index]
        reach.end = min(reach.end, self.width)
        return reach

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _open_row(self, state: cython.int, window: Window) -> cython.int:
        size: cython.size_t = window.place + window.end - window.first
        if size > MAX_CELLS or window.end - window.first > MAX_WINDOW:
            with cython.gil:
                raise KaldiPyError(
                    f"the lattice is too far from its {self.width - 1} reference words to find "
                    "the oracle within the limit of 2 GB; are they of the same recording?"
                )
        self.windows[state] = window
        self.distances.resize(size, FAR)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _fill_row(self, state: cython.int) -> cython.short:
        """Return the least entry."""
        window, row = self.windows.data() + state, self._row(state)
        reference = self.reference.data()
        index: cython.int = self.first_in[state]
        while index >= 0:
            source: Window = self.windows[self.source[index]]
            before, word = self._row(self.source[index]), self.words[index]
            offset: cython.short = min(source.base - window.base, FAR)
            inserted: cython.short = offset + (word != 0)
            first: cython.Py_ssize_t = source.first
            end: cython.Py_ssize_t = source.end
            row[first] = min(row[first], before[first] + inserted)
            # An epsilon cannot stand for a reference word: for it, this is a deletion.
            for done in range(first + 1, end):
                skip: cython.short = before[done] + inserted
                pair: cython.short = before[done - 1] + offset + (reference[done - 1] != word)
                row[done] = min(row[done], min(skip, pair))
            if end < window.end:
                row[end] = min(row[end], before[end - 1] + offset + (reference[end - 1] != word))
            index = self.next_in[index]
        least: cython.short = row[window.first]
        entry: cython.short = least
        for done in range(window.first + 1, window.end):
            row[done] = entry = min(row[done], entry + 1)
            least = min(least, entry)
        if least < MAX_OFFSET:
            return least
        window.base += least
        for done in range(window.first, window.end):
            row[done] -= least
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _narrow(self, state: cython.int, least: cython.int) -> cython.int:
        """A wide row has not found its place in the reference, so its beam is wider too."""
        window, row = self.windows.data() + state, self._row(state)
        cutoff: cython.int = least + self.beam + (window.end - window.first) // 4
        while row[window.first] > cutoff:
            window.first += 1
            window.place += 1
        while row[window.end - 1] > cutoff:
            window.end -= 1
        self.distances.resize(window.place + window.end - window.first)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def best_final(self) -> cython.int:
        """-1 if no path is complete."""
        best: cython.int = -1
        fewest: cython.int = NO_PATH
        for index in self.finished:
            state = self.lattice.arcs[index].target
            if _is_open(self.lattice.finals[state]):
                distance = self._distance(state, self.width - 1)
                if distance <= fewest and self._last_step(index, self.width - 1, distance) >= 0:
                    best, fewest = state, distance
        if self.width - 1 <= fewest and _is_open(self.lattice.finals[self.lattice.start]):
            return self.lattice.start
        return best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _last_step(self, index: cython.int, done: cython.int, distance: cython.int) -> cython.int:
        """How many reference words a path of this distance had used before the arc, or -1."""
        source, word = self.source[index], self.words[index]
        if word == 0:
            return done if self._distance(source, done) == distance else -1
        window: Window = self.windows[source]
        for used in range(min(done, window.end) - 1, window.first - 1, -1):
            edits: cython.int = (self.reference[used] != word) + done - used - 1
            if self._distance(source, used) + edits == distance:
                return used
        return done if self._distance(source, done) + 1 == distance else -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def trace(self, state: cython.int, oracle: Oracle) -> cython.bint:
        """False if the path comes near the cut edge of a window."""
        oracle.path_words.clear()
        oracle.insertions = oracle.deletions = oracle.substitutions = 0
        done: cython.int = self.width - 1
        while True:
            window: Window = self.windows[state]
            if window.first and done - window.first < self.beam // 2:
                return False
            if window.end < self.width and window.end - done < self.beam // 2:
                return False
            if state == self.lattice.start:
                break
            distance = self._distance(state, done)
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
        return True


def find_oracle(
    lattice: Lattice, reference: Iterable[int], wildcards: Collection[int] = ()
) -> Oracle | None:
    """None if no path is complete. Sorts the lattice if need be.

    `wildcards` are dropped on both sides. A negative id can stand for a word no lattice has.
    """
    words = [word for word in reference if word and word not in wildcards]
    if lattice.start < 0:
        return None
    table: _EditTable = _EditTable(lattice, words, wildcards)
    oracle: Oracle = Oracle.__new__(Oracle)
    with cython.nogil:
        require_sorted(lattice)
        table.explore()
        while True:
            table.fill()
            final_state = table.best_final()
            if final_state < 0 or table.trace(final_state, oracle):
                break
            table.beam *= 2
    oracle.reference_words.swap(table.reference)
    return oracle if final_state >= 0 else None
