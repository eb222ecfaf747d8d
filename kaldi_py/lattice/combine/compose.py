"""General composition: a lattice's words are read by a transducer, and replaced by its output."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.fst.fst import Fst, FstArc
from cython.cimports.kaldi_py.lattice.forms import to_frames
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc
from cython.cimports.kaldi_py.lattice.order import connect, top_sort
from cython.cimports.kaldi_py.native.interner import Interner, pack
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

MAX_ARCS = cython.declare(cython.size_t, 50_000_000)


@cython.final
@cython.cclass
class Transducer:
    """The second operand. If a state has no arc for a word, a `phi` arc is followed without
    reading it, or a `rho` arc reads it. Either label is -1 when unused."""

    fst: Fst
    phi: cython.int
    rho: cython.int
    is_acceptor: cython.bint
    # Empty for a plain FST. For a lattice, one for each arc and for each state.
    acoustic: vector[cython.float]
    final_acoustic: vector[cython.float]

    def __init__(
        self, operand: Fst | Lattice, phi: int = -1, rho: int = -1, by_words: bool = False
    ) -> None:
        if isinstance(operand, Lattice):
            self.take_lattice(operand if by_words else to_frames(operand), by_words)
        else:
            self.fst = operand
            self.fst.sort()
        self.phi, self.rho = phi, rho
        self.is_acceptor = self.fst.is_grammar() and not self.fst.silent_inputs()

    @cython.cfunc
    def take_lattice(self, frames: Lattice, by_words: cython.bint) -> None:
        """It writes its words, and reads its transition-ids unless `by_words`."""
        frames.check_costs()
        fst = self.fst = Fst()
        fst.start = frames.start
        for state in range(frames.num_states):
            if state & 0xFFFF == 0xFFFF:
                check_stop()
            fst.finals.push_back(frames.finals[state].graph)
            self.final_acoustic.push_back(frames.finals[state].acoustic)
            for index in range(frames.first_arc[state], frames.first_arc[state + 1]):
                arc: Arc = frames.arcs[index]
                label: cython.int = 0
                if by_words:
                    label = arc.word
                elif arc.ids_count:
                    label = frames.ids[arc.ids_start]
                # The arc's index stands in for its target until the arcs are sorted.
                fst.arcs.push_back(FstArc(label, arc.word, arc.graph, index))
            fst.first_arc.push_back(fst.arcs.size())
            fst.sort_state(state)
        for place in range(fst.arcs.size()):
            arc = frames.arcs[fst.arcs[place].target]
            fst.arcs[place].target = arc.target
            self.acoustic.push_back(arc.acoustic)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def charge(self, arc: cython.pointer[Arc], index: cython.Py_ssize_t) -> cython.int:
        """Add the costs of one of our arcs, and return its target."""
        arc.graph += self.fst.arcs[index].cost
        if not self.acoustic.empty():
            arc.acoustic += self.acoustic[index]
        return self.fst.arcs[index].target

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-2, check=False)
    def back_off(self, state: cython.int, word: cython.int, arc: cython.pointer[Arc]) -> cython.int:
        """Follow phi arcs until a state has the word (is final, for word 0) or none leads on."""
        for _ in range(self.fst.finals.size()):
            index = self.fst.find(state, self.phi)
            if index < 0 or self.fst.arcs[index].target == state:
                return state
            if (self.fst.find(state, word) >= 0) if word else (self.fst.finals[state] < INFINITY):
                return state
            if self.fst.seek(state, self.phi + 1) > index + 1:
                with cython.gil:
                    raise KaldiPyError("a state of the FST has two arcs with the phi label")
            state = self.charge(arc, index)
        with cython.gil:
            raise KaldiPyError("the FST's arcs with the phi label form a cycle")


@cython.final
@cython.cclass
class _Composition:
    """A state of the result is a pair of states, and a flag.

    Where both sides can move without a word, the lattice goes first and the flag then bars it
    until the next word. Otherwise each order of those moves would make a path of its own.
    """

    lattice: Lattice
    other: Transducer
    result: Lattice
    pairs: Interner

    def __init__(self, lattice: Lattice, other: Transducer) -> None:
        self.lattice, self.other, self.result, self.pairs = lattice, other, Lattice(), Interner()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def state_of(self, left: cython.int, right: cython.int, barred: cython.bint) -> cython.int:
        key = pack(left, ~right if barred else right)
        state = self.pairs.add(cython.address(key), 1)
        if state == self.result.num_states:
            self.result.add_state()
        return state

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def join(
        self,
        source: cython.int,
        arc: Arc,
        right: cython.int,
        label: cython.int,
        barred: cython.bint,
    ) -> cython.bint:
        """Pair a lattice arc with each arc of state `right` that reads the label, if any."""
        fst: cython.pointer[FstArc] = self.other.fst.arcs.data()
        first = index = self.other.fst.seek(right, label)
        while index < self.other.fst.first_arc[right + 1] and fst[index].input == label:
            joined: Arc = arc
            if label == arc.word or not self.other.is_acceptor:
                joined.word = fst[index].output
            target = self.other.charge(cython.address(joined), index)
            joined.target = self.state_of(arc.target, target, barred)
            self.result.add_arc(source, joined)
            index += 1
        return index > first

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def read_word(self, source: cython.int, arc: Arc, right: cython.int) -> cython.int:
        wildcard: cython.int = max(self.other.phi, self.other.rho)
        if arc.word == wildcard:
            with cython.gil:
                raise KaldiPyError(f"the lattice has the phi or rho label {wildcard} as a word")
        if self.other.phi > 0:
            right = self.other.back_off(right, arc.word, cython.address(arc))
        # A phi arc that is left after backing off is a loop, and reads any word as rho does.
        if not self.join(source, arc, right, arc.word, False) and wildcard > 0:
            self.join(source, arc, right, wildcard, False)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def end_at(self, source: cython.int, final: Arc, right: cython.int) -> cython.int:
        if self.other.phi > 0:
            right = self.other.back_off(right, 0, cython.address(final))
        if self.other.fst.finals[right] < INFINITY:
            final.graph += self.other.fst.finals[right]
            if not self.other.final_acoustic.empty():
                final.acoustic += self.other.final_acoustic[right]
            self.result.finals[source] = final
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def expand(self, source: cython.int) -> cython.int:
        left = cython.cast(cython.int, self.pairs.cells[source] >> 32)
        right = cython.cast(cython.int, self.pairs.cells[source])
        barred: cython.bint = right < 0
        right = ~right if barred else right
        has_epsilon: cython.bint = False
        can_go_on: cython.bint = self.lattice.is_final(left)
        if can_go_on:
            self.end_at(source, self.lattice.finals[left], right)
        for index in range(self.lattice.first_arc[left], self.lattice.first_arc[left + 1]):
            arc: Arc = self.lattice.arcs[index]
            if arc.word:
                can_go_on = True
                self.read_word(source, arc, right)
            else:
                has_epsilon = True
                if not barred:
                    arc.target = self.state_of(arc.target, right, False)
                    self.result.add_arc(source, arc)
        if can_go_on:
            self.join(source, make_arc(0, left, 0, 0), right, 0, has_epsilon)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def run(self) -> cython.int:
        self.lattice.check_costs()
        if self.lattice.start < 0 or self.other.fst.start < 0:
            return 0
        self.result.start = source = self.state_of(self.lattice.start, self.other.fst.start, False)
        while source < self.result.num_states:
            self.expand(source)
            source += 1
            if self.result.arcs.size() > MAX_ARCS:
                with cython.gil:
                    raise KaldiPyError("composing gives over 50 million arcs, the limit")
        self.result.compact = self.lattice.compact
        self.result.ids.assign(self.lattice.ids.begin(), self.lattice.ids.end())
        self.result.finish()
        connect(self.result)
        top_sort(self.result)
        return 0


def compose(lattice: Lattice, other: Transducer) -> Lattice:
    """In the lattice's own form. Either side may have cycles."""
    composition: _Composition = _Composition(lattice, other)
    with cython.nogil:
        composition.run()
    return composition.result
