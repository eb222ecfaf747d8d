"""Combines any recognisers' CTMs by voting."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from kaldi_py.errors import KaldiPyError, option, printable, some_keys
from kaldi_py.native.sink import Sink
from kaldi_py.progress import Progress
from kaldi_py.table.inputs import open_file, open_input
from kaldi_py.table.reader import key_bytes
from kaldi_py.table.text import clean_spaces, read_text
from kaldi_py.transcription.units import SAMPLED_WORDS, check_unit, shared_unit
from kaldi_py.transcription.utterance import TranscribedUtterance, write_track
from kaldi_py.transcription.voting import Voter

if TYPE_CHECKING:
    from collections.abc import Sequence

JSON_VERSION = 1
NULL_CONFIDENCE = 0.7
# A recogniser may hear nothing in a short utterance, but not where another hears this many words.
_MOST_UNHEARD_WORDS = 50
# Systems that are each two thirds wrong still agree on a third, and unrelated ones on a twentieth.
_LEAST_AGREEMENT = 0.15
_ENOUGH_WORDS = 50
_PUNCTUATION = '.,?!:;"，。？！、：；'


class VotedTranscript(NamedTuple):
    """The elected words of each recording and channel, what they were elected `by`, and in which
    `unit`.
    """

    tracks: dict[tuple[str, str], TranscribedUtterance]
    by: str
    unit: str
    warnings: list[str]

    def ctm(self) -> str:
        sink = Sink()
        for (recording, channel), utterance in self.tracks.items():
            write_track(sink, key_bytes(f"{recording} {channel}"), [utterance])
        return sink.take().decode(errors="surrogateescape")

    def json(self) -> str:
        import json

        fields = ("start", "end", "confidence")
        tracks = [
            {
                "recording": recording,
                "channel": channel,
                "words": [
                    {"word": word.text} | {name: getattr(word, name) for name in fields}
                    for word in utterance.words
                ],
            }
            for (recording, channel), utterance in self.tracks.items()
        ]
        head = {"version": JSON_VERSION, "by": self.by, "unit": self.unit}
        return json.dumps(head | {"tracks": tracks}) + "\n"


def _compared(keep_case: bool, word: bytes) -> bytes:
    """Some recognisers punctuate, and their `Hello,` is another's `HELLO`."""
    text = word.decode(errors="surrogateescape")
    text = text.strip(_PUNCTUATION) or text
    return key_bytes(text if keep_case else text.lower())


def _characters(word: bytes) -> list[bytes]:
    from kaldi_py.text.units import split_units

    try:
        return [unit.encode() for unit in split_units(word.decode(), "mixed")] or [word]
    except UnicodeDecodeError:
        raise KaldiPyError(f"'{printable(word)}' is not UTF-8, so it has no characters") from None


def _plain_ctm(text: bytes, name: str) -> bytes:
    """Check a CTM in full, and leave the first of any alternatives and at most six fields."""
    from kaldi_py.text.formats.ctm import format_ctm, parse_ctm
    from kaldi_py.text.segments import first_reading

    plain = [track.with_words(list(first_reading(track.words))) for track in parse_ctm(text, name)]
    return format_ctm(plain, confidence_digits=6)


def _read(voter: Voter, system: int, name: str) -> None:
    if os.path.isdir(name):
        raise KaldiPyError(f"{name} is a directory; transcribe a decode to a CTM, or use combine")
    text = clean_spaces(read_text(open_input(name) if name == "-" else open_file(name)))
    if not (voter.read(system, text) or voter.read(system, _plain_ctm(text, name))):
        raise KaldiPyError(f"{name}: a time or a confidence is past the limit of 1e9")


def _check_agreement(names: list[str], agreeing: list[int], counts: list[list[int]]) -> None:
    """Words meet by their times, so a system with other times would have its words added."""
    for system in range(1, len(names)):
        words = min(sum(counts[system]), max(map(sum, counts[:system])))
        if words >= _ENOUGH_WORDS and agreeing[system] < _LEAST_AGREEMENT * words:
            raise KaldiPyError(
                f"only {agreeing[system]} of the {sum(counts[system])} words of {names[system]} "
                f"are in {' or '.join(names[:system])} at the same time; the CTMs must be of the "
                "same audio and in the same script, each made at its model's frame shift"
            )


def _check_recordings(names: list[str], tracks: list[str], counts: list[list[int]]) -> list[str]:
    """Refuse CTMs of different recordings, and warn of the few that a system left empty."""
    most = [max(column) for column in zip(*counts, strict=True)]
    for name, own in zip(names, counts, strict=True):
        if not any(own):
            raise KaldiPyError(f"{name} holds no words")
    warnings = []
    for name, own in zip(names, counts, strict=True):
        if not (absent := [track for track, count in enumerate(own) if not count]):
            continue
        longest = max(absent, key=most.__getitem__)
        if 2 * len(absent) >= len(tracks) or most[longest] > _MOST_UNHEARD_WORDS:
            other = next(n for n, row in zip(names, counts, strict=True) if row[longest])
            first = next(track for track, count in zip(tracks, own, strict=True) if count)
            raise KaldiPyError(
                f"the CTMs are not of the same recordings and channels: {name} lacks "
                f"{len(absent)} of {len(tracks)}, such as '{printable(tracks[longest])}' of "
                f"{other}; its own first is '{printable(first)}'"
            )
        listed = some_keys([tracks[track] for track in absent])
        warnings.append(f"{name} has no words, and so no vote, in {len(absent)} of them: {listed}")
    return warnings


def rover(
    ctms: Sequence[str | os.PathLike[str]],
    *,
    by: Literal["count", "confidence"] | None = None,
    null_confidence: float = NULL_CONFIDENCE,
    unit: Literal["word", "char"] | None = None,
    keep_case: bool = False,
    progress: bool = False,
) -> VotedTranscript:
    """Vote among the CTM files of two or more recognisers, best first, on the same recordings.

    Votes go `by` confidence if every word has one, and else by count. `null_confidence` is that of
    a vote for no word. With `unit="char"`, Chinese and the like is voted on by the character, as
    it is by default if the systems cut it into words differently.
    """
    names = [] if isinstance(ctms, str | os.PathLike) else [os.fspath(ctm) for ctm in ctms]
    if len(names) < 2:
        raise KaldiPyError("a vote needs two or more CTM files")
    if by not in (None, "count", "confidence"):
        raise KaldiPyError(f"{option('by')} takes count or confidence, not '{by}'")
    check_unit(unit)
    if not 0 <= null_confidence <= 1:
        raise KaldiPyError(f"{option('null_confidence')} must be from 0 to 1")
    voter = Voter(len(names))
    for system, name in enumerate(names):
        _read(voter, system, name)
    used = unit or shared_unit(voter.first_words(n, SAMPLED_WORDS) for n in range(len(names)))
    if used == "char":
        voter.split_words(_characters)
    tracks = [track.decode(errors="surrogateescape") for track in voter.tracks]
    counts = [voter.word_counts(system) for system in range(len(names))]
    warnings = _check_recordings(names, tracks, counts)
    if used == "char" and not unit:
        warnings.append("voting by the character, since the systems cut words differently")
    lacking = [n for s, n in enumerate(names) if voter.count_confidences(s) < sum(counts[s])]
    if lacking and by == "confidence":
        raise KaldiPyError(f"{lacking[0]}: not every word has a confidence from 0 to 1")
    if lacking and not by and len(lacking) < len(names):
        warnings.append(f"voting by count, since {lacking[0]} lacks confidences from 0 to 1")
    by = by or ("count" if lacking else "confidence")
    voter.prepare(partial(_compared, keep_case), by == "count", not lacking, null_confidence)
    voted = {}
    with Progress("Voting", len(tracks), progress) as advance:
        for _, track in sorted(voter.tracks.items()):
            recording, channel = tracks[track].split(" ")
            try:
                voted[recording, channel] = voter.vote(track, recording)
            except KaldiPyError as error:
                raise error.within(f"recording {printable(recording)}") from None
            advance()
    _check_agreement(names, voter.agreeing, counts)
    return VotedTranscript(voted, by, used, warnings)
