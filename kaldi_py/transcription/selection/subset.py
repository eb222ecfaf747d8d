"""Writes a data directory that has some of another's utterances."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.inputs import open_file
from kaldi_py.table.reader import key_bytes
from kaldi_py.table.text import read_text

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

    from kaldi_py.recipe.data_dir import DataDir

# A file's name says what its keys are. An stm is left out, since it belongs with the old text.
_KEYS_OF_PREFIX = {"utt2": "utterance", "spk2": "speaker", "reco2": "recording"}
_KEYS_OF_NAME = {
    "segments": "utterance",
    "feats.scp": "utterance",
    "vad.scp": "utterance",
    "cmvn.scp": "speaker",
    "wav.scp": "recording",
}
_MADE_ANEW = ("utt2spk", "spk2utt", "reco2utt")
_COPIED = ("frame_shift",)


def _kind_of_keys(name: str) -> str | None:
    """A name with a dot, as in `utt2spk.bak`, is no table of Kaldi's."""
    kinds = (kind for prefix, kind in _KEYS_OF_PREFIX.items() if name.startswith(prefix))
    is_table = name.isidentifier() and name not in _MADE_ANEW
    return _KEYS_OF_NAME.get(name) or (next(kinds, None) if is_table else None)


def _table(rows: Mapping[bytes, bytes]) -> bytes:
    return b"".join(b"%b %b" % row + b"\n" for row in sorted(rows.items()))


def _lines_of(path: str, kind: str, keys: Iterable[bytes]) -> bytes:
    """The values stay as they are, since they may be commands or paths."""
    lines: dict[bytes, bytes] = {}
    for number, line in enumerate(read_text(open_file(path)).split(b"\n"), 1):
        if (line := line.strip()) and lines.setdefault(key := line.split(None, 1)[0], line) != line:
            raise KaldiPyError(f"{path}: line {number}: '{printable(key)}' is listed twice")
    try:
        return b"".join([lines[key] + b"\n" for key in sorted(keys)])
    except KeyError as error:
        raise KaldiPyError(
            f"{path} lacks the {kind} {printable(error.args[0])}; run utils/fix_data_dir.sh"
        ) from None


def subset_files(data: DataDir, texts: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each file of a directory with just these utterances' texts.

    Without `utt2spk`, each utterance is its own speaker.
    """
    speakers, segments = data.speakers() or {}, data.segments() or {}
    speaker_of = {key_bytes(key): key_bytes(speakers.get(key, key)) for key in texts}
    by_speaker: dict[bytes, list[bytes]] = {}
    for key in sorted(speaker_of):
        by_speaker.setdefault(speaker_of[key], []).append(key)
    yield "text", _table({key_bytes(key): key_bytes(text) for key, text in texts.items()})
    yield "utt2spk", _table(speaker_of)
    yield "spk2utt", _table({speaker: b" ".join(own) for speaker, own in by_speaker.items()})
    recordings = {segments[key].recording if key in segments else key for key in texts}
    wanted: dict[str, Iterable[bytes]] = {
        "utterance": speaker_of,
        "speaker": by_speaker,
        "recording": list(map(key_bytes, recordings)),
    }
    # `segments` comes first, since an utterance that it lacks would pass for a recording.
    for name in sorted(os.listdir(data.path), key=lambda name: (name != "segments", name)):
        path = f"{data.path}/{name}"
        if name in _COPIED:
            yield name, read_text(open_file(path))
        elif (kind := _kind_of_keys(name)) and os.path.isfile(path):
            yield name, _lines_of(path, kind, wanted[kind])
