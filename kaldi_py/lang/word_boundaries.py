"""`phones/word_boundary.int`: where in a word each phone stands."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.inputs import input_label
from kaldi_py.table.text import read_rows

PLACES = ("nonword", "singleton", "begin", "internal", "end")


def read_word_boundaries(name: str, literal: bool = True) -> dict[int, str]:
    """Read each phone's member of PLACES, from a path or from an rxfilename."""
    places: dict[int, str] = {}
    for number, fields in read_rows(name, literal):
        phone, place = fields[0], " ".join(fields[1:])
        if not (phone.isascii() and phone.isdigit() and len(phone) < 10 and place in PLACES):
            raise KaldiPyError(
                f"{input_label(name)}: line {number}: expected a phone's number and one of "
                f"{', '.join(PLACES)}; found '{printable(' '.join(fields), 40)}'"
            )
        if places.setdefault(int(phone), place) != place:
            raise KaldiPyError(f"{input_label(name)}: line {number}: phone {phone} is listed twice")
    if not places:
        raise KaldiPyError(f"{input_label(name)}: the file lists no phones")
    return places
