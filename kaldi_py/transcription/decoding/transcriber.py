"""Turns lattices into words with their times and posteriors, in batches without the GIL."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.posterior.mbr import MbrDecoder
from cython.cimports.kaldi_py.lattice.search.best_path import PathSearch, extract_path
from cython.cimports.kaldi_py.lattice.times import num_frames
from cython.cimports.kaldi_py.lattice.transform.prune import Pruner
from cython.cimports.kaldi_py.lattice.weights import add_penalty, inverse_scale, scale
from cython.cimports.kaldi_py.native.hash_tables import IntMap
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.scoring.hypotheses import LatticeFeed
from cython.cimports.kaldi_py.transcription.decoding.spelling import PathSpeller
from cython.cimports.kaldi_py.transcription.utterance import (
    UNKNOWN,
    PackedCompetitor,
    PackedWord,
    TranscribedUtterance,
    milliseconds,
    ten_thousandths,
)
from cython.cimports.libc.string import memcmp
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.transcription.decoding.plan import Plan
    from kaldi_py.transcription.decoding.word_times import WordTimer

# Enough work that taking the GIL between batches costs nothing, and progress stays lively.
_BATCH_ARCS = cython.declare(cython.Py_ssize_t, 10_000)
_LEAST_COMPETITOR = cython.declare(cython.float, 0.001)
_NOT_ALIGNED = "the words were not aligned"

# Where an utterance ends in the batch's keys, words and competitors. No path is -1 frames.
BatchEntry = cython.struct(
    key_end=cython.Py_ssize_t, words_end=cython.int, competitors_end=cython.int, frames=cython.int
)


@cython.final
@cython.cclass
class Transcriber:
    """One thread's share of a decode. `utterances` has them by the number of their file.

    Until a batch is unpacked, the `spelling` of its words and competitors is their word id.
    """

    utterances = cython.declare(dict, visibility="readonly")
    symbols: SymbolTable
    encoding: str | None
    spellings: list[bytes]
    spelling_of_id: IntMap
    timer: WordTimer | None
    speller: PathSpeller
    frame_shift: cython.double
    acoustic_scale: cython.float
    penalty: cython.float
    posterior_scale: cython.float
    posterior_penalty: cython.float
    beam: cython.float
    by_risk: cython.bint
    with_confidences: cython.bint
    with_competitors: cython.bint
    search: PathSearch
    pruner: Pruner
    mbr: MbrDecoder
    lattice: Lattice
    spare: Lattice
    searched: Lattice
    key: Sink
    keys: Sink
    ids: vector[cython.int]
    entries: vector[BatchEntry]
    words: vector[PackedWord]
    competitors: vector[PackedCompetitor]
    untimed: dict[int, str]

    def __init__(self, plan: Plan, symbols: SymbolTable, timer: WordTimer | None) -> None:
        self.utterances, self.untimed = {}, {}
        self.symbols, self.encoding = symbols, plan.encoding
        self.spellings, self.spelling_of_id = [b""], IntMap()
        self.spelling_of_id.at(0, 0)
        self.timer = timer
        self.speller = timer.new_speller() if timer else None
        self.frame_shift = timer.frame_shift if timer else 0
        self.acoustic_scale = inverse_scale(plan.weighting.lm_weight)
        self.penalty = plan.weighting.penalty
        self.posterior_scale = inverse_scale(plan.posterior_weighting.lm_weight)
        self.posterior_penalty = plan.posterior_weighting.penalty
        self.by_risk, self.beam = plan.mbr_beam is not None, plan.mbr_beam or 0
        self.with_confidences, self.with_competitors = plan.confidences, plan.competitors
        self.search = PathSearch([(self.acoustic_scale, self.penalty)])
        self.pruner, self.mbr = Pruner(), MbrDecoder()
        self.lattice, self.spare, self.searched = Lattice(), Lattice(), Lattice()
        self.key, self.keys = Sink(), Sink()

    def add_batch(self, feed: LatticeFeed) -> int:
        """Transcribe some of a file's lattices and count them. 0 means that none is left."""
        arcs: cython.Py_ssize_t = 0
        # Whether a final weight has frames can tip a tie in MBR, as it does in scoring.
        needs_ids: cython.bint = self.by_risk or self.timer is not None
        try:
            with cython.nogil:
                while arcs < _BATCH_ARCS:
                    if feed.take(self.key, self.lattice, self.spare, needs_ids) < 0:
                        break
                    arcs += self.lattice.arcs.size() + 1
                    frames = self._transcribe()
                    self.keys.append(self.key.data, self.key.size)
                    entry = BatchEntry(
                        self.keys.size, self.words.size(), self.competitors.size(), frames
                    )
                    self.entries.push_back(entry)
            return self._unpack(self.utterances.setdefault(feed.file, []))
        except KaldiPyError as error:
            key = self.key.take().decode("utf-8", "surrogateescape")
            raise error.within(feed.source.name, key or None) from None

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-2, check=False)
    def _transcribe(self) -> cython.int:
        """Add the lattice's words to the batch. Returns its frames, or -1 if it has no path."""
        final_state: cython.int = self._choose_words()
        if final_state < 0:
            return -1
        first: cython.size_t = self.words.size()
        for word in self.ids:
            self.words.push_back(PackedWord(UNKNOWN, UNKNOWN, word, UNKNOWN, UNKNOWN, 0))
        words = self.words.data() + first
        frames: cython.int = 0 if self.timer is None else self._add_times(words, final_state)
        if self.with_confidences and not self.ids.empty():
            self._add_posteriors(words)
        return frames

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-2, check=False)
    def _choose_words(self) -> cython.int:
        """Fill `ids` as scoring would. Returns the best path's final state, or -1 for no path."""
        if self.by_risk:
            self.lattice.check_costs()
            require_sorted(self.lattice)
            self.pruner.prune_into(
                self.lattice, self.acoustic_scale, self.penalty, self.beam, self.searched
            )
            self.mbr.load(self.searched)
            self.mbr.decode(True)
            self.ids.swap(self.mbr.words)
            return min(self.searched.start, 0)
        self.search.sweep(self.lattice)
        final_state = self.search.trace(self.lattice, 0)
        self.ids.clear()
        for index in self.search.path:
            if self.lattice.arcs[index].word:
                self.ids.push_back(self.lattice.arcs[index].word)
        return final_state

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _add_times(self, words: cython.pointer[PackedWord], final_state: cython.int) -> cython.int:
        """Returns the number of frames."""
        if not self.by_risk:
            path = cython.address(self.search.path)
            if self.speller is not None and self.speller.spell(self.lattice, path, final_state):
                for index in range(self.ids.size()):
                    bounds = self.speller.bounds.data() + 2 * index
                    words[index].start = milliseconds(bounds[0] * self.frame_shift)
                    words[index].end = milliseconds(bounds[1] * self.frame_shift)
                return self.speller.ids.size()
            extract_path(self.lattice, path, final_state, self.searched)
        if not self.ids.empty():
            with cython.gil:
                self._ask_timer(words)
        return num_frames(self.searched)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _ask_timer(self, words: cython.pointer[PackedWord]) -> cython.int:
        assert self.timer
        times = self.timer.time_words(self.searched, self.ids, not self.by_risk)
        self.untimed[self.entries.size()] = times.reason
        for index in range(min(self.ids.size(), len(times.spans))):
            words[index].start = milliseconds(times.spans[index][0])
            words[index].end = milliseconds(times.spans[index][1])
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _add_posteriors(self, words: cython.pointer[PackedWord]) -> cython.int:
        """Take them from the whole lattice's confusion network around the words."""
        one_end: cython.bint = not self.by_risk and self.search.final_states.size() == 1
        if one_end and self.search.path.size() == self.lattice.arcs.size():
            for index in range(self.ids.size()):
                words[index].posterior, words[index].confidence = 1, ten_thousandths(1)
            return 0
        scale(self.lattice, 1, self.posterior_scale)
        add_penalty(self.lattice, self.posterior_penalty)
        self.lattice.marked_sorted = True
        self.mbr.load(self.lattice)
        self.mbr.words = self.ids
        self.mbr.decode(False)
        self.mbr.network.rank()
        first_competitor: cython.size_t = self.competitors.size()
        for index in range(self.ids.size()):
            word = words + index
            word.posterior = 0
            slot = self.mbr.network.first_entry.data() + 2 * index + 1
            for place in range(slot[0], slot[1]):
                other = self.mbr.network.entries.data() + place
                if self._is_same_word(other.word, word.spelling):
                    word.posterior += other.posterior
                elif self.with_competitors and other.posterior >= _LEAST_COMPETITOR:
                    share = ten_thousandths(other.posterior)
                    self.competitors.push_back(PackedCompetitor(other.word, share))
            word.confidence = ten_thousandths(word.posterior)
            word.competitors_end = self.competitors.size() - first_competitor
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _is_same_word(self, one: cython.int, other: cython.int) -> cython.bint:
        """A table may give one spelling several ids."""
        if one == other or not one:
            return one == other
        a, b, text = self.symbols.find(one), self.symbols.find(other), self.symbols.characters
        return a.length == b.length and not memcmp(text + a.start, text + b.start, a.length)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _spelling(self, word: cython.int) -> cython.int:
        number: cython.int = self.spelling_of_id.get(word, -1)
        if number < 0:
            if self.encoding:
                self.spellings.append(self.symbols.decoded(word, self.encoding).encode())
            else:
                self.spellings.append(self.symbols.symbol_bytes(word))
            number = self.spelling_of_id.at(word, len(self.spellings) - 1)[0]
        return number

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _unpack(self, utterances: list[TranscribedUtterance]) -> cython.int:
        """Make an object of each utterance of the batch, and count them."""
        count: cython.int = self.entries.size()
        begin = BatchEntry(0, 0, 0, 0)
        for number in range(count):
            end = self.entries[number]
            self.key.size = 0  # An error names this utterance.
            self.key.append(self.keys.data + begin.key_end, end.key_end - begin.key_end)
            for index in range(begin.words_end, end.words_end):
                self.words[index].spelling = self._spelling(self.words[index].spelling)
            for index in range(begin.competitors_end, end.competitors_end):
                self.competitors[index].spelling = self._spelling(self.competitors[index].spelling)
            made: TranscribedUtterance = TranscribedUtterance.__new__(TranscribedUtterance)
            made.key = self.key.data[: self.key.size].decode("utf-8", "surrogateescape")
            made.recording, made.spellings, made.has_path = (
                made.key,
                self.spellings,
                end.frames >= 0,
            )
            made.seconds = max(end.frames, 0) * self.frame_shift
            made.untimed = self.untimed.get(number, "") if self.untimed else ""
            if self.timer is None and made.has_path:
                made.untimed = _NOT_ALIGNED
            words, competitors = self.words.data(), self.competitors.data()
            made.packed.assign(words + begin.words_end, words + end.words_end)
            made.competitors.assign(
                competitors + begin.competitors_end, competitors + end.competitors_end
            )
            utterances.append(made)
            begin = end
        self.entries.clear()
        self.words.clear()
        self.competitors.clear()
        self.untimed.clear()
        self.keys.size = 0
        return count
