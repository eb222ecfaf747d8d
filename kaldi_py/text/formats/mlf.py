"""HTK's master label files: a quoted file name, a label on each line, and a full stop."""

from __future__ import annotations

import re

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.text.segments import Segment

HEADER = b"#!MLF!#"
_NAME = re.compile(rb'"(?:\*/)?(.+?)(?:\.\w+)?"')
_FIELD = re.compile(rb"""(["'])((?:\\.|(?!\1)[^\\])*)\1(?!\S)|(\S+)""")
_ESCAPE = re.compile(rb"\\([0-3][0-7][0-7]|.)")
_NUMBER = re.compile(rb"[-+]?[0-9.]+(?:e[-+]?[0-9]+)?")


def parse_mlf(text: bytes) -> list[Segment]:
    """Of the transcriptions that `///` separates, the first is the recogniser's best."""
    segments: list[Segment] = []
    is_open = is_first = False
    for number, line in enumerate(map(bytes.strip, text.split(b"\n")), 1):
        try:
            if not line or (line == HEADER and not is_open):
                continue
            if not is_open:
                if not (name := _NAME.fullmatch(line)):
                    raise KaldiPyError(f"expected a file name in quotes, not {printable(line, 40)}")
                segments.append(Segment(b"%20".join(name[1].split()), [], line=number))
                is_open = is_first = True
            elif line in (b".", b"///"):
                is_open, is_first = line != b".", False
            elif line.endswith((b'.lab"', b'.rec"')):
                raise KaldiPyError("a file name, but no full stop has ended the labels before it")
            elif is_first:
                segments[-1].words += _label(line).split()
        except KaldiPyError as error:
            raise error.within(f"line {number}") from None
    if is_open:
        raise KaldiPyError("no full stop ends these labels").within(f"line {segments[-1].line}")
    return segments


def _label(line: bytes) -> bytes:
    """From `[start [end]] label [score]`. HTK writes bytes past ASCII in octal."""
    fields = [match[3] or match[2] for match in _FIELD.finditer(line)]
    for _ in range(2):
        if len(fields) > 1 and fields[0].isdigit():
            del fields[0]
    if not all(map(_NUMBER.fullmatch, fields[1:])):
        raise KaldiPyError("the line has more than one label; write words alone, one on each line")
    return _ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if m[1][1:] else m[1], fields[0])
