"""An STM that is filtered once and then scores any number of CTMs, as hubscr.pl would."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.nist.filtering import TextFilter
from kaldi_py.metrics.nist.notation import Notation
from kaldi_py.metrics.nist.pairing import Pairs, in_time_order, timelines
from kaldi_py.metrics.nist.scores import Scores
from kaldi_py.metrics.sclite import ScliteAligner
from kaldi_py.text.formats.ctm import parse_ctm
from kaldi_py.text.formats.stm import parse_stm, parse_subset_labels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.metrics.sclite import Tally
    from kaldi_py.text.formats.glm import Glm


def hub_notation(characters: bool) -> Notation:
    """Return sclite's `-D -F`, and for `characters` also `-c NOASCII DH -e utf-8`."""
    notation = Notation(optional_words=True, fragments=True)
    if characters:
        notation.characters = notation.keep_ascii = notation.drop_hyphens = True
        notation.encoding = "utf-8"
    return notation


class _FoldingFilter(TextFilter):
    """Goes on to the lower case in which sclite compares and reports words."""

    def rewrite(self, text: bytes) -> bytes:
        return super().rewrite(text).lower()


class TimedReference:
    """The segments of an STM under the rules of a GLM. `name` is the file's, for messages."""

    def __init__(self, stm: bytes, name: str, glm: Glm) -> None:
        self.name = name
        self.labels = parse_subset_labels(stm)
        segments = in_time_order(
            parse_stm(_FoldingFilter(glm, "stm", "ref").rewrite_lines(stm, name), name)
        )
        for each in segments:
            each.recording, each.channel = each.recording.lower(), each.channel.lower()
            each.speaker, each.labels = each.speaker.lower(), tuple(map(bytes.lower, each.labels))
        self.timelines = timelines(segments)
        if not any(any(line.is_scored) for line in self.timelines.values()):
            raise KaldiPyError(f"{name} has no segments to score")
        self._filter = _FoldingFilter(glm, "ctm", "hyp")
        self._aligners: dict[Notation, ScliteAligner] = {}

    def pair(self, ctm: bytes, name: str) -> Pairs:
        """Filter a CTM's words, and give each to its segment."""
        tracks = parse_ctm(ctm, name, fold_tracks=True)
        for track in tracks:
            track.recording, track.channel = track.recording.lower(), track.channel.lower()
            try:
                track.words = self._filter.rewrite_timed(track.words)
            except KaldiPyError as error:
                raise error.within(name) from None
        pairs = Pairs(self.timelines, tracks)
        pairs.require_shared(self.name, name)
        return pairs

    def tallies(self, pairs: Pairs, notation: Notation) -> list[Tally]:
        """Count the errors of each of the `pairs.segments`."""
        if notation not in self._aligners:
            self._aligners[notation] = ScliteAligner(notation.unit)
        align, cut = self._aligners[notation].align, notation.units_of
        confidences, tallies = pairs.has_confidences, []
        try:
            for segment, heard in pairs.segments:
                tallies.append(align(cut(segment.words), cut(heard)).tally(confidences))
        except KaldiPyError as error:
            raise error.within(f"{self.name}: line {segment.line}") from None
        return tallies

    def scores(self, pairs: Pairs, notation: Notation, title: str, kept: Iterable[int]) -> Scores:
        """Align the segments at the places `kept`, with all that the long reports need."""
        scores = Scores(title, self.name, title, notation)
        scores.labels, scores.is_timed = self.labels, True
        scores.has_confidences = pairs.has_confidences
        for place in kept:
            scores.add(*pairs.segments[place])
        return scores
