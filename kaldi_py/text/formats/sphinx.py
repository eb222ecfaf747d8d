"""CMU Sphinx's match files, `words (id score)`, and its transcriptions, `<s> words </s> (id)`."""

from __future__ import annotations

import re

from kaldi_py.errors import KaldiPyError
from kaldi_py.text.formats.trn import is_content, split_trn_line
from kaldi_py.text.segments import Segment

_NOT_WORDS = (b"<s>", b"</s>", b"<sil>")
_PRONUNCIATION = re.compile(rb"(?<=\S)\([0-9]+\)(?!\S)")


def parse_sphinx(text: bytes) -> list[Segment]:
    """Sentence marks and pauses are no words, and `read(2)` is a pronunciation of `read`."""
    segments = []
    for number, line in enumerate(text.split(b"\n"), 1):
        if is_content(line):
            parts = split_trn_line(line)
            if not parts or len(fields := parts[1].split()) not in (1, 2):
                raise KaldiPyError(f"line {number}: it must end in (utterance-id score)")
            words = _PRONUNCIATION.sub(b"", parts[0]).split()
            segments.append(
                Segment(fields[0], [w for w in words if w not in _NOT_WORDS], line=number)
            )
    return segments
