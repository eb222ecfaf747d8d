"""Minimum Bayes risk decoding: the words with the fewest expected errors, and their competitors.

The method is that of Xu, Povey, Mangu and Zhu, "Minimum Bayes Risk decoding and system combination
based on a recursion for edit distance" (2011). A forward pass aligns the whole lattice with a
hypothesis, a backward pass sends the probability along that alignment into the hypothesis's slots,
and each slot then takes its likeliest word, until nothing improves.

Both passes keep a row per state, whose column `c` stands for the first `c` slots. A step is two
columns: a word's slot and the empty slot after it; step 0 has no word. The forward pass notes its
moves, a byte per arc and step, so that a row's memory can be reused once its state's arcs are done
and the backward pass visits only the few columns that hold any probability.

In a long recording a row keeps only a window of steps around its least cell. What is cut can only
raise the other cells, so the result is that of whole rows, to the bit, when their alignment lies in
the windows. If ours comes near an edge, the round is repeated with a wider beam.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.posterior.confusion import ConfusionNetwork, Credit
from cython.cimports.kaldi_py.lattice.posterior.incoming import Incoming, Link
from cython.cimports.kaldi_py.lattice.posterior.mbr import Row
from cython.cimports.kaldi_py.native.simd import wide_loop
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memcpy, memmove, memset
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_ROUNDS = cython.declare(cython.int, 102)
MAX_MOVES = cython.declare(cython.Py_ssize_t, 4_000_000_000)
# In word errors. A window is about four beams wide, and up to eight beams a row is kept whole.
FIRST_BEAM = cython.declare(cython.int, 16)
# The steps by which a window can outrun its sources': one for the arc's word, and one to widen.
GROWTH = cython.declare(cython.int, 2)
# A word with no slot costs a little over one error, so that it takes a slot where it can.
SLOTLESS_COST = cython.declare(cython.double, 1.0 + cython.cast(cython.float, 1e-5))
# A column's move. With neither bit set, the arc's word fills the slot.
SLOTLESS = cython.declare(cython.int, 1)
SKIP_SLOT = cython.declare(cython.int, 2)
STRAY_WORD = cython.declare(cython.int, -1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_less(one: cython.double, other: cython.double) -> cython.int:
    """Rounding decides many of these, and given `<` the compiler would branch on them.

    Two infinities give any answer. They meet only where a skip wins, which overrules it.
    """
    difference = one - other
    bits: cython.ulonglong = 0
    memcpy(cython.address(bits), cython.address(difference), 8)
    return bits >> 63


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _align_arc(
    word: cython.int,
    slots: cython.p_const_int,
    first: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    source: cython.p_const_double,
    aligned: cython.p_double,
    moves: cython.p_uchar,
) -> wide_loop:
    """Extend the source's expected edit distances by an arc. The steps before `first` are done."""
    slotless: cython.double = SLOTLESS_COST if word else 0.0
    in_gap: cython.double = 1.0 if word else 0.0
    word_fill: cython.double = INFINITY
    skip: cython.double = INFINITY
    if first:
        word_fill = source[2 * first - 1] + (slots[2 * first - 1] != word)
        skip = aligned[2 * first - 1] + 1
    for step in range(first, end):
        at_word, at_gap = source[2 * step], source[2 * step + 1]
        word_slotless, gap_slotless = at_word + slotless, at_gap + slotless
        gap_fill = at_word + in_gap
        word_own, gap_own = min(word_fill, word_slotless), min(gap_fill, gap_slotless)
        word_best = min(word_own, skip)
        gap_best = min(gap_own, word_best)
        word_move = _is_less(word_slotless, word_fill) + 2 * _is_less(skip, word_own)
        gap_move = _is_less(gap_slotless, gap_fill) + 2 * _is_less(word_best, gap_own)
        moves[step] = word_move + 4 * gap_move
        aligned[2 * step], aligned[2 * step + 1] = word_best, gap_best
        skip = gap_best + 1
        word_fill = at_gap + 1
        if word > 0 and step + 1 < end and slots[2 * step + 1] == word:
            word_fill = at_gap


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _average_arcs(decoder: MbrDecoder, state: cython.int) -> wide_loop:
    """Make a state's row from its incoming arcs' rows, each by its share."""
    links, rows = decoder.graph.links.data(), decoder.rows.data()
    first_link, end_link = decoder.graph.first_link[state], decoder.graph.first_link[state + 1]
    first, end, cells = rows[state].first, rows[state].end, decoder._cells(state)
    width: cython.Py_ssize_t = 2 * (end - first)
    alone: cython.bint = end_link - first_link == 1 and rows[links[first_link].source].end == end
    for index in range(first_link, end_link):
        source, share = rows + links[index].source, links[index].share
        aligned = decoder._align(index, cells if alone else decoder.arc_row.data())
        if aligned == cells:
            return
        aligned += 2 * (first - source.first)
        reached: cython.Py_ssize_t = 2 * (source.end - first)
        if index == first_link:
            for column in range(reached):
                cells[column] = share * aligned[column]
        else:
            for column in range(reached):
                cells[column] += share * aligned[column]
        for column in range(max(reached, 0), width):
            beyond = share * (aligned[reached - 1] + ((column - reached) // 2 + 1))
            cells[column] = beyond if index == first_link else cells[column] + beyond


@cython.final
@cython.cclass
class MbrDecoder:
    """Call `load`, then `decode`. One thread may use it at a time, for any number of lattices."""

    if TYPE_CHECKING:
        words: vector[int]
        first_step: list[int]
        rows: vector[Row]
        buffers: vector[vector[float]]
        free_buffers: vector[int]
        arc_row: vector[float]
        moves: vector[int]
        first_move: vector[int]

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
        self.beam = FIRST_BEAM
        return self._assign_buffers()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def decode(self, refine: cython.bint) -> cython.int:
        """Build `network` around `words`, which change only if `refine`."""
        for _ in range(MAX_ROUNDS):
            while True:
                self.network.start_round(cython.address(self.words), self.graph.links.size())
                self._forward()
                if self._backward():
                    break
                self.beam *= 2
            improved: cython.bint = refine and self.network.choose()
            self.network.chosen_words(cython.address(self.words))
            if not improved:
                break
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _assign_buffers(self) -> cython.int:
        """In either pass a state needs its row only between itself and its furthest target."""
        self.rows.assign(self.graph.num_states, Row(-1, 0, 0, 0, 0, 0, -1))
        self.first_move.resize(self.graph.links.size())
        self.free_buffers.clear()
        rows = self.rows.data()
        rows[self.graph.num_states - 1].buffer = 0
        count: cython.size_t = 1
        for state in range(self.graph.num_states - 1, 0, -1):
            if rows[state].buffer < 0:  # A dead end.
                continue
            for index in range(self.graph.first_link[state], self.graph.first_link[state + 1]):
                source = rows + self.graph.links[index].source
                source.word_arcs += self.graph.links[index].word != 0
                if source.buffer >= 0:
                    continue
                if self.free_buffers.empty():
                    source.buffer = count
                    count += 1
                else:
                    source.buffer = self.free_buffers.back()
                    self.free_buffers.pop_back()
            self.free_buffers.push_back(rows[state].buffer)
        if count > self.buffers.size():
            self.buffers.resize(count)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _cells(self, state: cython.int) -> cython.p_double:
        """The row's window. After it there is room for its extension by a stray word."""
        return self.buffers[self.rows[state].buffer].data()

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _make_room(self, state: cython.int, steps: cython.int) -> cython.int:
        size: cython.size_t = 4 * (steps + GROWTH)
        if self.buffers[self.rows[state].buffer].size() < size:
            self.buffers[self.rows[state].buffer].resize(size)
            self.arc_row.resize(max(size, self.arc_row.size()))
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _reserve_moves(self, count: cython.Py_ssize_t) -> cython.int:
        count += self.num_moves
        if count > cython.cast(cython.Py_ssize_t, self.moves.size()):
            if count > MAX_MOVES:
                with cython.gil:
                    raise KaldiPyError(
                        f"aligning {self.graph.links.size()} arcs with {self.num_steps - 1} words "
                        "takes over 4 GB, the limit for MBR; are they of the same recording?"
                    )
            self.moves.resize(count + count // 8)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _forward(self) -> cython.int:
        """Set the risk: the expected edit distance between the lattice and the hypothesis."""
        self.num_steps, self.num_moves = self.network.chosen.size() // 2 + 1, 0
        for code in range(512):
            self.first_step[code] = self.num_steps
        for step in range(self.num_steps - 1, 0, -1):
            self.first_step[self.network.chosen[2 * step - 1] & 511] = step
        last: cython.int = self.graph.num_states - 1
        windowed: cython.bint = self.num_steps > 8 * self.beam and last > 0
        row = self.rows.data()
        row.first, row.end = 0, 4 * self.beam if windowed else self.num_steps
        self._make_room(0, row.end)
        for column in range(2 * row.end):
            self._cells(0)[column] = column // 2
        for state in range(last + 1):
            if not state & 255:
                check_stop()
            row = self.rows.data() + state
            row.low, row.high, row.stray_moves = 2 * self.num_steps, -1, -1
            if state and row.buffer >= 0:
                self._fill_row(state)
                if windowed and state < last:
                    self._narrow(state)
        self.network.risk = self._cells(last)[2 * (row.end - row.first) - 1]
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _fill_row(self, state: cython.int) -> cython.int:
        """Average the incoming arcs' rows, over the steps that all of them can reach."""
        links, rows = self.graph.links.data(), self.rows.data()
        first_link, end_link = self.graph.first_link[state], self.graph.first_link[state + 1]
        first: cython.int = 0
        least: cython.int = 0
        end: cython.int = self.num_steps
        if end > 8 * self.beam:
            least, end = end, end if state == self.graph.num_states - 1 else 0
            for index in range(first_link, end_link):
                first = max(first, rows[links[index].source].first)
                least = min(least, rows[links[index].source].first)
                end = max(end, rows[links[index].source].end)
        rows[state].first, rows[state].end = first, end
        self._make_room(state, end - first)
        self._reserve_moves(
            cython.cast(cython.Py_ssize_t, end_link - first_link) * 2 * (end - least)
        )
        _average_arcs(self, state)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _align(self, index: cython.int, aligned: cython.p_double) -> cython.p_double:
        """An arc's row over its source's window, in `aligned` or where it already is.

        Up to the first slot that holds their word, all arcs from a state have the same row.
        """
        word, state = self.graph.links[index].word, self.graph.links[index].source
        row, source = self.rows.data() + state, self._cells(state)
        steps: cython.int = row.end - row.first
        slots = self.network.chosen.data() + 2 * row.first
        done: cython.int = 0
        if word and row.word_arcs > 1:
            stray = source + 2 * steps
            if row.stray_moves < 0:
                row.stray_moves = self.num_moves
                self.num_moves += steps
                moves = self.moves.data() + row.stray_moves
                _align_arc(STRAY_WORD, slots, 0, steps, source, stray, moves)
            done = max(1, min(self.first_step[word & 511] - row.first, steps))
            while done < steps and slots[2 * done - 1] != word:
                done += 1
            if done == steps:
                self.first_move[index] = row.stray_moves
                return stray
            memcpy(aligned, stray, 16 * done)
        self.first_move[index] = self.num_moves
        self.num_moves += steps
        moves = self.moves.data() + self.first_move[index]
        if done:
            memcpy(moves, self.moves.data() + row.stray_moves, done)
        _align_arc(word, slots, done, steps, source, aligned, moves)
        return aligned

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _narrow(self, state: cython.int) -> cython.int:
        """Cut the steps at either end that are over the beam, and leave room to grow.

        A wide row has not found its place in the hypothesis, so its beam is wider too.
        """
        row, cells = self.rows.data() + state, self._cells(state)
        first: cython.int = 0
        end: cython.int = row.end - row.first
        cutoff: cython.double = INFINITY
        for step in range(end):
            cutoff = min(cutoff, cells[2 * step + 1])
        cutoff += self.beam + end // 4
        while cells[2 * first + 1] > cutoff:
            first += 1
        while cells[2 * end - 1] > cutoff:
            end -= 1
        if first:
            memmove(cells, cells + 2 * first, 16 * (end - first))
        row.first, row.end = row.first + first, min(row.first + end + GROWTH, self.num_steps)
        for column in range(2 * (end - first), 2 * (row.end - row.first)):
            cells[column] = INFINITY
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _backward(self) -> cython.bint:
        """Rows now hold probability. False if any of it comes near the cut edge of a window."""
        rows, links = self.rows.data(), self.graph.links.data()
        last: cython.int = self.graph.num_states - 1
        credits = cython.address(self.network.credits)
        rows[last].low = rows[last].high = 2 * self.num_steps - 1
        self._cells(last)[rows[last].high - 2 * rows[last].first] = 1
        for state in range(last, 0, -1):
            row = rows + state
            if row.low > row.high:
                continue
            if row.first and row.low - 2 * row.first < self.beam:
                return False
            for index in range(self.graph.first_link[state], self.graph.first_link[state + 1]):
                end = rows[links[index].source].end
                if end < self.num_steps and 2 * end - row.high < self.beam:
                    return False
                room = row.high + 1 - 2 * rows[links[index].source].first
                if self.network.num_credits + room > cython.cast(cython.int, credits.size()):
                    self.network.make_room(room)
                self._follow_moves(state, index)
        self.network.make_room(rows.high)
        mass: cython.double = 0
        for column in range(rows.high, 0, -1):
            if column >= rows.low:
                mass += self._cells(0)[column]
            self.network.credits[self.network.num_credits] = Credit(column - 1, 0, 0, 0, mass)
            self.network.num_credits += 1
        return True

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _follow_moves(self, state: cython.int, index: cython.int) -> cython.int:
        """Send an arc's share of a state's probability to the arc's source, crediting slots."""
        link: Link = self.graph.links[index]
        row, source = self.rows.data() + state, self.rows.data() + link.source
        cells = self._cells(state) - 2 * row.first
        reached = self._cells(link.source) - 2 * source.first
        if source.low > source.high:
            memset(self._cells(link.source), 0, 16 * (source.end - source.first))
        moves = self.moves.data() + self.first_move[index] - source.first
        begin, end = self.graph.times[link.source], self.graph.times[state]
        low: cython.Py_ssize_t = row.low
        column: cython.Py_ssize_t = row.high
        least: cython.Py_ssize_t = source.low
        most: cython.Py_ssize_t = source.high
        credit = self.network.credits.data() + self.network.num_credits
        mass: cython.double = 0
        while column >= low or mass > 0:
            if column >= low:
                mass += link.share * cells[column]
            if mass > 0:
                move: cython.int = moves[column >> 1] >> 2 * (column & 1)
                if move & SKIP_SLOT:
                    credit[0] = Credit(column - 1, 0, end, end, mass)
                    credit += 1
                else:
                    fills: cython.int = not move & SLOTLESS
                    origin = column - fills
                    credit[0] = Credit(origin, link.word, begin, end, mass)
                    credit += fills
                    reached[origin] += mass
                    least, most = min(least, origin), max(most, origin)
                    mass = 0
            column -= 1
        source.low, source.high = least, most
        self.network.num_credits = credit - self.network.credits.data()
        return 0


# A small lattice takes less time to decode than a new decoder takes to get its memory.
_idle_decoders: list[MbrDecoder] = []


def confusion_network(
    lattice: Lattice,
    words: Iterable[int] | None = None,
    refine: cython.bint = True,
    rank: cython.bint = True,
) -> ConfusionNetwork:
    """The network of a scaled, compact lattice, which is left as it is.

    Decoding starts from `words`, or else from the best path, and keeps them unless `refine`.
    Without `rank`, the work that only posteriors and times need waits until they are asked for.
    """
    try:
        decoder: MbrDecoder = _idle_decoders.pop()
    except IndexError:
        decoder = MbrDecoder.__new__(MbrDecoder)
    given: cython.bint = words is not None
    first_words: vector[cython.int] = [] if words is None else list(words)
    with cython.nogil:
        decoder.load(lattice)
        if given:
            decoder.words.swap(first_words)
        decoder.decode(refine)
        if rank:
            decoder.network.rank()
    network = decoder.network.take()
    if lattice.arcs.size() < 2000 and decoder.num_steps < 200:
        _idle_decoders.append(decoder)
    return network
