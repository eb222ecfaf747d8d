"""Determinization: one path for each word sequence, the cheapest, with its transition-ids.

The subset construction of Povey et al., "Generating exact lattices in the WFST framework" (ICASSP
2012), run on whole words instead of frames. Costs and ids land on the arcs where Kaldi puts them.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.costs import backward_costs
from cython.cimports.kaldi_py.lattice.determinize.determinize import Move, PendingArc
from cython.cimports.kaldi_py.lattice.determinize.subsets import Member, Subsets
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc
from cython.cimports.kaldi_py.lattice.order import connect, require_sorted
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.algorithm import pop_heap, push_heap, sort
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False

DELTA = 1.0 / 1024
# Keeps every index within 32 bits.
MEMORY_CEILING = 2**31 - 1


@cython.final
@cython.cclass
class Determinizer:
    """Keeps its working memory between calls. One thread may use it at a time."""

    if TYPE_CHECKING:
        forward: vector[float]
        backward: vector[float]
        has_words: vector[int]
        has_epsilons: vector[int]
        best: vector[Member]
        frontier: vector[int]
        moves: vector[Move]
        tasks: vector[PendingArc]

    def __init__(
        self,
        max_mem: int = 0,
        max_states: int = 0,
        max_arcs: int = 0,
        delta: float = DELTA,
    ) -> None:
        """Set the limits, which are off unless positive. Costs within `delta` count as equal.

        `max_mem` is in bytes. The result may have twice the input's transition-ids for free, so
        that a lattice is never cut down only for being long.
        """
        if not 0 <= delta < INFINITY:
            raise KaldiPyError(f"delta must be finite and not negative, but is {delta:g}")
        self.max_mem, self.max_states, self.max_arcs = (
            limit if 0 < limit < MEMORY_CEILING else MEMORY_CEILING
            for limit in (max_mem, max_states, max_arcs)
        )
        self.delta = delta
        self.subsets = Subsets()

    def __call__(self, lattice: Lattice, beam: cython.double = INFINITY) -> tuple[Lattice, bool]:
        """Return the result of `run`, and whether it is complete."""
        result: Lattice = Lattice.__new__(Lattice)
        with cython.nogil:
            complete = self.run(lattice, beam, result)
        return result, complete

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def run(self, lattice: Lattice, beam: cython.double, result: Lattice) -> cython.bint:
        """Put every word sequence within `beam` of the best in `result`. Some others get in too.

        False if a limit ended the search, leaving only those within `reached_beam`; with an
        infinite beam that is none. The input is sorted if need be, the result is not.
        """
        result.clear()
        self._prepare(lattice)
        self.reached_beam = beam
        if lattice.start < 0 or self.backward[lattice.start] == INFINITY:
            return True
        self.cutoff = self.backward[lattice.start] + beam
        self._offer(Member(lattice.start, 0, 0, -1, 0))
        self._draft_closure(lattice)
        self.subsets.add_draft()
        result.start = result.add_state()
        self.forward.assign(1, 0)
        if beam == INFINITY:
            if self._search_all(lattice, result):
                result.finish()
                return True
            self.reached_beam = 0
            result.clear()
            return False
        complete = self._search_best_first(lattice, result)
        result.finish()
        connect(result)
        return complete

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _prepare(self, lattice: Lattice) -> cython.int:
        lattice.check_costs()
        require_sorted(lattice)
        backward_costs(lattice, cython.address(self.backward), False)
        self.has_words.assign(lattice.num_states, False)
        self.has_epsilons.assign(lattice.num_states, False)
        for state in range(lattice.num_states):
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                arc = lattice.arcs.data() + index
                if arc.word == 0:
                    self.has_epsilons[state] = True
                elif _cost_to_end(arc, self.backward.data()) < INFINITY:
                    self.has_words[state] = True
        self.best.assign(lattice.num_states, Member(-1, 0, 0, -1, 0))
        self.free_ids = 2 * lattice.ids.size()
        self.frontier.clear()
        self.moves.clear()
        self.tasks.clear()
        return self.subsets.clear(lattice.ids.data(), self.delta)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _search_all(self, lattice: Lattice, result: Lattice) -> cython.bint:
        waiting = vector[cython.int]()
        waiting.push_back(result.start)
        while not waiting.empty():
            self._expand(lattice, waiting.back(), result)
            waiting.pop_back()
            for task in self.tasks:
                if self._is_full(result):
                    return False
                if self._follow(lattice, task, result):
                    waiting.push_back(result.num_states - 1)
            self.tasks.clear()
            self.moves.clear()
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _search_best_first(self, lattice: Lattice, result: Lattice) -> cython.bint:
        """Reach each state by its best path first, so that stopping early narrows the beam."""
        self._expand(lattice, result.start, result)
        in_heap: cython.size_t = 0
        while not self.tasks.empty():
            while in_heap < self.tasks.size():
                in_heap += 1
                push_heap(self.tasks.begin(), self.tasks.begin() + in_heap, _comes_later)
            task: PendingArc = self.tasks.front()
            if self._is_full(result):
                self.reached_beam = max(task.cost - self.backward[lattice.start], 0)
                return False
            pop_heap(self.tasks.begin(), self.tasks.end(), _comes_later)
            self.tasks.pop_back()
            in_heap -= 1
            if self._follow(lattice, task, result):
                self._expand(lattice, result.num_states - 1, result)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _is_full(self, result: Lattice) -> cython.bint:
        used = (
            self.subsets.size_in_bytes()
            + self.moves.size() * cython.sizeof(Move)
            + (result.arcs.size() + result.finals.size()) * cython.sizeof(Arc)
            + (max(result.ids.size(), self.free_ids) - self.free_ids) * cython.sizeof(cython.int)
        )
        return (
            used > self.max_mem
            or result.finals.size() > self.max_states
            or result.arcs.size() >= self.max_arcs
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _expand(self, lattice: Lattice, source: cython.int, result: Lattice) -> cython.int:
        """Add a task for each word that leaves an output state within the beam."""
        self._set_final(lattice, source, result)
        members, backward = self.subsets.members.data(), self.backward.data()
        first: cython.int = self.moves.size()
        for member in range(
            self.subsets.first_member[source], self.subsets.first_member[source + 1]
        ):
            state: cython.int = members[member].state
            if state >= 0:
                for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                    arc = lattice.arcs.data() + index
                    if arc.word and _cost_to_end(arc, backward) < INFINITY:
                        self.moves.push_back(Move(arc.word, member, index))
        sort(self.moves.begin() + first, self.moves.end(), _has_lower_word)
        end: cython.int = self.moves.size()
        task: PendingArc = PendingArc(INFINITY, source, first, first)
        for place in range(first, end):
            move: Move = self.moves[place]
            self.moves[task.end_move] = move
            task.end_move += 1
            owed = cython.cast(cython.double, members[move.member].graph)
            owed += members[move.member].acoustic + self.forward[source]
            task.cost = min(
                task.cost, owed + _cost_to_end(lattice.arcs.data() + move.arc, backward)
            )
            if place + 1 == end or self.moves[place + 1].word != move.word:
                if task.cost <= self.cutoff:
                    self.tasks.push_back(task)
                    task.first_move = task.end_move
                task.cost, task.end_move = INFINITY, task.first_move
        self.moves.resize(task.first_move)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _set_final(self, lattice: Lattice, source: cython.int, result: Lattice) -> cython.int:
        best: Member = Member(-1, INFINITY, INFINITY, -1, 0)
        for index in range(
            self.subsets.first_member[source], self.subsets.first_member[source + 1]
        ):
            member: Member = self.subsets.members[index]
            if member.state >= 0:
                final = lattice.finals.data() + member.state
                if final.ids_count or not _is_finite(final):
                    continue
                self.subsets.advance(cython.address(member), final)
            if self.subsets.beats(cython.address(member), cython.address(best)):
                best = member
        cost = self.forward[source] + best.graph + best.acoustic
        if cost < INFINITY and cost <= self.cutoff:
            weight: Arc = make_arc(0, -1, best.graph, best.acoustic)
            weight.ids_start, weight.ids_count = result.add_ids(cython.NULL, 0), best.length
            self.subsets.spell(cython.address(best), cython.address(result.ids))
            result.finals[source] = weight
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _follow(self, lattice: Lattice, task: PendingArc, result: Lattice) -> cython.bint:
        """Add the task's arc to the result. True if it leads to a new state."""
        for place in range(task.first_move, task.end_move):
            move: Move = self.moves[place]
            member: Member = self.subsets.members[move.member]
            self.subsets.advance(cython.address(member), lattice.arcs.data() + move.arc)
            self._offer(member)
        self._draft_closure(lattice)
        arc: Arc = make_arc(self.moves[task.first_move].word, -1, 0, 0)
        self.subsets.factor_draft(result, cython.address(arc))
        arc.target = self.subsets.add_draft()
        result.add_arc(task.source, arc)
        if arc.target < result.num_states:
            return False
        result.add_state()
        self.forward.push_back(self.forward[task.source] + arc.graph + arc.acoustic)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _offer(self, member: Member) -> cython.int:
        """Keep the best way into each input state. States are negated, so the lowest is on top."""
        held = self.best.data() + member.state
        if held.state < 0:
            held[0] = member
            self.frontier.push_back(-member.state)
            push_heap(self.frontier.begin(), self.frontier.end())
        elif self.subsets.beats(cython.address(member), held):
            held[0] = member
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _draft_closure(self, lattice: Lattice) -> cython.int:
        """Follow epsilons from the states offered, and draft those where a word or the end is next.

        A final weight that takes time is followed too, to a member with the state `~state`.
        """
        while not self.frontier.empty():
            state: cython.int = -self.frontier.front()
            pop_heap(self.frontier.begin(), self.frontier.end())
            self.frontier.pop_back()
            member: Member = self.best[state]
            self.best[state].state = -1
            final = lattice.finals.data() + state
            if self.has_words[state] or (_is_finite(final) and not final.ids_count):
                self.subsets.members.push_back(member)
            if self.has_epsilons[state]:
                for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                    arc = lattice.arcs.data() + index
                    if arc.word == 0 and _is_finite(arc):
                        _follow_epsilon(self, cython.address(member), arc)
            if final.ids_count and _is_finite(final):
                self.subsets.advance(cython.address(member), final)
                member.state = ~state
                self.subsets.members.push_back(member)
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _follow_epsilon(
    search: Determinizer, member: cython.pointer[Member], arc: cython.pointer[Arc]
) -> cython.int:
    """Offer the way along an arc. Most ways lose or win outright, and need not be compared."""
    held = search.best.data() + arc.target
    if held.state < 0:
        search.frontier.push_back(-arc.target)
        push_heap(search.frontier.begin(), search.frontier.end())
    else:
        total: cython.float = (member.graph + arc.graph) + (member.acoustic + arc.acoustic)
        if held.graph + held.acoustic < total:
            return 0
        if not total < held.graph + held.acoustic:
            moved: Member = member[0]
            search.subsets.advance(cython.address(moved), arc)
            return search._offer(moved)
    held[0] = member[0]
    return search.subsets.advance(held, arc)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_finite(arc: cython.pointer[Arc]) -> cython.bint:
    return arc.graph < INFINITY and arc.acoustic < INFINITY


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _cost_to_end(arc: cython.pointer[Arc], backward: cython.p_double) -> cython.double:
    return backward[arc.target] + arc.graph + arc.acoustic


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _has_lower_word(one: Move, other: Move) -> cython.bint:
    return one.word < other.word


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _comes_later(one: PendingArc, other: PendingArc) -> cython.bint:
    """Order tasks by cost. The newest of equals is first, so that paths get finished."""
    return one.cost > other.cost or (one.cost == other.cost and one.source < other.source)


@cython.ccall
def determinize(lattice: Lattice) -> Lattice:
    """Return a new lattice with all the word sequences, empty if no path is complete."""
    result, complete = Determinizer()(lattice)
    if not complete:
        raise KaldiPyError("determinizing the lattice takes over 2 GB, the limit; prune it first")
    return result
