"""icefall's `recogs-*.txt`: for each utterance, `id:<TAB>ref=['A', 'B']` and the same for `hyp`."""

from __future__ import annotations

import ast
import re
import warnings

from kaldi_py.errors import KaldiPyError
from kaldi_py.text.formats.fields import Wanted, as_key
from kaldi_py.text.segments import Segment

_LINE = re.compile(r"(?:(.+?):\s+)?(ref|hyp|timestamp_ref|timestamp_hyp)=(.*)")
_PLAIN_LIST = re.compile(r"\[(?:'[^'\\]*'(?:, )?)*\]")


def parse_icefall(text: str, wanted: Wanted) -> list[Segment]:
    """Early versions wrote no ids."""
    segments = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line:
            continue
        if not (match := _LINE.fullmatch(line)):
            raise KaldiPyError(f"line {number}: expected an id, a colon, and ref= or hyp=")
        if match[2] == wanted.side[:3]:
            words = _sentence(match[3], number).encode(errors="backslashreplace").split()
            segments.append(Segment(as_key(match[1] or ""), [*words], line=number))
    return segments


def _sentence(value: str, number: int) -> str:
    if not value.startswith(("['", '["', "[]")):
        return value
    if _PLAIN_LIST.fullmatch(value):
        return " ".join(value.split("'")[1::2])
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return " ".join(ast.literal_eval(value))
    except SyntaxError, ValueError, TypeError, RecursionError:
        raise KaldiPyError(f"line {number}: the list of words is not valid") from None
