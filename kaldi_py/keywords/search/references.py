"""Where the keywords really were said: how often in each utterance, or between which times."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError, some_keys
from kaldi_py.keywords.detection import count_in_texts
from kaldi_py.keywords.matching import PhraseTrie
from kaldi_py.keywords.phrases import decoded
from kaldi_py.keywords.search.clock import Place
from kaldi_py.keywords.search.hits import Hits
from kaldi_py.recipe.data_dir import DataDir
from kaldi_py.table.inputs import open_file
from kaldi_py.table.text import clean_spaces, read_text
from kaldi_py.text.formats.ctm import parse_ctm
from kaldi_py.text.segments import NO_WORD, TimedWord, first_reading

# NIST's limit on the distance between the middles of a hit and of what it finds.
_MAX_DISTANCE_SECONDS = 0.5


class TextTruth(NamedTuple):
    """How often an utterance's transcript has each keyword. That many of its hits are right."""

    counts: Counter[int]

    def right_hits(self, hits: Hits) -> list[tuple[int, float]]:
        """The keyword and posterior of each hit that finds an occurrence, likeliest first."""
        left, right = self.counts.copy(), []
        for keyword, _, _, posterior in sorted(hits.spans(left), key=lambda span: -span[3]):
            if left[keyword] > 0:
                left[keyword] -= 1
                right.append((keyword, posterior))
        return right


class TimedTruth(NamedTuple):
    """By keyword, the middles of its occurrences in an utterance, in frames and in order."""

    middles: dict[int, list[float]]
    max_distance: float

    @property
    def counts(self) -> Counter[int]:
        return Counter({keyword: len(middles) for keyword, middles in self.middles.items()})

    def right_hits(self, hits: Hits) -> list[tuple[int, float]]:
        """Likeliest first, each hit takes the nearest free occurrence that is near enough."""
        free = {keyword: list(middles) for keyword, middles in self.middles.items()}
        right = []
        for keyword, start, end, posterior in sorted(hits.spans(free), key=lambda span: -span[3]):
            middles, middle = free[keyword], (start + end) / 2
            after = bisect_left(middles, middle)
            near = [
                (abs(middles[n] - middle), n) for n in (after - 1, after) if 0 <= n < len(middles)
            ]
            if near and min(near)[0] <= self.max_distance:
                del middles[min(near)[1]]
                right.append((keyword, posterior))
        return right


class TextReferences:
    def __init__(self, data: DataDir, trie: PhraseTrie) -> None:
        self.name = data.text_path
        self._counts = count_in_texts(data.text(), trie)
        self.unmet = set(self._counts)

    def truth(self, key: str, place: Place) -> TextTruth | None:
        self.unmet.discard(key)
        return TextTruth(self._counts[key]) if key in self._counts else None

    def left_out(self) -> str:
        """Describe the references that no lattice was judged by, if there are any."""
        keys = sorted(self.unmet)
        return f"{len(keys)} with a reference but no lattice: {some_keys(keys)}" if keys else ""


def _ctm_of_rttm(text: bytes) -> bytes:
    """The words of an RTTM file, line for line."""
    rows = map(bytes.split, text.split(b"\n"))
    return b"\n".join(b" ".join(row[1:6]) if row[:1] == [b"LEXEME"] else b"" for row in rows)


class _Occurrence(NamedTuple):
    """The middles, in seconds, of a keyword and of its first and last word."""

    middle: float
    first: float
    last: float
    keyword: int


def _timed_occurrences(words: Iterable[object], trie: PhraseTrie) -> list[_Occurrence]:
    timed = [w for w in words if isinstance(w, TimedWord) and w.text not in (NO_WORD, b"<eps>")]
    found = []
    for keyword, first, last in trie.find([word.text for word in timed]):
        one, other = timed[first], timed[last]
        middle = (one.start + other.start + other.duration) / 2
        ends = one.start + one.duration / 2, other.start + other.duration / 2
        found.append(_Occurrence(middle, *ends, keyword))
    return sorted(found)


class TimedReferences:
    """A CTM or RTTM file. It may name utterances, recordings, or their files and channels."""

    def __init__(
        self, path: str, trie: PhraseTrie, data: DataDir | None, frame_shift: float
    ) -> None:
        self.name, self._frame_shift = path, frame_shift
        text = clean_spaces(read_text(open_file(path)))
        if text.startswith(b"LEXEME ") or b"\nLEXEME " in text:
            text = _ctm_of_rttm(text)
        self._channels = data.channels() if data else {}
        self._tracks: dict[str, dict[str, list[_Occurrence]]] = defaultdict(dict)
        for track in parse_ctm(text, path):
            file, channel = decoded(track.recording, None), decoded(track.channel, None)
            self._tracks[file][channel] = _timed_occurrences(first_reading(track.words), trie)
        self.unmet = set(self._tracks)
        self._judged: set[int] = set()

    def _track(self, recording: str) -> list[_Occurrence] | None:
        file, channel = self._channels.get(recording, (recording, ""))
        file = file if file in self._tracks else recording
        channels = self._tracks.get(file, {})
        self.unmet.discard(file)
        if len(channels) > 1 and not channel:
            raise KaldiPyError(
                f"{self.name} has several channels of {file}, and no reco2file_and_channel says "
                "which was decoded"
            )
        # Channel A is called 1 in RTTM files.
        names = (
            (channel, {"A": "1", "B": "2", "1": "A", "2": "B"}.get(channel))
            if channel
            else channels
        )
        return next((channels[name] for name in names if name in channels), None)

    def truth(self, key: str, place: Place) -> TimedTruth | None:
        """An occurrence belongs to the utterance that holds all its words."""
        by_recording = key == place.recording or key not in self._tracks
        track = self._track(place.recording if by_recording else key)
        if track is None:
            return None
        start = place.start if by_recording else 0.0
        if by_recording or place.share:
            span = place.share or (place.start, place.end)
            first, end = (bisect_left(track, (time - place.start + start,)) for time in span)
            track = track[first:end]
        if by_recording:
            track = [each for each in track if place.start <= each.first and each.last < place.end]
        self._judged.update(map(id, track))
        middles = defaultdict(list)
        for each in track:
            middles[each.keyword].append((each.middle - start) / self._frame_shift)
        return TimedTruth(middles, _MAX_DISTANCE_SECONDS / self._frame_shift)

    def left_out(self) -> str:
        """Describe the occurrences that no lattice was judged by, if there are any."""
        files = [
            file
            for file, channels in self._tracks.items()
            for track in channels.values()
            for each in track
            if id(each) not in self._judged
        ]
        named = some_keys(list(dict.fromkeys(files)))
        return f"{len(files)} occurrences that lie in no one lattice: {named}" if files else ""
