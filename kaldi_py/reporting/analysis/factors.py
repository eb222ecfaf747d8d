"""What is known about each utterance: its speaker, its duration, any `utt2<something>` file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.data_dir import read_segments
from kaldi_py.text.formats.reading import read_utf8

# Each utterance's value, as written.
Factor = dict[str, str]

SPEAKER, DURATION, FRAMES, LENGTH = "speaker", "duration", "frames", "length"
_NAMES = {"utt2spk": SPEAKER, "utt2dur": DURATION, "segments": DURATION, "utt2num_frames": FRAMES}
_FACTOR_FILE = re.compile(r"(utt|spk)2[\w-]+|segments")
_NOT_FACTORS = {"spk2utt", "utt2uniq"}


def _read_values(path: str, encoding: str | None) -> Factor:
    """Unlike a speaker, a value may have spaces in it."""
    values: Factor = {}
    for number, line in enumerate(read_utf8(path, encoding).split(b"\n"), 1):
        key, _, value = b" ".join(line.split()).decode(errors="surrogateescape").partition(" ")
        if values.setdefault(key, value) != value:
            raise KaldiPyError("it is listed twice").within(f"{path}: line {number}", key)
    return values


def _segment_lengths(path: str) -> Factor:
    segments = read_segments(path).items()
    return {key: f"{segment.seconds:.3f}" for key, segment in segments if segment.seconds}


def factor_files(data: str) -> list[str]:
    """A data directory's files about utterances and speakers, without backups like `utt2x.bak`."""
    if not os.path.isdir(data):
        raise KaldiPyError(f"{data}: no such directory")
    names = set(filter(_FACTOR_FILE.fullmatch, os.listdir(data))) - _NOT_FACTORS
    if "utt2dur" in names:
        names.discard("segments")
    if names & {"utt2dur", "segments"}:
        names.discard("utt2num_frames")
    if "utt2spk" not in names:
        names = {name for name in names if not name.startswith("spk2")}
    return [path for name in sorted(names) if os.path.isfile(path := f"{data}/{name}")]


def read_factors(paths: Iterable[str], encoding: str | None = None) -> dict[str, Factor]:
    """`utt2snr` gives the factor "snr". A `spk2<something>` file is read through the speakers."""
    factors: dict[str, Factor] = {}
    for path in sorted(paths, key=lambda path: os.path.basename(path).startswith("spk2")):
        file = os.path.basename(path)
        values = _segment_lengths(path) if file == "segments" else _read_values(path, encoding)
        if file.startswith("spk2"):
            if SPEAKER not in factors:
                raise KaldiPyError(f"{path}: it is about speakers, so utt2spk is needed too")
            values = {key: values.get(speaker, "") for key, speaker in factors[SPEAKER].items()}
        name = _NAMES.get(file) or file.removeprefix("utt2").removeprefix("spk2")
        factors[path if name in factors or name == LENGTH else name] = values
    return dict(sorted(factors.items(), key=lambda item: (item[0] != SPEAKER, item[0])))
