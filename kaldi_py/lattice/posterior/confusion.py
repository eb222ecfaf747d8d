"""Confusion networks ("sausages"): a row of slots, each with the words that compete for it."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.posterior.confusion import Credit, SlotWord, TimedWord
from cython.cimports.kaldi_py.table.int_vector import IntVector
from cython.cimports.kaldi_py.table.posterior import Posterior
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False

# Beyond this many, as in a long recording, credits are added up as they come.
MAX_CREDITS = cython.declare(cython.Py_ssize_t, 100_000)
# A chosen word that leads all others together by this much keeps its slot however sums round.
SAFE_LEAD = cython.declare(cython.double, 0.001)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _precedes(one: SlotWord, other: SlotWord) -> cython.bint:
    """Within a slot the likelier comes first, and then as in Kaldi the larger word id."""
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

    A round of decoding lists `credits`. Adding them up by word into `entries` is slow, so until
    `rank` that is done only for the slots that could change.
    """

    if TYPE_CHECKING:
        risk: float
        has_path: bool
        consistent_times: bool
        chosen: vector[int]
        credits: vector[Credit]
        num_credits: int
        has_spilled: bool
        leads: vector[float]
        entries: vector[SlotWord]
        unranked: vector[SlotWord]
        first_entry: vector[int]
        buckets: vector[int]
        best: vector[int]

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
        self.num_credits, self.has_spilled, self.num_arcs = 0, False, num_arcs
        self.first_entry.clear()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def make_room(self, count: cython.Py_ssize_t) -> cython.int:
        """Let the caller write up to `count` more credits."""
        if self.num_credits > MAX_CREDITS:
            self._add_up_all()
        if self.num_credits + count > cython.cast(cython.Py_ssize_t, self.credits.size()):
            self.credits.resize(2 * (self.num_credits + count))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _clear_entries(self) -> cython.int:
        """Entry n is slot n's word 0. The others are found through a hash table."""
        self.entries.resize(self.chosen.size())
        for slot in range(self.chosen.size()):
            self.entries[slot] = SlotWord(slot, 0, -1, 0, 0, 0, 0)
        size: cython.Py_ssize_t = 64
        while size < self.num_arcs:
            size *= 2
        self.buckets.assign(size, -1)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _add_up(self, credit: Credit) -> cython.int:
        slot, word = credit.slot, credit.word
        index: cython.int = slot
        if word:
            code: cython.size_t = cython.cast(cython.size_t, word) * 40503 + slot
            bucket = self.buckets.data() + (code & (self.buckets.size() - 1))
            index, entries = bucket[0], self.entries.data()
            while index >= 0 and (entries[index].word != word or entries[index].slot != slot):
                index = entries[index].next_in_bucket
            if index < 0:
                index = self.entries.size()
                self.entries.push_back(SlotWord(slot, word, bucket[0], 0, 0, 0, 0))
                bucket[0] = index
        entry = self.entries.data() + index
        entry.mass += credit.mass
        entry.begin_mass += credit.begin * credit.mass
        entry.end_mass += credit.end * credit.mass
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _add_up_all(self) -> cython.int:
        if not self.has_spilled:
            self._clear_entries()
        for index in range(self.num_credits):
            self._add_up(self.credits[index])
        self.num_credits, self.has_spilled = 0, True
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _add_up_contested(self) -> cython.int:
        """The credits stay as they are. The other slots' entries get no mass."""
        self.leads.assign(self.chosen.size(), 0)
        leads, chosen, credits = self.leads.data(), self.chosen.data(), self.credits.data()
        signs = cython.declare(cython.double[2], [-1, 1])
        for index in range(self.num_credits):
            credit = credits + index
            leads[credit.slot] += signs[credit.word == chosen[credit.slot]] * credit.mass
        # Listing them first spares a branch that cannot be predicted.
        self.best.resize(self.num_credits + 1)
        listed = self.best.data()
        count: cython.int = 0
        for index in range(self.num_credits):
            listed[count] = index
            count += leads[credits[index].slot] < SAFE_LEAD
        self.entries.clear()
        if count:
            self._clear_entries()
        for index in range(count):
            self._add_up(credits[listed[index]])
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def choose(self) -> cython.bint:
        """Give each slot to its likeliest word. True if that lowered the risk."""
        if self.has_spilled:
            self._add_up_all()
        else:
            self._add_up_contested()
        self.best.assign(self.chosen.size(), -1)
        best, entries = self.best.data(), self.entries.data()
        for index in range(self.entries.size()):
            slot, entries[index].posterior = entries[index].slot, entries[index].mass
            if entries[index].mass and (
                best[slot] < 0 or _precedes(entries[index], entries[best[slot]])
            ):
                best[slot] = index
        beaten: cython.int = 0
        for entry in self.entries:
            if entry.word == self.chosen[entry.slot] and entry.mass:
                beaten -= entry.posterior == entries[best[entry.slot]].posterior
        for slot in range(self.chosen.size()):
            if best[slot] >= 0:
                beaten += 1
                self.chosen[slot] = entries[best[slot]].word
        return beaten > 0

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
        """Make an entry for each word that got any probability, and group them by slot."""
        if self.first_entry.empty():
            self._add_up_all()
            self.first_entry.assign(self.chosen.size() + 2, 0)
            first = self.first_entry.data()
            for entry in self.entries:
                first[entry.slot + 2] += entry.mass != 0
            for slot in range(self.chosen.size()):
                first[slot + 2] += first[slot + 1]
            self.unranked.swap(self.entries)
            self.entries.resize(self.first_entry.back())
            self.first_entry.pop_back()
            for entry in self.unranked:
                if entry.mass:
                    entry.posterior = entry.mass
                    self.entries[first[entry.slot + 1]] = entry
                    first[entry.slot + 1] += 1
            entries = self.entries.data()
            for slot in range(self.chosen.size()):
                if first[slot + 1] - first[slot] > 1:
                    sort(entries + first[slot], entries + first[slot + 1], _precedes)
        return 0

    @cython.cfunc
    def take(self) -> ConfusionNetwork:
        """Move the result into a new network. This one keeps its working memory."""
        new: ConfusionNetwork = ConfusionNetwork.__new__(ConfusionNetwork)
        new.risk, new.has_path = self.risk, self.has_path
        new.consistent_times = self.consistent_times
        new.chosen.assign(self.chosen.begin(), self.chosen.end())
        if self.first_entry.empty():
            new.num_credits, new.num_arcs = self.num_credits, self.num_arcs
            new.credits.assign(self.credits.begin(), self.credits.begin() + self.num_credits)
            new.has_spilled = self.has_spilled
            if self.has_spilled:
                new.entries.swap(self.entries)
                new.buckets.swap(self.buckets)
        else:
            new.entries.assign(self.entries.begin(), self.entries.end())
            new.first_entry.swap(self.first_entry)
        return new

    def words(self) -> IntVector:
        words: IntVector = IntVector.__new__(IntVector)
        self.chosen_words(cython.address(words.values))
        return words

    def posteriors(self) -> Posterior:
        """Each slot's words with their posteriors, likeliest first; see `Posterior.tolist`."""
        self.rank()
        slots: Posterior = Posterior.__new__(Posterior)
        slots.ends.assign(self.first_entry.begin() + 1, self.first_entry.end())
        for entry in self.entries:
            slots.ids.push_back(entry.word)
            slots.weights.push_back(entry.posterior)
        return slots

    def readings(self, slot: cython.int, least: cython.float = 0) -> list[tuple[int, float]]:
        """One slot's words with their posteriors, likeliest first, down to `least`."""
        self.rank()
        indexes = range(self.first_entry.at(slot), self.first_entry.at(slot + 1))
        return [
            (self.entries[index].word, self.entries[index].posterior)
            for index in indexes
            if self.entries[index].posterior >= least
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
            for index in range(self.first_entry[slot], self.first_entry[slot + 1]):
                begin += self.entries[index].begin_mass
                end += self.entries[index].end_mass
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
        entry: SlotWord = self.entries[self.first_entry[slot]]
        confidence: cython.float = 0
        for index in range(self.first_entry[slot], self.first_entry[slot + 1]):
            if self.entries[index].word == word:
                entry = self.entries[index]
                confidence = entry.posterior
        weight: cython.double = entry.posterior if entry.posterior > 0 else entry.mass
        return TimedWord(word, slot, entry.begin_mass / weight, entry.end_mass / weight, confidence)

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
