"""Votes among several recognisers' timed words.

The method is Fiscus's, "A post-processing system to yield reduced word error rates: Recognizer
Output Voting Error Reduction (ROVER)" (1997): each system in turn is aligned with a row of slots
made of the earlier ones, and each slot takes its best word. Here a word can only enter a slot near
it in time, so the work is linear in a recording's length.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.numbers import is_space, parse_double, skip_blanks
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.kaldi_py.text.vocabulary import Vocabulary
from cython.cimports.kaldi_py.transcription.utterance import (
    UNKNOWN,
    PackedWord,
    TranscribedUtterance,
    milliseconds,
    ten_thousandths,
)
from cython.cimports.kaldi_py.transcription.voting import Reach, Vote
from cython.cimports.libc.math import fabs
from cython.cimports.libc.string import memcmp
from cython.cimports.libcpp.algorithm import is_sorted, stable_sort
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_REACH_SECONDS = cython.declare(cython.double, 2.0)
# To these comes the overlap of the two words, from -1 to 1.
_SAME_GAIN = cython.declare(cython.double, 8.0)
_OTHER_GAIN = cython.declare(cython.double, 3.0)
# Systems come best first, so each one's confidences weigh this much of the one before.
_NEXT_WEIGHT = cython.declare(cython.double, 0.9)
_AGREEING_SECONDS = cython.declare(cython.double, 0.3)
_TIE_BREAK = cython.declare(cython.double, 1e-4)
_LONGEST_SECONDS = cython.declare(cython.double, 1e9)
_MAX_MOVES = cython.declare(cython.size_t, 500_000_000)
_SKIP_WORD = cython.declare(cython.char, 0)
_SKIP_SLOT = cython.declare(cython.char, 1)
_ENTER = cython.declare(cython.char, 2)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _starts_earlier(one: Vote, other: Vote) -> cython.bint:
    return one.start < other.start


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _field_end(cursor: cython.p_const_char) -> cython.p_const_char:
    while not is_space(cursor[0]):
        cursor += 1
    return cursor


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _number(cursor: cython.p_const_char, value: cython.p_double) -> cython.p_const_char:
    """Read a field that is a plain time or confidence, and return the next one, or else NULL."""
    cursor = parse_double(cursor, value) if cursor else cursor
    if not cursor or not is_space(cursor[0]) or not fabs(value[0]) < _LONGEST_SECONDS:
        return cython.NULL
    return skip_blanks(cursor)


@cython.final
@cython.cclass
class Voter:
    """Call `read` for each system, then `prepare`, then `vote` for each track.

    A track is one channel of one recording. `tracks` has each one's `recording channel`.
    """

    tracks = cython.declare(dict, visibility="readonly")
    # Each system's words that met the same word of an earlier system at about the same time.
    agreeing = cython.declare(vector[cython.int], visibility="readonly")
    vocabulary: Vocabulary
    spellings: list[bytes]
    word_of_spelling: vector[cython.int]
    # By system, then by track.
    words: vector[vector[vector[Vote]]]
    votes: vector[Vote]
    slots: vector[cython.int]
    reaches: vector[Reach]
    gains: vector[cython.double]
    moves: vector[cython.char]
    slot_of_word: vector[cython.int]
    by_count: cython.bint
    has_confidences: cython.bint
    null_confidence: cython.double

    def __init__(self, num_systems: int) -> None:
        self.tracks, self.vocabulary = {}, Vocabulary()
        self.words.resize(num_systems)
        self.agreeing.resize(num_systems)

    def read(self, system: cython.size_t, text: bytes) -> bool:
        """Take a CTM whose every line ends in a newline. False unless all its lines are plain."""
        tracks = cython.address(self.words.at(system))
        tracks.clear()
        cursor: cython.p_const_char = text
        limit = cursor + len(text)
        name, name_length, track = cursor, 0, 0
        duration: cython.double = 0
        confidence: cython.double = 0
        vote = Vote(0, 0, 0, _NEXT_WEIGHT**system, 0, 0, -1)
        while cursor < limit:
            cursor = skip_blanks(cursor)
            if cursor[0] != ord("\n") and cursor[0] != ord(";"):
                end = _field_end(skip_blanks(_field_end(cursor)))
                if end - cursor != name_length or memcmp(cursor, name, name_length):
                    name, name_length = cursor, end - cursor
                    fields = b" ".join(name[:name_length].split())
                    track = self.tracks.setdefault(fields, len(self.tracks))
                    tracks.resize(len(self.tracks))
                cursor = _number(skip_blanks(end), cython.address(vote.start))
                cursor = _number(cursor, cython.address(duration))
                if not cursor or duration < 0 or is_space(cursor[0]):
                    return False
                end = _field_end(cursor)
                if end - cursor > 4 and not memcmp(cursor, b"<ALT", 4):
                    return False
                vote.spelling = self.vocabulary.intern(cursor, end - cursor)
                cursor, confidence = skip_blanks(end), -_LONGEST_SECONDS
                if cursor[0] != ord("\n"):
                    cursor = _number(cursor, cython.address(confidence))
                    if not cursor or cursor[0] != ord("\n"):
                        return False
                vote.end, vote.confidence = vote.start + duration, confidence
                tracks[0][track].push_back(vote)
            while cursor[0] != ord("\n"):
                cursor += 1
            cursor += 1
        return True

    def word_counts(self, system: cython.size_t) -> list[int]:
        """Count a system's words on each track."""
        self.words.at(system).resize(len(self.tracks))
        return [self.words[system][track].size() for track in range(len(self.tracks))]

    def count_confidences(self, system: cython.size_t) -> int:
        """Count a system's words that have a confidence from 0 to 1, give or take rounding."""
        count: cython.Py_ssize_t = 0
        for track in range(self.words.at(system).size()):
            for vote in self.words[system][track]:
                count += 0 <= vote.confidence <= 1.01
        return count

    def first_words(self, system: cython.size_t, count: cython.Py_ssize_t) -> list[bytes]:
        words: list[bytes] = []
        for track in range(self.words.at(system).size()):
            for index in range(min(count - len(words), self.words[system][track].size())):
                words.append(self.vocabulary.spelling(self.words[system][track][index].spelling))
        return words

    def split_words(self, split: Callable[[bytes], list[bytes]]) -> None:
        """Replace each word by its parts, which share its time equally."""
        parts = vector[vector[cython.int]](self.vocabulary.size)
        text: bytes
        for number in range(parts.size()):
            for text in split(self.vocabulary.spelling(number)):
                parts[number].push_back(self.vocabulary.intern(text, len(text)))
        whole = vector[Vote]()
        for system in range(self.words.size()):
            for track in range(self.words[system].size()):
                whole.clear()
                whole.swap(self.words[system][track])
                for word in whole:
                    part: Vote = word
                    share = (word.end - word.start) / max(parts[word.spelling].size(), 1)
                    for spelling in parts[word.spelling]:
                        part.spelling, part.end = spelling, part.start + share
                        self.words[system][track].push_back(part)
                        part.start = part.end

    def prepare(
        self,
        fold: Callable[[bytes], bytes],
        by_count: bool,
        has_confidences: bool,
        null_confidence: float,
    ) -> None:
        """Set the rules. Spellings that `fold` makes equal are one word."""
        self.by_count, self.has_confidences = by_count, has_confidences
        self.null_confidence = null_confidence
        self.spellings = [self.vocabulary.spelling(n) for n in range(self.vocabulary.size)]
        numbers: dict[bytes, int] = {}
        self.word_of_spelling = [numbers.setdefault(fold(s), len(numbers)) for s in self.spellings]

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _gain(self, word: cython.pointer[Vote], slot: cython.int) -> cython.double:
        """How well a word fits a slot: by its spelling, and then by the time that they share."""
        best: cython.double = -1
        index = self.slots[slot]
        while index >= 0:
            other = self.votes.data() + index
            shared = min(word.end, other.end) - max(word.start, other.start)
            joint = max(word.end, other.end) - min(word.start, other.start)
            overlap = shared / joint if joint > 0 else 1
            best = max(best, (_SAME_GAIN if word.word == other.word else _OTHER_GAIN) + overlap)
            index = other.next
        return best

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _find_reaches(self, first: cython.size_t) -> cython.int:
        """The new words are `votes[first:]`. Neither end of their reach ever moves back."""
        self.reaches.clear()
        reach = Reach(0, 0, 0)
        num_slots: cython.int = self.slots.size()
        for index in range(first, self.votes.size()):
            earliest = self.votes[index].start - _REACH_SECONDS
            latest = self.votes[index].start + _REACH_SECONDS
            reach.moves += reach.end - reach.first
            while reach.end < num_slots and self.votes[self.slots[reach.end]].start <= latest:
                reach.end += 1
            while reach.first < reach.end and self.votes[self.slots[reach.first]].start < earliest:
                reach.first += 1
            self.reaches.push_back(reach)
        if reach.moves > _MAX_MOVES:
            raise KaldiPyError("too many of its words have the same time")
        self.moves.resize(reach.moves + reach.end - reach.first)
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _align(self, first: cython.size_t) -> cython.int:
        """Fill `slot_of_word` with the pairing of greatest total gain, and -1 for no slot."""
        self._find_reaches(first)
        num_words: cython.int = self.reaches.size()
        # The greatest gain of the words so far within the first n slots.
        self.gains.assign(1, 0)
        for row in range(num_words):
            if not row & 255:
                check_stop()
            reach = self.reaches[row]
            self.gains.resize(reach.end + 1, self.gains.back())
            moves = self.moves.data() + reach.moves
            before = self.gains[reach.first]
            for slot in range(reach.first, reach.end):
                entered = before + self._gain(self.votes.data() + first + row, slot)
                best = before = self.gains[slot + 1]
                move = _SKIP_WORD
                if self.gains[slot] > best:
                    best, move = self.gains[slot], _SKIP_SLOT
                if entered > best:
                    best, move = entered, _ENTER
                self.gains[slot + 1], moves[slot - reach.first] = best, move
        self.slot_of_word.assign(num_words, -1)
        end: cython.int = self.slots.size()
        for row in range(num_words - 1, -1, -1):
            reach = self.reaches[row]
            moves = self.moves.data() + reach.moves
            end = min(end, reach.end)
            while end > reach.first and moves[end - 1 - reach.first] == _SKIP_SLOT:
                end -= 1
            if end > reach.first and moves[end - 1 - reach.first] == _ENTER:
                end -= 1
                self.slot_of_word[row] = end
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _add_system(self, words: cython.pointer[vector[Vote]]) -> cython.int:
        """A word that enters no slot gets a new one, in order of time among the skipped ones.

        Returns how many words agree with their slots.
        """
        agreeing: cython.int = 0
        if not is_sorted(words.begin(), words.end(), _starts_earlier):
            stable_sort(words.begin(), words.end(), _starts_earlier)
        first: cython.size_t = self.votes.size()
        for word in words[0]:
            word.word = self.word_of_spelling[word.spelling]
            self.votes.push_back(word)
        self._align(first)
        merged = vector[cython.int]()
        slot: cython.int = self.slots.size() - 1
        lowest = vector[cython.int]()  # For each word, the last slot entered before it.
        lowest.push_back(-1)
        for entered in self.slot_of_word:
            lowest.push_back(max(lowest.back(), entered))
        for row in range(cython.cast(cython.int, words.size()) - 1, -1, -1):
            entered, start = self.slot_of_word[row], self.votes[first + row].start
            while slot > lowest[row] and (
                slot >= entered if entered >= 0 else self.votes[self.slots[slot]].start > start
            ):
                merged.push_back(self.slots[slot])
                slot -= 1
            if entered < 0:
                merged.push_back(first + row)
                continue
            agreeing += self._join(entered, first + row)
        self.slots.resize(slot + 1)
        self.slots.insert(self.slots.end(), merged.rbegin(), merged.rend())
        return agreeing

    @cython.cfunc
    @cython.exceptval(check=False)
    def _join(self, slot: cython.int, index: cython.int) -> cython.bint:
        """Add a vote to a slot. True if that has the same word at about the same time."""
        new, other = self.votes.data() + index, self.votes.data() + self.slots[slot]
        agrees: cython.bint = False
        while True:
            agrees |= other.word == new.word and fabs(other.start - new.start) <= _AGREEING_SECONDS
            if other.next < 0:
                other.next = index
                return agrees
            other = self.votes.data() + other.next

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _score(
        self, votes: cython.int, weight: cython.double, sure: cython.double
    ) -> cython.double:
        """Recognisers err alike, so the square lets one sure vote beat two doubtful ones."""
        square = weight * min(sure, 1) * min(sure, 1) if self.has_confidences else 0
        return votes + square * _TIE_BREAK if self.by_count else square

    @cython.cfunc
    @cython.exceptval(check=False)
    def _elect(self, slot: cython.int, systems: cython.int, weight: cython.double) -> PackedWord:
        """The slot's best word, with the mean times of its votes. No word has no `spelling`.

        `weight` is that of all the `systems` that vote on this track.
        """
        best = PackedWord(0, 0, UNKNOWN, 0, 0, 0)
        best_score: cython.double = -1
        absent: cython.int = systems
        while slot >= 0:
            total = Vote(0, 0, 0, 0, 0, 0, 0)
            score: cython.double = 0
            count: cython.int = 0
            index = slot
            while index >= 0:
                vote = self.votes.data() + index
                if vote.word == self.votes[slot].word:
                    count += 1
                    score += self._score(1, vote.weight, vote.confidence)
                    total.start += vote.start
                    total.end += vote.end
                    total.confidence += min(vote.confidence, 1) if self.has_confidences else 1
                index = vote.next
            if score > best_score:
                best_score, best.spelling = score, self.votes[slot].spelling
                best.start = milliseconds(total.start / count)
                best.end = milliseconds(total.end / count)
                best.posterior = total.confidence / systems
            absent -= 1
            weight -= self.votes[slot].weight
            slot = self.votes[slot].next
        if absent and best_score < self._score(absent, weight, self.null_confidence):
            best.spelling = UNKNOWN
        best.confidence = ten_thousandths(best.posterior)
        return best

    def vote(self, track: cython.size_t, recording: str) -> TranscribedUtterance:
        """Give each slot to the word with the highest score, or to no word.

        A system with no word on the whole track has no vote. Ties go to the earlier system.
        """
        self.votes.clear()
        self.slots.clear()
        systems: cython.int = 0
        weight: cython.double = 0
        for system in range(self.words.size()):
            if track < self.words[system].size() and not self.words[system][track].empty():
                self.agreeing[system] += self._add_system(cython.address(self.words[system][track]))
                systems += 1
                weight += self.votes.back().weight
        voted: TranscribedUtterance = TranscribedUtterance(recording)
        voted.spellings = self.spellings
        start: cython.longlong = 0
        for slot in self.slots:
            word = self._elect(slot, systems, weight)
            if word.spelling != UNKNOWN:
                word.start = start = max(start, word.start)  # Means must not reorder the words.
                word.end = max(start, word.end)
                voted.packed.push_back(word)
        return voted
