"""Reads STM, CTM and trn files, under GLM rules, into transcripts whose keys pair up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.nist.filtering import TextFilter
from kaldi_py.metrics.nist.notation import Notation
from kaldi_py.metrics.nist.pairing import Pairs, in_time_order, timelines
from kaldi_py.metrics.sclite import ScliteAligner, Tally
from kaldi_py.text.formats.ctm import parse_ctm
from kaldi_py.text.formats.glm import Glm, read_glm
from kaldi_py.text.formats.stm import parse_stm, parse_subset_labels
from kaldi_py.text.formats.trn import is_content, split_trn_line
from kaldi_py.text.rules import TextRules
from kaldi_py.text.segments import (
    Segment,
    TimedWord,
    first_reading,
    format_words,
    spelling,
)
from kaldi_py.text.transcripts import Transcripts

TIMED_FORMATS = ("stm", "ctm")


@dataclass
class NistTexts:
    """`sets` is the reference and then each hypothesis, in sclite's notation.

    If the files were `timed`, the keys are those of the reference's `segments`. `notes` has, for
    each hypothesis, what its reader should be told. `subsets` maps the title of each category of
    STM labels to the title of each key's label.
    """

    sets: list[Transcripts]
    notes: list[list[str]]
    timed: bool = False
    segments: dict[str, Segment] = field(default_factory=dict)
    speakers: dict[str, str] = field(default_factory=dict)
    subsets: dict[str, dict[str, str]] = field(default_factory=dict)
    pairs: list[Pairs] = field(default_factory=list)

    def cross_entropy(self, index: int, rules: TextRules) -> float | None:
        """Compute sclite's normalised cross entropy of the confidences of one hypothesis.

        It is that of the CTM's own words, so of the `rules` only case counts. There is none
        without confidences, or if the words are all right or all wrong.
        """
        if not (self.timed and self.pairs[index].has_confidences):
            return None
        segments = self.pairs[index].segments
        notation = Notation(optional_words=True, fragments=True)
        notation.case_sensitive = not rules.ignore_case
        aligner = ScliteAligner(lambda word: notation.unit(notation.folded(word)))
        tallies = (aligner.align(said.words, items).tally(True) for said, items in segments)
        entropy = Tally(tallies).cross_entropy
        return entropy if entropy == entropy else None


def read_nist(
    texts: Sequence[bytes],
    names: Sequence[str],
    formats: Sequence[str],
    glm: str | None = None,
    ignore_case: bool = True,
    encoding: str | None = None,
) -> NistTexts:
    """Read the clean text of a reference and its hypotheses, as "stm", "ctm", "trn" or "kaldi".

    Timed files, and any files with a `glm`, go through hubscr.pl's filter.
    """
    timed = [format in TIMED_FORMATS for format in formats]
    if any(timed) and not all(timed):
        raise KaldiPyError(
            f"{names[timed.index(True)]} has times and {names[timed.index(False)]} has none, so "
            "their words cannot be paired; score a CTM against an STM, or text against text"
        )
    rules = read_glm(glm, encoding) if glm else Glm()
    respell = bytes.upper if ignore_case else bytes
    filters = [
        TextFilter(rules, format, "hyp" if index else "ref", respell)
        for index, format in enumerate(formats)
    ]
    if timed[0]:
        return _read_timed(texts, names, formats, filters)
    sets: list[Transcripts] = []
    spellings: dict[bytes, bytes] = {}
    for text, name, format, text_filter in zip(texts, names, formats, filters, strict=True):
        text = text_filter.rewrite_lines(text, name) if glm else text
        if format == "trn":
            text = _keyed(text, name, spellings if ignore_case else None)
        sets.append(Transcripts(text, name, sets[0] if sets else None))
        if not spellings:
            keys = (sets[0].line(index).partition(b" ")[0] for index in range(len(sets[0])))
            spellings.update((key.lower(), key) for key in keys)
    return NistTexts(sets, [[] for _ in sets[1:]])


def _keyed(text: bytes, name: str, spellings: dict[bytes, bytes] | None) -> bytes:
    """Turn trn into Kaldi's text. An id that differs from a known one only in case becomes it."""
    lines = text.split(b"\n")
    for index, line in enumerate(lines):
        if not is_content(line):
            lines[index] = b""
            continue
        words, ids = split_trn_line(line) or (b"", b"")
        if not ids.strip():
            raise KaldiPyError(f"{name}: line {index + 1}: a trn line must end in (utterance-id)")
        key = ids.split()[0]
        lines[index] = (spellings.get(key.lower(), key) if spellings else key) + b" " + words
    return b"\n".join(lines)


def _read_segments(text: bytes, name: str, format: str, text_filter: TextFilter) -> list[Segment]:
    """Read and filter an STM or a CTM. As in sclite, case does not tell tracks apart."""
    if format == "stm":
        segments = parse_stm(text_filter.rewrite_lines(text, name), name)
    else:
        segments = parse_ctm(text, name, fold_tracks=True)
        for track in segments:
            try:
                track.words = text_filter.rewrite_timed(track.words)
            except KaldiPyError as error:
                raise error.within(name, _shown(track.key)) from None
    for segment in segments:
        segment.recording, segment.channel = segment.recording.lower(), segment.channel.lower()
    return segments


def _read_timed(
    texts: Sequence[bytes], names: Sequence[str], formats: Sequence[str], filters: list[TextFilter]
) -> NistTexts:
    said, *heard = map(_read_segments, texts, names, formats, filters, strict=True)
    said = in_time_order(said)
    _number_repeated_keys(said)
    reference = timelines(said)
    result = NistTexts([], [], timed=True)
    for segments, text, name, format in zip(heard, texts[1:], names[1:], formats[1:], strict=True):
        pairs = Pairs(reference, _as_tracks(segments) if format == "stm" else segments)
        if format == "stm":
            _pair_equal_segments(pairs, said, segments)
        pairs.require_shared(names[0], name)
        result.pairs.append(pairs)
        result.notes.append(_notes(pairs, text, name, names[0]))
    scored = [segment for segment, _ in Pairs(reference, []).segments]
    sides = [[(segment, segment.words) for segment in scored], *(p.segments for p in result.pairs)]
    for side, name in zip(sides, names, strict=True):
        lines = b"\n".join(b"%b %b" % (s.key, format_words(words)) for s, words in side)
        result.sets.append(Transcripts(lines, name, result.sets[0] if result.sets else None))
    result.segments = {_shown(segment.key): segment for segment in scored}
    speakers: dict[bytes, str] = {}
    for key, segment in result.segments.items():
        speaker = segment.speaker or segment.key
        result.speakers[key] = speakers.setdefault(speaker.lower(), _shown(speaker))
    result.subsets = _subsets(result.segments, texts[0])
    return result


def _shown(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def _number_repeated_keys(segments: list[Segment]) -> None:
    """Two speakers may have segments with the same times."""
    counts: dict[bytes, int] = {}
    for segment in segments:
        count = counts[segment.key] = counts.get(segment.key, 0) + 1
        segment.key += b"-%d" % count if count > 1 else b""


def _as_tracks(segments: list[Segment]) -> list[Segment]:
    """Give the words of a hypothesis STM equal shares of their segments' times."""
    tracks: dict[tuple[bytes, bytes], Segment] = {}
    for segment in in_time_order(segments):
        words = list(map(spelling, first_reading(segment.words)))
        start = segment.start or 0
        share = ((segment.end or 0) - start) / max(len(words), 1)
        track = tracks.setdefault((segment.recording, segment.channel), segment.with_words([]))
        track.words += (TimedWord(word, start + n * share, share) for n, word in enumerate(words))
    return list(tracks.values())


def _pair_equal_segments(pairs: Pairs, said: list[Segment], heard: list[Segment]) -> None:
    """Where two STMs have the same segments, pair those, as they may overlap in time."""
    heard = in_time_order(heard)
    places = [[(s.recording, s.channel, s.start, s.end) for s in side] for side in (said, heard)]
    if places[0] == places[1]:
        words = {ours.key: theirs.words for ours, theirs in zip(said, heard, strict=True)}
        pairs.segments = [(segment, words[segment.key]) for segment, _ in pairs.segments]


def _notes(pairs: Pairs, text: bytes, name: str, reference_name: str) -> list[str]:
    notes = pairs.notes(reference_name, name)
    if b"<ALT_BEGIN>" in text:
        notes.append(
            f"The alternatives in {name} count as in sclite. hubscr.pl's sorting takes them apart, "
            "so it finds more errors."
        )
    return notes


def _subsets(segments: dict[str, Segment], text: bytes) -> dict[str, dict[str, str]]:
    """The first label of each segment is in the first category, and so on."""
    declared = parse_subset_labels(text)
    categories = [_shown(label.title) for label in declared if label.is_category]
    titles = {label.key.lower(): label.title for label in declared if not label.is_category}
    subsets: dict[str, dict[str, str]] = {}
    for key, segment in segments.items():
        for place, label in enumerate(segment.labels):
            if label:
                category = "".join(categories[place : place + 1]) or f"label {place + 1}"
                title = titles.get(label.lower()) or label
                subsets.setdefault(category, {})[key] = _shown(title.replace(b"//", b" "))
    return {title: members for title, members in subsets.items() if len(set(members.values())) > 1}
