"""Confusion networks ("sausages"): a row of slots, each with the words that compete for it."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.posterior.confusion import Rival, TimedWord
from cython.cimports.kaldi_py.table.int_vector import IntVector
from cython.cimports.kaldi_py.table.posterior import Posterior
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _precedes(one: Rival, other: Rival) -> cython.bint:
    """By slot, then the likelier first, then as in Kaldi the larger word id."""
    if one.slot != other.slot:
        return one.slot < other.slot
    if one.posterior != other.posterior:
        return one.posterior > other.posterior
    return one.word > other.word


@cython.cfunc
@cython.exceptval(check=False)
def _share_overlap(
    first: cython.pointer[TimedWord], second: cython.pointer[TimedWord], earliest: cython.float
) -> cython.void:
    """Divide the two words' joint span in proportion to their lengths."""
    begin: cython.float = max(earliest, min(first.begin, second.begin))
    end: cython.float = max(first.end, second.end)
    length: cython.float = first.end - first.begin
    middle: cython.float = begin
    if length > 0:
        middle += (end - begin) * length / (length + (second.end - second.begin))
    first.begin, first.end, second.begin, second.end = begin, middle, middle, end


@cython.final
@cython.cclass
class ConfusionNetwork:
    """Odd slots are those of the hypothesis's words, and even ones lie around them.

    Word 0 stands for no word. `risk` is the expected number of errors in `words()`. Times are in
    frames, and are those of the words only if the lattice was word-aligned.
    """

    if TYPE_CHECKING:
        risk: float
        has_path: bool
        consistent_times: bool
        chosen: Any
        rivals: Any
        first_rival: Any
        buckets: Any

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def start_round(
        self, words: cython.pointer[vector[cython.int]], num_arcs: cython.Py_ssize_t
    ) -> cython.int:
        """Lay out empty slots for a hypothesis."""
        self.chosen.assign(1, 0)
        for word in words[0]:
            if word:
                self.chosen.push_back(word)
                self.chosen.push_back(0)
        self.rivals.clear()
        self.first_rival.clear()
        size: cython.size_t = 64
        while size < num_arcs + self.chosen.size():
            size *= 2
        self.buckets.assign(size, -1)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def credit(
        self,
        slot: cython.int,
        word: cython.int,
        mass: cython.double,
        begin: cython.int,
        end: cython.int,
    ) -> cython.int:
        """Add probability to a word in a slot, found through a hash table of both."""
        code: cython.size_t = cython.cast(cython.size_t, word) * 40503 + slot
        bucket = self.buckets.data() + (code & (self.buckets.size() - 1))
        index: cython.int = bucket[0]
        while index >= 0 and (self.rivals[index].word != word or self.rivals[index].slot != slot):
            index = self.rivals[index].next_in_bucket
        if index < 0:
            index = self.rivals.size()
            self.rivals.push_back(Rival(slot, word, bucket[0], 0, 0, 0, 0))
            bucket[0] = index
        rival = self.rivals.data() + index
        rival.mass += mass
        rival.begin_mass += begin * mass
        rival.end_mass += end * mass
        rival.posterior = rival.mass
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def choose(self) -> cython.bint:
        """Give each slot to its likeliest word. True if that lowered the risk."""
        best, held = vector[Rival](), vector[cython.float]()
        best.resize(self.chosen.size())
        held.resize(self.chosen.size())
        for rival in self.rivals:
            if rival.word == self.chosen[rival.slot]:
                held[rival.slot] = rival.posterior
            if not best[rival.slot].mass or _precedes(rival, best[rival.slot]):
                best[rival.slot] = rival
        improved: cython.bint = False
        for slot in range(self.chosen.size()):
            self.chosen[slot] = best[slot].word
            improved |= best[slot].posterior > held[slot]
        return improved

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def chosen_words(self, words: cython.pointer[vector[cython.int]]) -> cython.int:
        words.clear()
        for word in self.chosen:
            if word:
                words.push_back(word)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def rank(self) -> cython.int:
        """Group the rivals by slot, once all are credited."""
        if self.first_rival.empty():
            sort(self.rivals.begin(), self.rivals.end(), _precedes)
            self.first_rival.resize(self.chosen.size() + 1)
            for index in range(self.rivals.size()):
                self.first_rival[self.rivals[index].slot + 1] = index + 1
        return 0

    def words(self) -> IntVector:
        words: IntVector = IntVector.__new__(IntVector)
        self.chosen_words(cython.address(words.values))
        return words

    def posteriors(self) -> Posterior:
        """Each slot's words with their posteriors, likeliest first; see `Posterior.tolist`."""
        self.rank()
        slots: Posterior = Posterior.__new__(Posterior)
        slots.ends.assign(self.first_rival.begin() + 1, self.first_rival.end())
        for rival in self.rivals:
            slots.ids.push_back(rival.word)
            slots.weights.push_back(rival.posterior)
        return slots

    def readings(self, slot: cython.int, least: cython.float = 0) -> list[tuple[int, float]]:
        """One slot's words with their posteriors, likeliest first, down to `least`."""
        self.rank()
        indexes = range(self.first_rival.at(slot), self.first_rival.at(slot + 1))
        return [
            (self.rivals[index].word, self.rivals[index].posterior)
            for index in indexes
            if self.rivals[index].posterior >= least
        ]

    def check_times(self) -> None:
        if not self.consistent_times:
            raise KaldiPyError(
                "the lattice has no consistent times: paths of unequal length reach the same state"
            )

    def slot_times(self) -> list[tuple[float, float]]:
        """Each slot's mean begin and end. Neighbours that overlap meet halfway."""
        self.rank()
        bounds = vector[cython.float]()
        for slot in range(self.chosen.size()):
            begin: cython.double = 0
            end: cython.double = 0
            for index in range(self.first_rival[slot], self.first_rival[slot + 1]):
                begin += self.rivals[index].begin_mass
                end += self.rivals[index].end_mass
            bounds.push_back(begin)
            bounds.push_back(end)
            if slot and bounds[2 * slot - 1] > bounds[2 * slot]:
                middle: cython.float = 0.5 * (bounds[2 * slot - 1] + bounds[2 * slot])
                bounds[2 * slot - 1] = bounds[2 * slot] = middle
        return [(bounds[2 * slot], bounds[2 * slot + 1]) for slot in range(self.chosen.size())]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _timed_word(self, slot: cython.int) -> TimedWord:
        """A chosen word that no path puts in its slot takes the likeliest word's times."""
        word = self.chosen[slot]
        rival: Rival = self.rivals[self.first_rival[slot]]
        confidence: cython.float = 0
        for index in range(self.first_rival[slot], self.first_rival[slot + 1]):
            if self.rivals[index].word == word:
                rival = self.rivals[index]
                confidence = rival.posterior
        weight: cython.double = rival.posterior if rival.posterior > 0 else rival.mass
        return TimedWord(word, slot, rival.begin_mass / weight, rival.end_mass / weight, confidence)

    def timed_words(
        self, with_silence: cython.bint = False
    ) -> list[tuple[int, float, float, float, int]]:
        """Word, begin, end, confidence and slot of each chosen word, and of word 0 if asked."""
        self.rank()
        timed = vector[TimedWord]()
        for slot in range(self.chosen.size()):
            if self.chosen[slot] or with_silence:
                timed.push_back(self._timed_word(slot))
                last: cython.Py_ssize_t = timed.size() - 1
                if last > 0 and timed[last - 1].end > timed[last].begin:
                    earliest: cython.float = timed[last - 2].end if last > 1 else 0
                    _share_overlap(timed.data() + last - 1, timed.data() + last, earliest)
        return [(it.word, it.begin, it.end, it.confidence, it.slot) for it in timed]
