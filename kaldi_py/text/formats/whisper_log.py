"""What Whisper and whisper.cpp print: `[00:00.000 --> 00:02.000]  words`, for one recording."""

from __future__ import annotations

import re

from kaldi_py.errors import KaldiPyError
from kaldi_py.text.segments import Segment

_TIMES = re.compile(rb"\s*\[[0-9:.]+ --> [0-9:.]+\]")
_PREAMBLE = (b"Detecting language", b"Detected language")


def parse_whisper_log(text: bytes) -> list[Segment]:
    words = []
    for number, line in enumerate(text.split(b"\n"), 1):
        if times := _TIMES.match(line):
            words += line[times.end() :].split()
        elif line.strip() and not line.startswith(_PREAMBLE):
            raise KaldiPyError(f"line {number}: it must start with [start --> end]")
    return [Segment(b"", [*words])]
