"""The paths of one lattice that cost less than the same words do in another.

Joining each lattice's winners gives a union with one path per word sequence. It stays small
where determinizing does not, because a state need not remember the loser's transition-ids, nor
the gap in cost once the outcome is certain.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.combine.cheaper_paths import Meeting, Step
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import connect
from cython.cimports.libc.math import INFINITY, rint
from cython.cimports.libcpp.map import map as ordered_map
from cython.cimports.libcpp.pair import pair
from cython.cimports.libcpp.vector import vector

from kaldi_py.lattice.determinize.minimize import merge_states


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ticks(arc: Arc) -> cython.double:
    """Whole numbers add up exactly, so both lattices' contests agree on who wins."""
    return rint(1024 * (cython.cast(cython.double, arc.graph) + arc.acoustic))


@cython.final
@cython.cclass
class _Contest:
    """A state of the result is a meeting and a gap: our cost so far less the rival's."""

    own: Lattice
    rival: Lattice
    result: Lattice
    meetings: vector[Meeting]
    meeting_numbers: ordered_map[pair[cython.int, cython.int], cython.int]
    steps: vector[Step]
    states: vector[pair[cython.int, cython.double]]
    state_numbers: ordered_map[pair[cython.int, cython.double], cython.int]

    def __init__(self, own: Lattice, rival: Lattice) -> None:
        self.own, self.rival, self.result = own, rival, Lattice()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def meet(self, own: cython.int, rival: cython.int) -> cython.int:
        # Negated, so that the map lists later states first.
        key = pair[cython.int, cython.int](-own, rival)
        if not self.meeting_numbers.count(key):
            self.meeting_numbers[key] = self.meetings.size()
            self.meetings.push_back(Meeting(own, rival, 0, INFINITY, -INFINITY))
        return self.meeting_numbers[key]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_steps(self, number: cython.int) -> cython.int:
        here: Meeting = self.meetings[number]
        self.meetings[number].first_step = self.steps.size()
        other: cython.int = 0
        end: cython.int = 0
        if here.rival >= 0:
            other, end = self.rival.first_arc[here.rival], self.rival.first_arc[here.rival + 1]
        for index in range(self.own.first_arc[here.own], self.own.first_arc[here.own + 1]):
            arc: Arc = self.own.arcs[index]
            while other < end and self.rival.arcs[other].word < arc.word:
                other += 1
            if other < end and self.rival.arcs[other].word == arc.word:
                match: Arc = self.rival.arcs[other]
                step = Step(self.meet(arc.target, match.target), _ticks(arc) - _ticks(match))
            else:
                step = Step(self.meet(arc.target, -1), 0)
            self.steps.push_back(step)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def final_growth(self, here: Meeting) -> cython.double:
        """Minus infinity if the rival cannot end here."""
        if here.rival < 0:
            return -INFINITY
        return _ticks(self.own.finals[here.own]) - _ticks(self.rival.finals[here.rival])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def bound_growth(self, here: cython.pointer[Meeting]) -> cython.int:
        if self.own.is_final(here.own) and self.final_growth(here[0]) > -INFINITY:
            here.least = here.most = self.final_growth(here[0])
        for index in range(self.own.first_arc[here.own + 1] - self.own.first_arc[here.own]):
            step: Step = self.steps[here.first_step + index]
            here.least = min(here.least, step.growth + self.meetings[step.meeting].least)
            here.most = max(here.most, step.growth + self.meetings[step.meeting].most)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def state_of(self, number: cython.int, gap: cython.double) -> cython.int:
        here: Meeting = self.meetings[number]
        if here.most == -INFINITY or gap + here.most < 0:
            gap = -INFINITY
        elif gap + here.least > 0:
            gap = INFINITY
        # Once we are sure to win, the rival's state no longer matters.
        key = pair[cython.int, cython.double](here.own if gap == -INFINITY else number, gap)
        if not self.state_numbers.count(key):
            self.state_numbers[key] = self.result.add_state()
            self.states.push_back(pair[cython.int, cython.double](number, gap))
        return self.state_numbers[key]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def expand(self, source: cython.int) -> cython.int:
        here: Meeting = self.meetings[self.states[source].first]
        gap: cython.double = self.states[source].second
        growth = self.final_growth(here)
        if self.own.is_final(here.own) and (growth == -INFINITY or gap + growth < 0):
            self.result.finals[source] = self.own.finals[here.own]
        first: cython.int = self.own.first_arc[here.own]
        for index in range(first, self.own.first_arc[here.own + 1]):
            arc: Arc = self.own.arcs[index]
            step: Step = self.steps[here.first_step + index - first]
            arc.target = self.state_of(step.meeting, gap + step.growth)
            self.result.add_arc(source, arc)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def run(self, wins_ties: cython.bint, max_arcs: cython.size_t) -> cython.bint:
        self.meet(self.own.start, self.rival.start)
        done: cython.size_t = 0
        while done < self.meetings.size():
            self.add_steps(done)
            done += 1
            if self.steps.size() > max_arcs:
                return False
        for entry in self.meeting_numbers:
            self.bound_growth(self.meetings.data() + entry.second)
        self.result.start = done = self.state_of(0, 0.5 - wins_ties)
        while done < self.states.size():
            self.expand(done)
            done += 1
            if self.result.arcs.size() > max_arcs:
                return False
        self.result.ids = self.own.ids
        self.result.finish()
        connect(self.result)
        return True


def winners(
    own: Lattice, rival: Lattice, wins_ties: cython.bint, max_arcs: cython.size_t
) -> Lattice | None:
    """None if finding them takes over `max_arcs` arcs.

    Both lattices must be sorted results of `determinize`, or of this function for `own`.
    """
    if own.start < 0:
        return own
    contest: _Contest = _Contest(own, rival)
    with cython.nogil:
        fits = contest.run(wins_ties, max_arcs)
    if not fits:
        return None
    # Gaps that differ, but decide no ending differently, need only one state.
    merge_states(contest.result, 0)
    return contest.result
