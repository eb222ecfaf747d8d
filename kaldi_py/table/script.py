"""Kaldi's scp files: a key, then where its value is."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError
from kaldi_py.table.inputs import input_label, open_input
from kaldi_py.table.text import clean_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def script_entries(name: str) -> Iterator[tuple[str, str]]:
    with open_input(name) as source:
        number = 0
        while source.peek() >= 0:
            for line in clean_lines(source.read_line(), source.name).splitlines() or [b""]:
                number += 1
                fields = line.strip().split(None, 1)
                if len(fields) == 1:
                    raise KaldiPyError(f"{source.name}: line {number}: expected a key and a file")
                if fields:
                    yield fields[0].decode(errors="surrogateescape"), os.fsdecode(fields[1])


def script_index(name: str) -> dict[str, str]:
    places: dict[str, str] = {}
    for key, place in script_entries(name):
        if key in places:
            raise KaldiPyError("it is listed twice").within(input_label(name), key)
        places[key] = place
    return places
