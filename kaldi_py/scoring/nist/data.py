"""What NIST scoring takes from a data directory: the references, and where utterances lie."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.nist.reference import TimedReference
from kaldi_py.text.formats.glm import Glm, read_glm
from kaldi_py.text.formats.reading import read_utf8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.recipe.data_dir import DataDir

    # For each utterance, what its lines of a CTM start with, and its start time.
    Places = dict[bytes, tuple[bytes, float]]


def stm_path(data: DataDir) -> str:
    if path := data.file("stm"):
        return path
    raise KaldiPyError(f"{data.path} has no stm, which NIST scoring takes its references from")


def other_encoding(encoding: str) -> str | None:
    """Return None for the default, under which text passes as bytes whatever it is."""
    return None if encoding.lower() in ("utf-8", "utf8") else encoding


def read_reference(data: DataDir, encoding: str) -> TimedReference:
    stm, glm, other = stm_path(data), data.file("glm"), other_encoding(encoding)
    rules = read_glm(glm, other) if glm else Glm()
    return TimedReference(read_utf8(stm, other), stm, rules)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def utterance_places(data: DataDir, tracks: Iterable[tuple[bytes, bytes]]) -> Places:
    """Place each utterance in the STM, whose recordings and channels are `tracks`.

    Without `segments` an utterance is a recording. Without `reco2file_and_channel` a recording
    keeps its name, and has the one channel that the STM gives it.
    """
    named = {
        _bytes(recording): _bytes(" ".join(track)) for recording, track in data.channels().items()
    }
    channels: dict[bytes, list[bytes]] = {}
    for recording, channel in tracks:
        channels.setdefault(recording, []).append(channel.upper())

    def track_of(recording: bytes) -> bytes:
        found = channels.get(recording.lower(), [b"1"])
        if recording not in named and (named or len(found) > 1):
            raise KaldiPyError(
                f"{data.path}/reco2file_and_channel is needed to tell the file and channel of "
                f"recording {os.fsdecode(recording)}, and does not list it"
            )
        return named.get(recording, b"%b %b" % (recording, found[0])) + b" "

    if (segments := data.segments()) is None:
        keys = named or list(map(_bytes, data.speakers() or ())) or channels
        return {key: (track_of(key), 0.0) for key in keys}
    return {_bytes(key): (track_of(_bytes(s.recording)), s.start) for key, s in segments.items()}
