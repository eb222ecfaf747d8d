"""A data directory: what was said, by whom, and where in which recording."""

from __future__ import annotations

import os
from collections import namedtuple

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.inputs import open_file
from kaldi_py.table.text import clean_spaces, read_mapping, read_rows, read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kaldi_py.recipe.filters import Filters


class Stretch(namedtuple("Stretch", ["recording", "start", "seconds"])):
    """Where an utterance lies in a recording. `seconds` is None if it runs to the end."""

    recording: str
    start: float
    seconds: float | None


class DataDir:
    """Each reader but `text` gives None or nothing where its file is absent."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        if not os.path.isdir(self.path):
            raise KaldiPyError(f"{self.path}: no such directory")
        self.text_path = f"{self.path}/text"
        self._text: bytes | None = None

    def file(self, name: str) -> str | None:
        """The path of a file such as `stm`, if it is there."""
        path = f"{self.path}/{name}"
        return path if os.path.exists(path) else None

    def text(self) -> bytes:
        """The references as Kaldi's scripts expect them, line for line."""
        if self._text is None:
            self._text = clean_spaces(read_text(open_file(self.text_path)))
        return self._text

    def filtered_text(self, filters: Filters) -> bytes:
        """The references as the recipe scores them: the content of `test_filt.txt`."""
        lines = self.text().split(b"\n")
        return filters.reference(b"".join([line + b"\n" for line in lines if line.strip()]))

    def speakers(self) -> dict[str, str] | None:
        path = self.file("utt2spk")
        return read_mapping(path) if path else None

    def segments(self) -> dict[str, Stretch] | None:
        path = self.file("segments")
        return read_segments(path) if path else None

    def durations(self) -> dict[str, float]:
        """From `utt2dur`."""
        rows = _rows(path, (2,)) if (path := self.file("utt2dur")) else ()
        return {key: _seconds(seconds, place) for place, (key, seconds) in rows}

    def channels(self) -> dict[str, tuple[str, str]]:
        """The file and channel under which NIST's tools know each recording."""
        rows = _rows(path, (3,)) if (path := self.file("reco2file_and_channel")) else ()
        return {recording: (file, channel) for _, (recording, file, channel) in rows}


def _rows(path: str, widths: tuple[int, ...]) -> Iterator[tuple[str, list[str]]]:
    """Each line's place, for messages, and its fields. No key may occur twice."""
    keys = set()
    for number, fields in read_rows(path):
        place = f"{path}: line {number}"
        if len(fields) not in widths:
            raise KaldiPyError(f"{place}: expected {widths[0]} fields, found {len(fields)}")
        if fields[0] in keys:
            raise KaldiPyError(f"{place}: '{printable(fields[0])}' is listed twice")
        keys.add(fields[0])
        yield place, fields


def _seconds(text: str, place: str) -> float:
    try:
        if 0 <= float(text) < 1e9:
            return float(text)
    except ValueError:
        pass
    raise KaldiPyError(f"{place}: '{printable(text)}' is not a time in seconds")


def read_segments(path: str) -> dict[str, Stretch]:
    segments = {}
    for place, (key, recording, first, last, *_) in _rows(path, (4, 5)):
        start = _seconds(first, place)
        to_the_end = last.partition(".")[0] == "-1"
        seconds = None if to_the_end else _seconds(last, place) - start
        if seconds is not None and seconds <= 0:
            raise KaldiPyError(f"{place}: the segment does not end after its start")
        segments[key] = Stretch(recording, start, seconds)
    return segments
