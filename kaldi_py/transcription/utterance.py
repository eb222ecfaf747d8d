"""An utterance's words, packed so that millions fit in memory and are written without objects."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.transcription.utterance import (
    UNKNOWN,
    CtmLine,
    PackedCompetitor,
    PackedWord,
)
from cython.cimports.libc.math import llrint, log
from cython.cimports.libcpp.algorithm import stable_sort
from cython.cimports.libcpp.vector import vector

from kaldi_py.transcription.words import Competitor, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

_SUREST = cython.declare(cython.double, 1 - 1e-6)
# It skips a named tuple's constructor, which is interpreted.
_new_tuple = tuple.__new__


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def ten_thousandths(share: cython.double) -> cython.int:
    return llrint(share * 10_000)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def milliseconds(seconds: cython.double) -> cython.longlong:
    return llrint(seconds * 1000)


@cython.cfunc
def _unpacked(units: cython.longlong, in_one: cython.double) -> float | None:
    return None if units == UNKNOWN else units / in_one


@cython.cfunc
@cython.inline
@cython.exceptval(-1, check=False)
def _put_decimal(sink: Sink, units: cython.longlong, in_one: cython.int) -> cython.int:
    """Write `units / in_one`, for a power of ten. A float32 would lose a long recording's times."""
    sink.put_int(units // in_one)
    point = sink.size
    # Adding one whole keeps the fraction's leading zeros; the point then replaces its 1.
    sink.put_int(in_one + units % in_one)
    sink.data[point] = ord(".")
    return 0


@cython.cfunc
@cython.inline
@cython.exceptval(-1, check=False)
def _put_json_number(sink: Sink, units: cython.longlong, in_one: cython.int) -> cython.int:
    """Write a decimal as Python's `json` would."""
    if units == UNKNOWN:
        return sink.put_text(b"null")
    _put_decimal(sink, units, in_one)
    while sink.data[sink.size - 1] == ord("0") and sink.data[sink.size - 2] != ord("."):
        sink.size -= 1
    return 0


@cython.cfunc
@cython.exceptval(-1, check=False)
def _put_json_string(sink: Sink, text: bytes) -> cython.int:
    """Empty text is null."""
    if not text:
        return sink.put_text(b"null")
    byte: cython.uchar
    for byte in text:
        if byte < 32 or byte == ord('"') or byte == ord("\\"):
            import json

            sink.write_text(json.dumps(text.decode(errors="surrogateescape"), ensure_ascii=False))
            return 0
    sink.put_char(ord('"'))
    sink.append(text, len(text))
    return sink.put_char(ord('"'))


@cython.cfunc
def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


@cython.final
@cython.no_gc
@cython.cclass
class TranscribedUtterance:
    """The `words` of the utterance `key`, whose times count from the start of `recording`.

    `untimed` says why the words have no times, or is empty. `seconds` is the lattice's length, or
    0 if unknown. Without `has_path`, the lattice had no complete path to take words from.
    """

    if TYPE_CHECKING:
        key: str
        recording: str
        seconds: float
        untimed: str
        has_path: bool
        # Shared by many utterances. Number 0 is no word.
        spellings: list[bytes]
        packed: vector[PackedWord]
        competitors: vector[PackedCompetitor]

    def __init__(
        self,
        key: str,
        words: Iterable[Word] = (),
        recording: str | None = None,
        seconds: float = 0.0,
        untimed: str = "",
        has_path: bool = True,
    ) -> None:
        self.key, self.recording = key, recording or key
        self.seconds, self.untimed, self.has_path = seconds, untimed, has_path
        self.spellings = [b""]
        for word in words:
            packed = PackedWord(UNKNOWN, UNKNOWN, len(self.spellings), UNKNOWN, UNKNOWN, 0)
            self.spellings.append(_encoded(word.text))
            if word.start is not None:
                packed.start, packed.end = milliseconds(word.start), milliseconds(word.end)
            if word.confidence is not None:
                packed.confidence = ten_thousandths(word.confidence)
                packed.posterior = word.confidence if word.posterior is None else word.posterior
            for text, share in word.competitors:
                competitor = PackedCompetitor(len(self.spellings), ten_thousandths(share))
                self.competitors.push_back(competitor)
                self.spellings.append(_encoded(text))
            packed.competitors_end = self.competitors.size()
            self.packed.push_back(packed)

    def __reduce__(self) -> tuple[Any, ...]:
        """The words stay packed, and utterances that are pickled together share their spellings."""
        fields = self.key, (), self.recording, self.seconds, self.untimed, self.has_path
        words = cython.cast(cython.p_char, self.packed.data())
        competitors = cython.cast(cython.p_char, self.competitors.data())
        state = (
            self.spellings,
            words[: self.packed.size() * cython.sizeof(PackedWord)],
            competitors[: self.competitors.size() * cython.sizeof(PackedCompetitor)],
        )
        return TranscribedUtterance, fields, state

    def __setstate__(self, state: tuple[list[bytes], bytes, bytes]) -> None:
        words: bytes
        competitors: bytes
        self.spellings, words, competitors = state
        word = cython.cast(cython.pointer[PackedWord], cython.cast(cython.p_char, words))
        self.packed.assign(word, word + len(words) // cython.sizeof(PackedWord))
        other = cython.cast(
            cython.pointer[PackedCompetitor], cython.cast(cython.p_char, competitors)
        )
        self.competitors.assign(other, other + len(competitors) // cython.sizeof(PackedCompetitor))

    def _fields(self) -> tuple[Any, ...]:
        return self.key, self.words, self.recording, self.seconds, self.untimed, self.has_path

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TranscribedUtterance) and self._fields() == other._fields()

    def __repr__(self) -> str:
        return f"<TranscribedUtterance {self.key}: {self.text!r}>"

    @cython.cfunc
    @cython.exceptval(check=False)
    def first_competitor(self, index: cython.Py_ssize_t) -> cython.int:
        return self.packed[index - 1].competitors_end if index else 0

    @cython.cfunc
    def _spelled(self, number: cython.int) -> str:
        text: bytes = self.spellings[number]
        return text.decode("utf-8", "surrogateescape")

    @property
    def num_words(self) -> int:
        return self.packed.size()

    @property
    def words(self) -> tuple[Word, ...]:
        """The words as objects, which are made anew on each use."""
        words = []
        for index in range(self.packed.size()):
            word: PackedWord = self.packed[index]
            competitors = []
            for place in range(self.first_competitor(index), word.competitors_end):
                other: PackedCompetitor = self.competitors[place]
                competitors.append(Competitor(self._spelled(other.spelling), other.share / 1e4))
            fields = (
                self._spelled(word.spelling),
                _unpacked(word.start, 1e3),
                _unpacked(word.end, 1e3),
                _unpacked(word.confidence, 1e4),
                None if word.confidence == UNKNOWN else word.posterior,
                tuple(competitors),
            )
            words.append(_new_tuple(Word, fields))
        return tuple(words)

    @property
    def text(self) -> str:
        return b" ".join(self.tokens()).decode("utf-8", "surrogateescape")

    @property
    def confidence(self) -> float | None:
        """The mean confidence of the words, or None if there are none."""
        total: cython.double = 0
        for word in self.packed:
            total += word.confidence
        if self.packed.empty() or total < 0:
            return None
        return llrint(total / self.packed.size()) / 1e4

    def tokens(self) -> list[bytes]:
        return [self.spellings[word.spelling] for word in self.packed]

    def with_words(self, words: Iterable[Word]) -> TranscribedUtterance:
        return TranscribedUtterance(
            self.key, words, self.recording, self.seconds, self.untimed, self.has_path
        )

    def less_confident(self, below: cython.double) -> list[int]:
        """Return the places of the words whose confidence is below this."""
        places = range(self.packed.size())
        return [n for n in places if 0 <= self.packed[n].confidence / 1e4 < below]

    def middles(self) -> list[float]:
        """Return the time halfway through each word."""
        return [(word.start + word.end) / 2e3 for word in self.packed]

    def span(self, index: cython.size_t) -> tuple[float, float]:
        return self.packed.at(index).start / 1e3, self.packed.at(index).end / 1e3

    def keep(self, first: cython.size_t, end: cython.size_t) -> None:
        """Drop all words but those from `first` up to `end`."""
        self.packed.resize(min(end, self.packed.size()))
        first = min(first, self.packed.size())
        dropped = self.first_competitor(first)
        self.packed.erase(self.packed.begin(), self.packed.begin() + first)
        self.competitors.erase(self.competitors.begin(), self.competitors.begin() + dropped)
        for index in range(self.packed.size()):
            self.packed[index].competitors_end -= dropped

    def move_to(self, recording: str, start: cython.double) -> None:
        """Count the times from the start of a recording in which the utterance is at `start`."""
        self.recording = recording
        offset = milliseconds(start)
        for index in range(self.packed.size()):
            if self.packed[index].start != UNKNOWN:
                self.packed[index].start += offset
                self.packed[index].end += offset

    @cython.cfunc
    @cython.exceptval(check=False)
    def features(self, index: cython.Py_ssize_t, row: cython.p_double) -> cython.int:
        """Fill `row` with what a stored calibration's coefficients multiply.

        Errors come in runs, so the neighbours count too. An end word is its own neighbour.
        """
        last: cython.Py_ssize_t = self.packed.size() - 1
        own: cython.double = self.packed[index].posterior
        before: cython.double = self.packed[max(index - 1, 0)].posterior
        after: cython.double = self.packed[min(index + 1, last)].posterior
        bounded = min(max(own, 1 - _SUREST), _SUREST)
        row[0], row[1], row[2], row[3] = 1, log(bounded / (1 - bounded)), own, (before + after) / 2
        return 0

    def write_json(self, sink: Sink) -> None:
        """Write one JSON object on one line, without the line's end."""
        sink.put_text(b'{"utterance": ')
        _put_json_string(sink, _encoded(self.key))
        sink.put_text(b', "recording": ')
        _put_json_string(sink, _encoded(self.recording))
        sink.put_text(b', "untimed": ')
        _put_json_string(sink, _encoded(self.untimed))
        sink.put_text(b', "confidence": ')
        mean = self.confidence
        _put_json_number(sink, UNKNOWN if mean is None else ten_thousandths(mean), 10_000)
        sink.put_text(b', "words": [')
        for index in range(self.packed.size()):
            word: PackedWord = self.packed[index]
            if index:
                sink.put_text(b", ")
            sink.put_text(b'{"word": ')
            _put_json_string(sink, self.spellings[word.spelling])
            sink.put_text(b', "start": ')
            _put_json_number(sink, word.start, 1000)
            sink.put_text(b', "end": ')
            _put_json_number(sink, word.end, 1000)
            sink.put_text(b', "confidence": ')
            _put_json_number(sink, word.confidence, 10_000)
            sink.put_text(b', "posterior": ')
            _put_json_number(sink, max(ten_thousandths(word.posterior), UNKNOWN), 10_000)
            sink.put_text(b', "rivals": [')
            first = self.first_competitor(index)
            for place in range(first, word.competitors_end):
                if place > first:
                    sink.put_text(b", ")
                sink.put_text(b'{"word": ')
                _put_json_string(sink, self.spellings[self.competitors[place].spelling])
                sink.put_text(b', "posterior": ')
                _put_json_number(sink, self.competitors[place].share, 10_000)
                sink.put_char(ord("}"))
            sink.put_text(b"]}")
        sink.put_text(b"]}")

    def write_text(self, sink: Sink, respelling: Mapping[bytes, bytes] | None = None) -> None:
        """Write a line of Kaldi text, with each word replaced if there is a `respelling`."""
        sink.write_text(self.key)
        for word in self.packed:
            text: bytes = self.spellings[word.spelling]
            sink.put_char(ord(" "))
            sink.write(text if respelling is None else respelling[text])
        sink.put_char(ord("\n"))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _starts_earlier(one: CtmLine, other: CtmLine) -> cython.bint:
    return one.word.start < other.word.start


def write_track(sink: Sink, track: bytes, utterances: Iterable[TranscribedUtterance]) -> None:
    """Write the timed words of one `file channel`, in order of time. The caller holds them."""
    lines = vector[CtmLine]()
    utterance: TranscribedUtterance
    for utterance in utterances:
        for index in range(utterance.packed.size()):
            text: bytes = utterance.spellings[utterance.packed[index].spelling]
            lines.push_back(CtmLine(utterance.packed.data() + index, text, len(text)))
    stable_sort(lines.begin(), lines.end(), _starts_earlier)
    for line in lines:
        sink.append(track, len(track))
        sink.put_char(ord(" "))
        _put_decimal(sink, line.word.start, 1000)
        sink.put_char(ord(" "))
        _put_decimal(sink, line.word.end - line.word.start, 1000)
        sink.put_char(ord(" "))
        sink.append(line.text, line.length)
        if line.word.confidence != UNKNOWN:
            sink.put_char(ord(" "))
            _put_decimal(sink, line.word.confidence, 10_000)
        sink.put_char(ord("\n"))
