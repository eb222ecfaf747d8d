"""What the aligners share: cutting a lattice's paths into new arcs.

A state of the result is a position: a state of the input, with the transition-ids and words
that were read on the way there and not yet written. Following an input arc adds to those, by an
epsilon that has its costs. A cut writes some of them as an arc with no cost.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.lattice.align.aligner import (
    NEW_PHONE,
    NEW_WORD,
    PARTIAL_WORD,
    SILENCE,
    TOO_LARGE,
    Position,
)
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc
from cython.cimports.kaldi_py.lattice.order import depth_first, require_sorted
from cython.cimports.kaldi_py.lattice.transform.epsilons import remove_epsilons
from cython.cimports.kaldi_py.native.hash_tables import HashIndex
from cython.cimports.kaldi_py.native.matching import hash_ids, mix
from cython.cimports.kaldi_py.native.spans import Span, extend
from cython.cimports.libc.string import memcmp
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.align import result as results

TYPE_CHECKING = False

_FLAWS = (
    results.ENDS_IN_PHONE,
    results.ENDS_IN_WORD,
    results.NO_WHOLE_LAST_WORD,
    results.WORDS_WITHOUT_FRAMES,
    results.MISPLACED_PHONE,
    results.NOT_IN_LEXICON,
    results.TOO_LARGE,
)

# Positions can multiply without end, so a result may have this much more than 20 times its input.
_SPARE_STATES = cython.declare(cython.size_t, 5_000_000)
_SPARE_IDS = cython.declare(cython.size_t, 100_000_000)
# Hashing only the two ends of a long sequence keeps the time linear in a recording's length.
_HASHED_END = cython.declare(cython.int, 48)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mix(code: cython.ulonglong, values: cython.p_const_int, count: cython.int) -> cython.ulonglong:
    if count <= 2 * _HASHED_END:
        return mix(code, hash_ids(values, count))
    code = mix(code + count, hash_ids(values, _HASHED_END))
    return mix(code, hash_ids(values + count - _HASHED_END, _HASHED_END))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _end_state(lattice: Lattice) -> cython.int:
    """Return the only final state if it has no weight or arcs, else a state past the last."""
    found: cython.int = lattice.num_states
    for state in range(lattice.num_states):
        if lattice.is_final(state):
            final = lattice.finals[state]
            has_arcs: cython.bint = lattice.first_arc[state + 1] > lattice.first_arc[state]
            if found < state or has_arcs or final.graph or final.acoustic or final.ids_count:
                return lattice.num_states
            found = state
    return found


@cython.final
@cython.cclass
class Segmenter:
    """One lattice being cut. Position n is state n of `result`, whose `ids` pool its spans."""

    if TYPE_CHECKING:
        end_state: int
        flaws: int
        positions: vector[Position]
        words: vector[int]
        index: HashIndex
        unvisited: vector[int]
        stuck: vector[int]

    def __init__(self, lattice: Lattice, keep_words: bool = True) -> None:
        self.lattice, self.result = lattice, Lattice()
        self.keep_words = keep_words
        self.index = HashIndex()

    def outcome(self) -> results.AlignedLattice:
        """Return the result, which must be finished and sorted, with the flaws reported."""
        flaws = [flaw for kind, flaw in enumerate(_FLAWS) if self.flaws >> kind & 1]
        return results.AlignedLattice(self.result, flaws)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def report(self, flaw: cython.int) -> cython.int:
        """Note a flaw that still leaves a result."""
        self.flaws |= 1 << flaw
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def ids_of(self, position: Position) -> cython.p_const_int:
        """Point at a position's ids, which stay in place until the next arc is followed."""
        return self.result.ids.data() + position.ids.start

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def first_word(self, position: Position) -> cython.int:
        return self.words[position.words.start] if position.words.count else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def reserve(self) -> cython.int:
        """Make room for what a usual lattice grows to. A long one gains nothing by it."""
        size: cython.size_t = min(6 * self.lattice.arcs.size() + 16, 1 << 16)
        self.positions.reserve(size)
        self.words.reserve(size)
        self.index.reserve(size)
        self.result.finals.reserve(size)
        self.result.arcs.reserve(size)
        self.result.sources.reserve(size)
        self.result.ids.reserve(3 * self.lattice.ids.size() + 16 * size)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def same(self, one: cython.int, other: cython.int) -> cython.bint:
        first, second = self.positions.data() + one, self.positions.data() + other
        ids, words = self.result.ids.data(), self.words.data()
        return (
            first.state == second.state
            and first.changes == second.changes
            and first.ids.count == second.ids.count
            and first.words.count == second.words.count
            and not memcmp(ids + first.ids.start, ids + second.ids.start, 4 * first.ids.count)
            and not memcmp(
                words + first.words.start, words + second.words.start, 4 * first.words.count
            )
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def number_last(self) -> cython.int:
        """Return the state of the position last added. A new one is queued, a known one dropped."""
        last: cython.int = self.result.num_states
        position = self.positions.data() + last
        code = _mix(position.state, self.words.data() + position.words.start, position.words.count)
        code = _mix(code, self.result.ids.data() + position.ids.start, position.ids.count)
        known = self.index.first(code)
        while known >= 0:
            if self.same(known, last):
                self.positions.pop_back()
                return known
            known = self.index.following(known)
        self.index.add(code)
        self.unvisited.push_back(last)
        return self.result.add_state()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def cut(
        self,
        source: cython.int,
        label: cython.int,
        num_ids: cython.int,
        num_words: cython.int,
        changes: cython.int,
    ) -> cython.int:
        """Write a position's first ids as an arc, using up its first words. Returns the target."""
        self.positions.push_back(self.positions[source])
        rest = cython.address(self.positions.back())
        rest.ids.start += num_ids
        rest.ids.count -= num_ids
        rest.words.start += num_words
        rest.words.count -= num_words
        rest.changes, rest.checked = changes, 0
        target = self.number_last()
        arc = self.result.new_arc(source)
        arc.word, arc.target = label, target
        arc.ids_start, arc.ids_count = self.positions[source].ids.start, num_ids
        return target

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def follow(self, source: cython.int, arc: Arc, track_changes: cython.bint) -> cython.int:
        self.positions.push_back(self.positions[source])
        there = cython.address(self.positions.back())
        there.state, there.changes = arc.target, 0
        if track_changes and arc.ids_count:
            there.changes += NEW_PHONE
        if track_changes and arc.word and there.words.count == 0:
            there.changes += NEW_WORD
        more = Span(arc.ids_start, arc.ids_count)
        extend(cython.address(self.result.ids), cython.address(there.ids), more)
        if arc.word and self.keep_words:
            more = Span(self.words.size(), 1)
            self.words.push_back(arc.word)
            extend(cython.address(self.words), cython.address(there.words), more)
        epsilon = self.result.new_arc(source)
        # Adding 0 turns -0 into 0, as Kaldi's arithmetic does.
        epsilon.graph, epsilon.acoustic = arc.graph + 0.0, arc.acoustic + 0.0
        epsilon.target = self.number_last()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def advance(self, source: cython.int, track_changes: cython.bint) -> cython.int:
        """Follow each arc of the input state. A final weight counts as an arc to the end."""
        state: cython.int = self.positions[source].state
        for index in range(self.lattice.first_arc[state], self.lattice.first_arc[state + 1]):
            self.follow(source, self.lattice.arcs[index], track_changes)
        if self.lattice.is_final(state):
            final: Arc = self.lattice.finals[state]
            final.target = self.end_state
            self.follow(source, final, track_changes)
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_overgrown(segmenter: Segmenter) -> cython.bint:
    return (
        segmenter.positions.size() > _SPARE_STATES + 20 * segmenter.lattice.arcs.size()
        or segmenter.result.ids.size() > _SPARE_IDS + 20 * segmenter.lattice.ids.size()
    )


@cython.cclass
class LatticeAligner:
    """Holds only settings, so threads may share one."""

    def __init__(self, model: TransitionModel, reorder: bool) -> None:
        self.model, self.reorder = model, reorder

    def align(self, lattice: Lattice) -> results.AlignedLattice:
        """Cut a lattice into new arcs. A model that does not match is an error, not a flaw."""
        raise NotImplementedError

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def visit(self, segmenter: Segmenter, number: cython.int) -> cython.int:
        """Cut or advance from a position that is not the empty one at the end."""
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def explore(self, segmenter: Segmenter, max_expand: cython.double) -> cython.bint:
        """Visit every position. False if they outgrow the input by more than `max_expand`."""
        if segmenter.lattice.start < 0:
            return True
        growth: cython.float = max_expand * segmenter.lattice.num_states
        segmenter.end_state = _end_state(segmenter.lattice)
        segmenter.reserve()
        segmenter.result.add_ids(segmenter.lattice.ids.data(), segmenter.lattice.ids.size())
        segmenter.words.push_back(0)
        segmenter.positions.emplace_back()
        segmenter.positions[0].state = segmenter.lattice.start
        segmenter.result.start = segmenter.number_last()
        while not segmenter.unvisited.empty():
            if max_expand > 0 and segmenter.result.num_states - 1000 > growth:
                segmenter.report(TOO_LARGE)
                return False
            if max_expand <= 0 and _is_overgrown(segmenter):
                with cython.gil:
                    raise KaldiPyError(
                        "aligning it passes the size limit; prune or determinize it first, check "
                        "that no label marks silence, or set a limit with --max-expand"
                    )
            number: cython.int = segmenter.unvisited.back()
            segmenter.unvisited.pop_back()
            here = segmenter.positions.data() + number
            if here.state == segmenter.end_state and here.ids.count + here.words.count == 0:
                segmenter.result.finals[number] = make_arc(0, -1, 0, 0)
            else:
                self.visit(segmenter, number)
        return True


@cython.ccall
@cython.nogil
@cython.exceptval(-1, check=False)
def check_model(model: TransitionModel, lattice: Lattice) -> cython.int:
    """Refuse a lattice that was not decoded with this model."""
    for arc in lattice.arcs:
        model.check_ids(lattice.ids.data() + arc.ids_start, arc.ids_count)
    for arc in lattice.finals:
        model.check_ids(lattice.ids.data() + arc.ids_start, arc.ids_count)
    return 0


def check_alignable(model: TransitionModel, lattice: Lattice, needs_ids: bool) -> None:
    if needs_ids and lattice.ids.empty():
        for arc in lattice.arcs:
            if arc.word:
                raise KaldiPyError("the lattice has no transition-ids, so its words have no times")
    entered, finished = vector[cython.int](), vector[cython.int]()
    with cython.nogil:
        lattice.check_costs()
        check_model(model, lattice)
        acyclic = depth_first(lattice, cython.address(entered), cython.address(finished))
    if not acyclic:
        raise KaldiPyError("the lattice has a cycle")


@cython.ccall
def tidy(lattice: Lattice) -> Lattice:
    """Turn a segmenter's result into a sorted lattice of just its cuts, in place."""
    with cython.nogil:
        lattice.finish()
    remove_epsilons(lattice)
    with cython.nogil:
        for index in range(lattice.arcs.size()):
            if lattice.arcs[index].word == SILENCE or lattice.arcs[index].word == PARTIAL_WORD:
                lattice.arcs[index].word = 0
        require_sorted(lattice)
    return lattice
