"""Scores the files of one system as the sclite program does, which takes them as they are."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, printable, some_keys
from kaldi_py.metrics.nist.pairing import Pairs, named, timelines
from kaldi_py.table.text import is_utf8
from kaldi_py.text.formats.ctm import parse_ctm
from kaldi_py.text.formats.stm import parse_stm, parse_subset_labels
from kaldi_py.text.formats.trn import parse_trn
from kaldi_py.text.segments import TimedWord, every_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.metrics.nist.scores import Scores
    from kaldi_py.text.segments import Segment

ID_KINDS = ("rm", "swb", "spu_id", "wsj", "sp")
# Words that a filter has split may overlap the next, by less than this many seconds.
_HARMLESS_DISORDER = 5


def _prepare(scores: Scores, texts: list[bytes]) -> list[bytes]:
    """Take the subset labels from both files, and fold their case."""
    labels = (label for text in texts for label in parse_subset_labels(text))
    distinct = {(x.is_category, x.key, x.title, x.description): x for x in labels}
    scores.labels = list(distinct.values())
    for text, name in zip(texts, (scores.reference_name, scores.hypothesis_name), strict=True):
        has_wide_letters = (
            scores.notation.encoding in ("gb", "euc") and max(text, default=0) >= 0xE0
        )
        if has_wide_letters and is_utf8(text):
            raise KaldiPyError(
                f"{name} is UTF-8, whose characters would be cut in half as GB; "
                "score it with sclite's -e utf-8"
            )
    return list(map(scores.notation.folded, texts))


def _disorder(tracks: list[list[float]]) -> bool:
    return any(
        later < earlier - _HARMLESS_DISORDER
        for starts in tracks
        if starts != sorted(starts)
        for earlier, later in zip(starts, starts[1:], strict=False)
    )


def score_ctm(scores: Scores, stm: bytes, ctm: bytes) -> list[str]:
    """Add an STM's segments to `scores`, and return what the user should be told."""
    names = scores.reference_name, scores.hypothesis_name
    stm, ctm = _prepare(scores, [stm, ctm])
    reference = timelines(parse_stm(stm, names[0]))
    if not reference:
        raise KaldiPyError(f"{names[0]} has no segments")
    tracks = parse_ctm(ctm, names[1], in_time_order=False)
    pairs = Pairs(reference, tracks)
    if pairs.unreferenced:
        raise KaldiPyError(f"{names[1]} has {named(pairs.unreferenced)}, which {names[0]} lacks")
    words = (word for track in tracks for word in every_word(track.words))
    scores.has_confidences = any(
        isinstance(w, TimedWord) and w.confidence is not None for w in words
    )
    scores.is_timed = True
    for segment, heard in pairs.segments:
        scores.add(segment, heard)
    starts = [[segment.start or 0 for segment in line.segments] for line in reference.values()]
    starts += [
        [w.start for w in track.words if type(w) is TimedWord and w.duration] for track in tracks
    ]
    notes = pairs.notes(*names)
    if _disorder(starts):
        notes.append(
            f"{names[0]} or {names[1]} is not in order of time, so words go to the wrong segments, "
            "as in SCTK; hubscr.pl and `kaldi-py wer` sort them."
        )
    return notes


def _speaker(key: bytes, id_kind: str) -> bytes | None:
    if id_kind in ("sp", "wsj"):
        return b"(%b)" % key if id_kind == "sp" else (key + b")")[:3]
    speaker, mark, _ = key.partition(b"-" if b"-" in key else b"_")
    return speaker if mark else None


def _by_key(segments: list[Segment], name: str, may_repeat: bool) -> dict[bytes, Segment]:
    found: dict[bytes, Segment] = {}
    for segment in segments:
        first = found.setdefault(segment.key, segment)
        if first is not segment and not (may_repeat and first.words == segment.words):
            cause = KaldiPyError(f"it occurs twice, also on line {first.line}")
            raise cause.within(f"{name}: line {segment.line}", printable(segment.key))
    return found


def score_trn(scores: Scores, reference: bytes, hypothesis: bytes, id_kind: str) -> list[str]:
    """Add the utterances that the hypothesis has, and return what the user should be told."""
    names = scores.reference_name, scores.hypothesis_name
    texts = _prepare(scores, [reference, hypothesis])
    said = _by_key(parse_trn(texts[0], names[0]), names[0], may_repeat=True)
    heard = _by_key(parse_trn(texts[1], names[1]), names[1], may_repeat=False)
    if strangers := [printable(key) for key in heard if key not in said]:
        raise KaldiPyError(f"{names[0]} lacks {len(strangers)} ids: {some_keys(strangers)}")
    if not heard:
        raise KaldiPyError(f"{names[1]} has no utterances")
    speaker, nameless = b"", []
    for key, segment in heard.items():
        if (named_speaker := _speaker(key, id_kind)) is None:
            nameless.append(printable(key))
        speaker = said[key].speaker = speaker if named_speaker is None else named_speaker
        scores.add(said[key], segment.words)
    notes = []
    if nameless:
        notes.append(f"{len(nameless)} ids have no - or _ after a speaker: {some_keys(nameless)}.")
    if skipped := [printable(key) for key in said if key not in heard]:
        notes.append(
            f"{len(skipped)} references lack a hypothesis, so are left out: {some_keys(skipped)}."
        )
    return notes
