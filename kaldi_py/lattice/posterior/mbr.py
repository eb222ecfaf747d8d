"""Minimum Bayes risk decoding: the words with the fewest expected errors, and their rivals.

The method is that of Xu, Povey, Mangu and Zhu, "Minimum Bayes Risk decoding and system combination
based on a recursion for edit distance" (2011). A forward pass aligns the whole lattice with a
hypothesis, a backward pass sends the probability along that alignment into the hypothesis's slots,
and each slot then takes its likeliest word, until nothing improves.

Both passes keep a row per state, whose column `c` stands for the first `c` slots. The forward pass
notes its moves, a byte per arc and word, so that a row can be reused once its state's arcs are done
and the backward pass visits only the few columns that hold any probability.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.posterior.confusion import ConfusionNetwork
from cython.cimports.kaldi_py.lattice.posterior.incoming import Incoming, Link
from cython.cimports.kaldi_py.lattice.posterior.mbr import Band
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memset
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

MAX_ROUNDS = cython.declare(cython.int, 102)
MAX_BYTES = cython.declare(cython.double, 4e9)
# A word with no slot costs a little over one error, so that it takes a slot where it can.
SLOTLESS_COST = cython.declare(cython.double, 1.0 + cython.cast(cython.float, 1e-5))
# A column's move. With neither bit set, the arc's word fills the slot.
SLOTLESS = cython.declare(cython.int, 1)
SKIP_SLOT = cython.declare(cython.int, 2)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _align_arc(
    link: Link,
    words: cython.p_const_int,
    num_words: cython.Py_ssize_t,
    source: cython.p_const_double,
    target: cython.p_double,
    moves: cython.p_uchar,
) -> cython.void:
    """Extend the source's expected edit distances by an arc, and add its share to the target's.

    Each step takes a word's slot and the empty slot after it. The first step has no word.
    """
    slotless: cython.double = SLOTLESS_COST if link.word else 0.0
    in_gap: cython.double = 1.0 if link.word else 0.0
    word_fill: cython.double = INFINITY
    skip: cython.double = INFINITY
    for step in range(num_words + 1):
        at_word, at_gap = source[2 * step], source[2 * step + 1]
        word_slotless, gap_slotless = at_word + slotless, at_gap + slotless
        gap_fill = at_word + in_gap
        word_own, gap_own = min(word_fill, word_slotless), min(gap_fill, gap_slotless)
        word_best = min(word_own, skip)
        gap_best = min(min(word_own, gap_own), skip)
        word_move: cython.int = (word_slotless < word_fill) + 2 * (skip < word_own)
        gap_move: cython.int = (gap_slotless < gap_fill) + 2 * (word_best < gap_own)
        moves[step] = word_move + 4 * gap_move
        target[2 * step] += link.share * word_best
        target[2 * step + 1] += link.share * gap_best
        skip = gap_best + 1
        word_fill = at_gap + 1
        if step < num_words and words[2 * step + 1] == link.word:
            word_fill = at_gap


@cython.final
@cython.cclass
class MbrDecoder:
    """Call `load`, then `decode`. One thread may use it at a time, for any number of lattices."""

    if TYPE_CHECKING:
        words: Any
        row_of: Any
        rows: Any
        bands: Any
        moves: Any

    def __cinit__(self) -> None:
        self.graph = Incoming.__new__(Incoming)
        self.network = ConfusionNetwork.__new__(ConfusionNetwork)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def load(self, lattice: Lattice) -> cython.int:
        """Take a scaled lattice, and its best path as the hypothesis in `words`."""
        self.graph.build(lattice)
        self.graph.best_words(cython.address(self.words))
        self.network.has_path = self.graph.num_states > 1 or (
            lattice.start >= 0 and lattice.is_final(lattice.start)
        )
        self.network.consistent_times = self.graph.consistent_times
        return self._assign_rows()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def decode(self, refine: cython.bint) -> cython.int:
        """Build `network` around `words`, which change only if `refine`."""
        for _ in range(MAX_ROUNDS):
            self.network.start_round(cython.address(self.words), self.graph.links.size())
            self._make_room()
            self.network.risk = self._forward()
            self._backward()
            improved: cython.bint = refine and self.network.choose()
            self.network.chosen_words(cython.address(self.words))
            if not improved:
                break
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _assign_rows(self) -> cython.int:
        """In either pass a state needs its row only between itself and its furthest target."""
        free = vector[cython.int]()
        self.row_of.assign(self.graph.num_states, -1)
        self.row_of[self.graph.num_states - 1] = 0
        self.num_rows = 1
        for state in range(self.graph.num_states - 1, 0, -1):
            if self.row_of[state] < 0:  # A dead end.
                continue
            for index in range(self.graph.first_link[state], self.graph.first_link[state + 1]):
                source = self.graph.links[index].source
                if self.row_of[source] < 0:
                    if free.empty():
                        free.push_back(self.num_rows)
                        self.num_rows += 1
                    self.row_of[source] = free.back()
                    free.pop_back()
            free.push_back(self.row_of[state])
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _make_room(self) -> cython.int:
        self.width = self.network.chosen.size() + 1
        num_moves: cython.size_t = self.graph.links.size() * (self.width // 2)
        if num_moves + 8.0 * self.num_rows * self.width > MAX_BYTES:
            with cython.gil:
                raise KaldiPyError(
                    f"{self.graph.links.size()} arcs and {self.width // 2 - 1} words would take "
                    "over 4 GB, the limit for MBR; prune the lattice or split the recording"
                )
        self.rows.resize(self.num_rows * self.width)
        if num_moves > self.moves.size():
            # Nothing in it is kept, so the old block goes before the new one comes.
            self.moves.clear()
            self.moves.shrink_to_fit()
            self.moves.resize(num_moves + num_moves // 32)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _row(self, state: cython.int) -> cython.p_double:
        return self.rows.data() + self.row_of[state] * self.width

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _forward(self) -> cython.double:
        """The expected edit distance between the lattice and the hypothesis."""
        steps: cython.Py_ssize_t = self.width // 2
        row = self._row(0)
        for column in range(self.width):
            row[column] = column // 2
        for state in range(1, self.graph.num_states):
            if self.row_of[state] < 0:
                continue
            row = self._row(state)
            memset(row, 0, 8 * self.width)
            for index in range(self.graph.first_link[state], self.graph.first_link[state + 1]):
                link: Link = self.graph.links[index]
                moves = self.moves.data() + index * steps
                source = self._row(link.source)
                _align_arc(link, self.network.chosen.data(), steps - 1, source, row, moves)
        return row[self.width - 1]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _backward(self) -> cython.int:
        """Rows now hold probability, and are zero outside their state's band."""
        self.rows.assign(self.rows.size(), 0)
        last: cython.int = self.width - 1
        self.bands.assign(self.graph.num_states, Band(last, -1))
        self.bands[self.graph.num_states - 1] = Band(last, last)
        self._row(self.graph.num_states - 1)[last] = 1
        for state in range(self.graph.num_states - 1, 0, -1):
            band: Band = self.bands[state]
            if band.low <= band.high:
                for index in range(self.graph.first_link[state], self.graph.first_link[state + 1]):
                    self._follow_moves(state, index)
                memset(self._row(state) + band.low, 0, 8 * (band.high - band.low + 1))
        mass: cython.double = 0
        for column in range(last, 0, -1):
            mass += self._row(0)[column]
            if mass:
                self.network.credit(column - 1, 0, mass, 0, 0)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _follow_moves(self, state: cython.int, index: cython.int) -> cython.int:
        """Send an arc's share of a state's probability to the arc's source, crediting slots."""
        link: Link = self.graph.links[index]
        row, source = self._row(state), self._row(link.source)
        reached = self.bands.data() + link.source
        moves = self.moves.data() + index * (self.width // 2)
        begin, end = self.graph.times[link.source], self.graph.times[state]
        low, column = self.bands[state].low, self.bands[state].high
        mass: cython.double = 0
        while column >= low or mass:
            mass += link.share * row[column]
            if mass:
                move: cython.int = moves[column >> 1] >> 2 * (column & 1)
                if move & SKIP_SLOT:
                    self.network.credit(column - 1, 0, mass, end, end)
                else:
                    origin: cython.int = column
                    if not move & SLOTLESS:
                        origin -= 1
                        self.network.credit(origin, link.word, mass, begin, end)
                    source[origin] += mass
                    reached.low, reached.high = min(reached.low, origin), max(reached.high, origin)
                    mass = 0
            column -= 1
        return 0


def confusion_network(
    lattice: Lattice, words: Iterable[int] | None = None, refine: cython.bint = True
) -> ConfusionNetwork:
    """The network of a scaled, compact lattice, which is left as it is.

    Decoding starts from `words`, or else from the best path, and keeps them unless `refine`.
    """
    decoder: MbrDecoder = MbrDecoder.__new__(MbrDecoder)
    given: cython.bint = words is not None
    first_words: vector[cython.int] = [] if words is None else list(words)
    with cython.nogil:
        decoder.load(lattice)
        if given:
            decoder.words.swap(first_words)
        decoder.decode(refine)
    return decoder.network
