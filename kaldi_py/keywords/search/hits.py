"""Sums the posteriors of a lattice's keyword occurrences into hits.

Occurrences with the same frames are summed first. Then, likeliest first, each joins the hit that
it overlaps most, or starts a hit with its own times if it overlaps none.
"""

from __future__ import annotations

from array import array

import cython
from cython.cimports.kaldi_py.keywords.matching import LatticeMatches
from cython.cimports.kaldi_py.keywords.search.hits import Occurrence, OpenMatch
from cython.cimports.kaldi_py.lattice.costs import (
    add_costs,
    arc_cost,
    backward_costs,
    forward_costs,
)
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.times import state_times
from cython.cimports.kaldi_py.native.hash_tables import IntMap
from cython.cimports.kaldi_py.native.interner import Interner, pack
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.libc.math import INFINITY, exp
from cython.cimports.libc.string import memcpy
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container

    # A hit's keyword, first frame, end frame and posterior.
    Span = tuple[int, int, int, float]

CONTEXT_WORDS = cython.declare(cython.int, 4)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _by_keyword(one: Occurrence, other: Occurrence) -> cython.bint:
    return one.keyword < other.keyword if one.keyword != other.keyword else one.start < other.start


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _by_time(one: Occurrence, other: Occurrence) -> cython.bint:
    if one.start != other.start:
        return one.start < other.start
    return one.end < other.end if one.end != other.end else one.keyword < other.keyword


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _by_cost(one: Occurrence, other: Occurrence) -> cython.bint:
    return one.cost < other.cost if one.cost != other.cost else _by_time(one, other)


@cython.final
@cython.cclass
class Hits:
    """One lattice's hits in order of time. A cost is minus the log of a posterior."""

    hits: vector[Occurrence]
    words: vector[cython.int]

    def __reduce__(self) -> tuple:
        hits = cython.cast(cython.p_char, self.hits.data())
        words = cython.cast(cython.p_char, self.words.data())
        size, length = self.hits.size() * cython.sizeof(Occurrence), 4 * self.words.size()
        return Hits, (), (hits[:size] if size else b"", words[:length] if length else b"")

    def __setstate__(self, state: tuple) -> None:
        hits: bytes = state[0]
        words: bytes = state[1]
        self.hits.resize(len(hits) // cython.sizeof(Occurrence))
        self.words.resize(len(words) // 4)
        memcpy(self.hits.data(), cython.cast(cython.p_char, hits), len(hits))
        memcpy(self.words.data(), cython.cast(cython.p_char, words), len(words))

    def between(self, first: cython.double, end: cython.double) -> Hits:
        """The hits whose middle lies from one frame up to another."""
        kept: Hits = Hits()
        kept.words = self.words
        for hit in self.hits:
            if first <= (hit.start + hit.end) / 2.0 < end:
                kept.hits.push_back(hit)
        return kept

    def columns(self, min_posterior: cython.double) -> tuple[array, array]:
        """The keywords and the posteriors of the hits that are at least this likely."""
        keywords, posteriors = array("i"), array("d")
        for hit in self.hits:
            if exp(-hit.cost) >= min_posterior:
                keywords.append(hit.keyword)
                posteriors.append(exp(-hit.cost))
        return keywords, posteriors

    def spans(self, keywords: Container[int]) -> list[Span]:
        """The hits of some keywords."""
        return [
            (hit.keyword, hit.start, hit.end, exp(-hit.cost))
            for hit in self.hits
            if hit.keyword in keywords
        ]

    def in_context(self, spell: Callable[[int], str]) -> list[tuple]:
        """Each hit that has a context, as its span and the words before it, in it and after it."""
        found = []
        for hit in self.hits:
            if hit.context >= 0:
                counts = self.words.data() + hit.context
                first, end = counts[0], counts[0] + counts[1]
                words = tuple([spell(counts[3 + place]) for place in range(end + counts[2])])
                span = hit.keyword, hit.start, hit.end, exp(-hit.cost)
                found.append((span, words[:first], words[first:end], words[end:]))
        return found

    def write_kaldi(self, sink: Sink, key: bytes, ids: list, min_posterior: cython.double) -> int:
        """Write the lines of `kws-search`, given each keyword's id, and return how many."""
        count: cython.int = 0
        for hit in self.hits:
            if exp(-hit.cost) >= min_posterior:
                sink.write(ids[hit.keyword])
                sink.put_char(ord(" "))
                sink.write(key)
                sink.put_char(ord(" "))
                sink.put_int(hit.start)
                sink.put_char(ord(" "))
                sink.put_int(hit.end)
                sink.put_char(ord(" "))
                sink.put_float(hit.cost, 7)
                sink.put_char(ord("\n"))
                count += 1
        return count


@cython.final
@cython.cclass
class _Summation:
    matches: LatticeMatches
    lattice: Lattice
    result: Hits
    times: vector[cython.int]
    forward: vector[cython.double]
    backward: vector[cython.double]
    first_open: vector[cython.int]
    open_matches: vector[OpenMatch]
    open_numbers: IntMap
    occurrences: vector[Occurrence]
    occurrence_numbers: Interner
    # By state: the last word arc of its best path from the start, that arc's source, and the
    # first word arc of its best path to the end. An arc is -1 where there is no such word.
    word_before: vector[cython.int]
    state_before: vector[cython.int]
    word_after: vector[cython.int]

    def __init__(self, matches: LatticeMatches) -> None:
        self.matches, self.lattice, self.result = matches, matches.lattice, Hits()
        self.open_numbers, self.occurrence_numbers = IntMap(), Interner()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def follow(self, last: cython.int, earlier: cython.int, match: OpenMatch) -> cython.int:
        """Take the link `last` from the open match `earlier`, or from none."""
        link = self.matches.links[last]
        arc = self.lattice.arcs[link.arc]
        cost: cython.double = match.cost + arc_cost(arc)
        if not cost + self.backward[arc.target] < INFINITY:
            return 0
        if link.after < 0:
            end = max(self.times[arc.target], match.start + 1)
            cost += self.backward[arc.target] - self.backward[self.lattice.start]
            return self.complete(
                Occurrence(link.phrase, match.start, end, -1, earlier, last, cost, cost)
            )
        number = self.open_numbers.at(pack(link.after, match.start), self.open_matches.size())[0]
        if number == cython.cast(cython.int, self.open_matches.size()):
            following = self.first_open[link.after]
            self.open_matches.push_back(
                OpenMatch(match.start, following, earlier, last, cost, cost)
            )
            self.first_open[link.after] = number
            return 0
        held: cython.pointer[OpenMatch] = self.open_matches.data() + number
        held.cost = add_costs(held.cost, cost)
        if cost < held.best_cost:
            held.earlier, held.last, held.best_cost = earlier, last, cost
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def complete(self, found: Occurrence) -> cython.int:
        key = cython.declare(cython.longlong[2])
        key[0], key[1] = pack(found.keyword, found.start), found.end
        number = self.occurrence_numbers.add(key, 2)
        if number == cython.cast(cython.int, self.occurrences.size()):
            self.occurrences.push_back(found)
            return 0
        held: cython.pointer[Occurrence] = self.occurrences.data() + number
        held.cost = add_costs(held.cost, found.cost)
        if found.cost < held.best_cost:
            held.earlier, held.last, held.best_cost = found.earlier, found.last, found.cost
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def sum_occurrences(self) -> cython.int:
        state_times(self.lattice, cython.address(self.times), False)
        forward_costs(self.lattice, cython.address(self.forward), True)
        backward_costs(self.lattice, cython.address(self.backward), True)
        self.first_open.assign(self.matches.partials.size(), -1)
        for last in range(self.matches.links.size()):
            link = self.matches.links[last]
            if link.before < 0:
                cost = self.forward[link.state]
                self.follow(last, -1, OpenMatch(self.times[link.state], -1, -1, -1, cost, cost))
                continue
            earlier = self.first_open[link.before]
            while earlier >= 0:
                self.follow(last, earlier, self.open_matches[earlier])
                earlier = self.open_matches[earlier].next
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def merge_run(self, first: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        """Make hits of a run of one keyword's occurrences that no others overlap."""
        sort(self.occurrences.data() + first, self.occurrences.data() + end, _by_cost)
        first_hit: cython.Py_ssize_t = self.result.hits.size()
        for index in range(first, end):
            found = self.occurrences[index]
            chosen: cython.pointer[Occurrence] = cython.NULL
            most: cython.int = 0
            for place in range(first_hit, self.result.hits.size()):
                hit = self.result.hits.data() + place
                overlap = min(hit.end, found.end) - max(hit.start, found.start)
                if overlap > most:
                    chosen, most = hit, overlap
            # A path may hold a hit twice, but a posterior stops at 1.
            if chosen:
                chosen.cost = max(0.0, add_costs(chosen.cost, found.cost))
            else:
                found.cost = max(0.0, found.cost)
                self.result.hits.push_back(found)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def merge_overlaps(self) -> cython.int:
        sort(self.occurrences.begin(), self.occurrences.end(), _by_keyword)
        count: cython.Py_ssize_t = self.occurrences.size()
        end: cython.Py_ssize_t = 0
        while end < count:
            first = end
            run = self.occurrences[first]
            while end < count and self.occurrences[end].keyword == run.keyword:
                if self.occurrences[end].start >= run.end:
                    break
                run.end = max(run.end, self.occurrences[end].end)
                end += 1
            self.merge_run(first, end)
        sort(self.result.hits.begin(), self.result.hits.end(), _by_time)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def find_neighbours(self) -> cython.int:
        forward_costs(self.lattice, cython.address(self.forward), False)
        backward_costs(self.lattice, cython.address(self.backward), False)
        self.word_before.assign(self.lattice.num_states, -1)
        self.state_before.assign(self.lattice.num_states, -1)
        self.word_after.assign(self.lattice.num_states, -1)
        for state in range(self.lattice.num_states):
            for index in range(self.lattice.first_arc[state], self.lattice.first_arc[state + 1]):
                arc = self.lattice.arcs[index]
                if self.forward[state] + arc_cost(arc) == self.forward[arc.target]:
                    self.word_before[arc.target] = index if arc.word else self.word_before[state]
                    self.state_before[arc.target] = state if arc.word else self.state_before[state]
        for state in range(self.lattice.num_states - 1, -1, -1):
            for index in range(self.lattice.first_arc[state], self.lattice.first_arc[state + 1]):
                arc = self.lattice.arcs[index]
                if arc_cost(arc) + self.backward[arc.target] == self.backward[state]:
                    self.word_after[state] = index if arc.word else self.word_after[arc.target]
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_context(self, hit: cython.pointer[Occurrence]) -> cython.int:
        """Note the words of the hit's likeliest occurrence, and of the best path through that."""
        backwards = vector[cython.int]()
        link = self.matches.links[hit.last]
        following = self.word_after[self.lattice.arcs[link.arc].target]
        earlier = hit.earlier
        while True:
            if word := self.lattice.arcs[link.arc].word:
                backwards.push_back(word)
            if earlier < 0:
                break
            link = self.matches.links[self.open_matches[earlier].last]
            earlier = self.open_matches[earlier].earlier
        matched: cython.int = backwards.size()
        state = link.state
        for _ in range(CONTEXT_WORDS):
            if self.word_before[state] >= 0:
                backwards.push_back(self.lattice.arcs[self.word_before[state]].word)
                state = self.state_before[state]
        words: cython.pointer[vector[cython.int]] = cython.address(self.result.words)
        hit.context = words.size()
        words.push_back(backwards.size() - matched)
        words.push_back(matched)
        words.push_back(0)
        for place in range(backwards.size(), 0, -1):
            words.push_back(backwards[place - 1])
        while following >= 0 and words[0][hit.context + 2] < CONTEXT_WORDS:
            words.push_back(self.lattice.arcs[following].word)
            words[0][hit.context + 2] += 1
            following = self.word_after[self.lattice.arcs[following].target]
        return 0


def find_hits(matches: LatticeMatches, context_from: cython.double = INFINITY) -> Hits:
    """All hits in a weighted lattice. Those with a posterior of `context_from` get a context.

    Times are those of the arcs, so they are the words' own only in a word-aligned lattice.
    """
    summation: _Summation = _Summation(matches)
    if matches.links.empty() or matches.lattice.start < 0:
        return summation.result
    with cython.nogil:
        summation.sum_occurrences()
        summation.merge_overlaps()
        if context_from <= 1:
            summation.find_neighbours()
            for index in range(summation.result.hits.size()):
                if exp(-summation.result.hits[index].cost) >= context_from:
                    summation.add_context(summation.result.hits.data() + index)
    return summation.result
