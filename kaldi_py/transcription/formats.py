"""A transcript as Kaldi text, as a NIST CTM, and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.reader import key_bytes
from kaldi_py.transcription.words import CONFIDENCE_DIGITS

if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.transcription.transcript import Transcript
    from kaldi_py.transcription.words import Utterance, Word

JSON_VERSION = 1


def as_text(utterances: Iterable[Utterance]) -> str:
    return "".join(
        " ".join([utterance.key, *(word.text for word in utterance.words)]) + "\n"
        for utterance in utterances
    )


def as_ctm(utterances: Iterable[Utterance], channels: dict[str, tuple[str, str]]) -> str:
    """Sorted as sclite needs it. Without `channels`, each recording is channel 1 of itself."""
    tracks: dict[str, list[Word]] = {}
    for utterance in utterances:
        recording = utterance.recording
        if channels and recording not in channels:
            raise KaldiPyError(f"reco2file_and_channel lacks the recording {printable(recording)}")
        track = " ".join(channels.get(recording, (recording, "1")))
        tracks.setdefault(track, []).extend(utterance.words)
    lines = []
    for track in sorted(tracks, key=key_bytes):
        for word in sorted(tracks[track], key=lambda word: word.span[0]):
            start, end = word.span
            confidence = f"{word.confidence:.{CONFIDENCE_DIGITS}f}"
            lines.append(f"{track} {start:.3f} {end - start:.3f} {word.text} {confidence}\n")
    return "".join(lines)


def _word_fields(word: Word) -> dict[str, Any]:
    return {
        "word": word.text,
        "start": word.start,
        "end": word.end,
        "confidence": word.confidence,
        "posterior": round(word.posterior, CONFIDENCE_DIGITS),
        "rivals": [{"word": text or None, "posterior": share} for text, share in word.rivals],
    }


def _utterance_fields(utterance: Utterance) -> dict[str, Any]:
    return {
        "utterance": utterance.key,
        "recording": utterance.recording,
        "untimed": utterance.untimed or None,
        "words": list(map(_word_fields, utterance.words)),
    }


def as_json(transcript: Transcript) -> str:
    """One document, with a line for each utterance."""
    import json

    plan = transcript.plan
    head = {
        "version": JSON_VERSION,
        **plan.weights._asdict(),
        "frame_shift": round(plan.timing.frame_shift, 9) if plan.timing else None,
        "calibrated": transcript.calibrated,
    }
    fields = map(_utterance_fields, transcript.utterances)
    lines = ",\n".join(json.dumps(each, ensure_ascii=False) for each in fields)
    return f'{json.dumps(head)[:-1]}, "utterances": [\n{lines}\n]}}\n'
