"""Reads transcripts from a file or from any Kaldi table of words."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.errors import StreamError
from kaldi_py.table.inputs import input_label, open_file, open_input
from kaldi_py.table.reader import key_bytes, read_table
from kaldi_py.table.specifier import ReadSpecifier
from kaldi_py.table.text import clean_lines, clean_spaces, read_text
from kaldi_py.text.transcripts import Transcripts


def parse_transcripts(text: bytes, name: str, like: Transcripts | None = None) -> Transcripts:
    """From text as people save it."""
    return Transcripts(clean_spaces(clean_lines(text, name)), name, like)


def read_transcripts(path: str, like: Transcripts | None = None) -> Transcripts:
    return Transcripts(clean_spaces(read_text(open_file(path))), path, like)


def read_transcript_table(rspecifier: str, like: Transcripts | None = None) -> Transcripts:
    return Transcripts(*read_table_text(rspecifier), like)


def read_table_text(rspecifier: str) -> tuple[bytes, str]:
    """Return a table's clean lines, and its name for messages."""
    specifier = ReadSpecifier(rspecifier)
    if specifier.is_script:
        lines = read_table(rspecifier, lambda source: source.read_line())
        text = b"".join(key_bytes(key) + b" " + line + b"\n" for key, line in lines)
    else:
        with open_input(specifier.target, in_process=not specifier.permissive) as source:
            try:
                text = source.read_all()
            except StreamError as error:
                if not specifier.permissive:
                    raise
                log.warn(f"{error}; what it gave is used, as the p option allows")
                text = source.read_buffered()
    name = input_label(specifier.target)
    return clean_spaces(clean_lines(text, name)), name
