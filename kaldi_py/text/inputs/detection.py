"""Tells a file's format from its suffix or its first lines, and asks where two would fit."""

from __future__ import annotations

import os
import re

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.text.formats.ids import file_stem, look_like_ids

FORMATS = """
auto kaldi lines trn stm ctm json jsonl csv tsv srt vtt mlf sphinx icefall whisper whole
""".split()
# Kaldi text or plain lines. Only the other side can settle which.
PLAIN = "plain"
SUFFIXES = {f".{name}": name for name in "json jsonl csv tsv srt vtt mlf stm ctm".split()}
_SAMPLE_LINES = 1000
# Whole recordings make long lines, and a few of those show too little.
_FEWEST_LINES = 20

_OPENINGS = {
    "vtt": rb"WEBVTT\s",
    "mlf": rb"#!MLF!#",
    "srt": rb"(?:\d+\s*\n\s*)?\d+:\d\d:\d\d[,.]\d+\s*-->",
    "whisper": rb"(?:Detect[^\n]* language[^\n]*\n)*\[[0-9:.]+ --> [0-9:.]+\]",
    "json": rb"""(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:|\[\s*"(?:[^"\\\n]|\\.)*"\s*[,\]]""",
    "icefall": rb"(?:\S[^\n]*:\s)?ref=[^\n]*\n(?:\S[^\n]*:\s)?hyp=",
}
# What is not read, and would pass for lines of words.
_OTHER_MARKUP = {
    b"<?xml": "XML",
    b'File type = "ooTextFile': "a Praat file",
    b"[Script Info]": "an ASS subtitle file",
    b"{'": "Python's print of a dictionary",
    b"[{'": "Python's print of a list",
}


def first_lines(text: bytes) -> list[bytes]:
    """Those that are neither blank nor NIST's comments."""
    end = text.find(b"\n", 50 * _SAMPLE_LINES)
    if end >= 0 and text.count(b"\n", 0, end) < _FEWEST_LINES:
        end = -1
    lines = text[: end if end >= 0 else None].split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    return [line for line in lines if line.strip() and not line.startswith((b";;", b"**"))]


def suffix_of(path: str) -> str:
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


def detect_format(text: bytes, path: str, as_sclite: bool = False) -> str:
    """sclite counts `<s>` as a word, so for it that mark does not make a trn file Sphinx's."""
    lines = first_lines(text)
    # Kaldi's recipes call these files by their bare suffix.
    name = os.path.basename(path)
    format = name if name in ("stm", "ctm") else SUFFIXES.get(suffix_of(path))
    # Kaldi text with a tab or a space after each id is often saved under this suffix.
    if format and (format != "tsv" or any(b"\t" in line for line in lines)):
        return format
    if not lines:
        return PLAIN
    head = b"\n".join(lines[:3]).lstrip()[:100_000] + b"\n"
    if head[:1] in b"DW#[{0123456789" or b"ref=" in head:
        for format, opening in _OPENINGS.items():
            if re.match(opening, head):
                return format
    if 2 * sum(line.rstrip().endswith(b")") for line in lines) > len(lines):
        if format := _with_ids_last(lines, as_sclite):
            return format
    if format := _with_times(lines) or _with_header(lines):
        return format
    for opening, kind in _OTHER_MARKUP.items():
        if head.startswith(opening):
            raise KaldiPyError(
                f"{path} is {kind}, which cannot be read; save its words in another format, "
                f"or give {option('format', 'lines')} to count the markup too"
            )
    if format := _with_columns(lines):
        raise KaldiPyError(
            f"{path}: cannot tell if '{printable(lines[0], 40)}' is a row of a table; give "
            f"{option('format', format)} if so, and otherwise {option('format', 'kaldi')} or lines"
        )
    return PLAIN


def _with_columns(lines: list[bytes]) -> str | None:
    """In `u1|a b` the id would take in a word, and in `u1<TAB>anna<TAB>a b` a name would be one."""
    tabs = lines[0].strip().count(b"\t")
    if tabs > 1 and all(line.count(b"\t") == lines[0].count(b"\t") for line in lines):
        return "tsv" if len(lines) > 1 and any(b" " in line.strip() for line in lines) else None
    for delimiter in (b"|", b",", b";"):
        if all(delimiter in line.split(None, 1)[0] for line in lines):
            starts = [line.partition(delimiter)[0].strip() for line in lines]
            return "csv" if look_like_ids(starts) and len(set(starts)) == len(starts) else None
    return None


def _with_ids_last(lines: list[bytes], as_sclite: bool) -> str | None:
    ending = re.compile(rb"\(([^()\s]+)( -?[0-9.]+)?\)\s*$")
    matches = [match for line in lines if (match := ending.match(line, max(line.rfind(b"("), 0)))]
    if 2 * len({match[1] for match in matches}) <= len(lines):
        return None
    is_marked = lines[0].lstrip().startswith(b"<s> ") and not as_sclite
    return "sphinx" if is_marked or any(match[2] for match in matches) else "trn"


def _with_times(lines: list[bytes]) -> str | None:
    """Spoken digits are no times, so some time must have a decimal point."""
    if not any(b"." in field for line in lines[:20] for field in line.split(None, 5)[2:5]):
        return None
    from kaldi_py.text.formats.ctm import looks_like_ctm
    from kaldi_py.text.formats.stm import looks_like_stm

    for format, fits in (("ctm", looks_like_ctm), ("stm", looks_like_stm)):
        if 2 * sum(map(fits, lines[:20])) > len(lines[:20]):
            return format
    return None


def _with_header(lines: list[bytes]) -> str | None:
    if not any(delimiter in lines[0] for delimiter in b"\t,;|"):
        return None
    from kaldi_py.text.formats.fields import Wanted
    from kaldi_py.text.formats.spreadsheet import find_header

    wanted = Wanted("reference")
    header = find_header(lines[0].decode(errors="replace"), wanted)
    fields = header.fields if header else []
    if not header or sum(map(wanted.is_text, fields)) + bool(wanted.id_among(fields)) < 2:
        return None
    return "tsv" if header.delimiter == "\t" else "csv"


def is_whisper_log(text: bytes) -> bool:
    return bool(re.match(_OPENINGS["whisper"], text.lstrip()))


def first_words(text: bytes) -> list[bytes]:
    return [line.split(None, 1)[0] for line in first_lines(text)]


def plain_format(texts: list[bytes], name: str) -> str:
    """Chooses between Kaldi text and lines, for files that are all one or all the other."""
    firsts = list(map(first_words, texts))
    if not firsts[0] or any(map(look_like_ids, firsts)):
        return "kaldi"
    are_distinct = all(len(set(words)) > 0.9 * len(words) for words in firsts if words)
    has_words = any(len(line.split()) > 1 for line in first_lines(texts[0]))
    if are_distinct and has_words and any(set(firsts[0]).intersection(f) for f in firsts[1:]):
        raise KaldiPyError(
            f"{name}: cannot tell if '{printable(firsts[0][0], 40)}' is an utterance id or a word; "
            f"give {option('format', 'kaldi')} or {option('format', 'lines')}"
        )
    return "lines"


def has_ids(text: bytes, known: set[bytes]) -> bool:
    """Tells whether a plain file is Kaldi text, given the ids of a file in another format."""
    firsts = first_words(text)
    shared = set(map(file_stem, known)).intersection(map(file_stem, firsts))
    return not firsts or look_like_ids(firsts) or 2 * len(shared) > min(len(firsts), len(known))
