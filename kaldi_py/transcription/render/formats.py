"""A transcript as Kaldi text, as a NIST CTM, and as JSON, written an utterance at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.native.sink import Sink
from kaldi_py.recipe.outputs import OutputKind
from kaldi_py.table.reader import key_bytes
from kaldi_py.table.text import is_utf8
from kaldi_py.transcription.utterance import write_track

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from kaldi_py.transcription.transcript import Transcript
    from kaldi_py.transcription.utterance import TranscribedUtterance

    # Called with the sink filled by whole entries, which it may drain.
    EndEntry = Callable[[], object]
    Writer = Callable[[Transcript, Sink, EndEntry], None]

JSON_VERSION = 1
CTM_FILE = OutputKind("a CTM", rb"\S+ \S+ \d+\.\d{3} \d+\.\d{3} ")


def as_string(write: Writer, transcript: Transcript) -> str:
    sink = Sink()
    write(transcript, sink, lambda: None)
    return sink.take().decode(errors="surrogateescape")


def require_utf8(utterances: Iterable[TranscribedUtterance]) -> None:
    for spellings in {id(each.spellings): each.spellings for each in utterances}.values():
        if not is_utf8(b" ".join(spellings)):
            word = next(word for word in spellings if not is_utf8(word))
            raise KaldiPyError(
                f"the word '{printable(word, 30)}' is not UTF-8; "
                f"name the encoding, as in {option('encoding', 'gbk')}"
            )


def write_text(transcript: Transcript, sink: Sink, end_entry: EndEntry) -> None:
    for utterance in transcript.utterances:
        utterance.write_text(sink)
        end_entry()


def write_ctm(transcript: Transcript, sink: Sink, end_entry: EndEntry) -> None:
    """Sorted as sclite needs it. Without `channels`, each recording is channel 1 of itself."""
    transcript.require_times()
    channels = transcript.channels
    tracks: dict[bytes, list[TranscribedUtterance]] = {}
    for utterance in transcript.utterances:
        recording = utterance.recording
        if channels and recording not in channels:
            raise KaldiPyError(f"reco2file_and_channel lacks the recording {printable(recording)}")
        track = " ".join(channels[recording]) if channels else f"{recording} 1"
        tracks.setdefault(key_bytes(track), []).append(utterance)
    for name in sorted(tracks):
        write_track(sink, name, tracks[name])
        end_entry()


def write_json(transcript: Transcript, sink: Sink, end_entry: EndEntry) -> None:
    """One document, with a line for each utterance."""
    import json

    require_utf8(transcript.utterances)
    weighting, shift = transcript.decoding.weighting, transcript.frame_shift
    head = {
        "version": JSON_VERSION,
        "lm_weight": float(weighting.lm_weight),
        "penalty": float(weighting.penalty),
        "decode_mbr": transcript.decoding.mbr_beam is not None,
        "frame_shift": shift and round(shift, 9),
        "calibrated": transcript.calibrated,
    }
    sink.write_text(f'{json.dumps(head)[:-1]}, "utterances": [')
    separator = b"\n"
    for utterance in transcript.utterances:
        sink.write(separator)
        utterance.write_json(sink)
        end_entry()
        separator = b",\n"
    sink.write(b"\n]}\n")
