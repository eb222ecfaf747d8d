"""Reads references and hypotheses as Kaldi `text`, sclite `trn`, or plain parallel lines."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.inputs import input_label, open_file, open_input
from kaldi_py.table.text import clean_lines, clean_spaces, is_utf8
from kaldi_py.text.transcripts import Transcripts

FORMATS = ("auto", "kaldi", "trn", "lines")
_TRN_LINE = re.compile(rb"(.*)\(([^()\s]+)\)\s*")
_LIKE_AN_ID = re.compile(rb"[0-9_]")
_SAMPLE_LINES = 1000


def read_utf8(path: str, encoding: str | None = None) -> bytes:
    """Clean lines of a file, or of standard input for `-`. With no encoding, any bytes pass."""
    with open_input(path) if path == "-" else open_file(path) as source:
        return as_utf8(source.read_all(), input_label(path), encoding)


def as_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    try:
        data = data.decode(encoding).encode() if encoding else data
    except LookupError:
        raise KaldiPyError(f"'{encoding}' is not a known text encoding") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise KaldiPyError(f"{name}: line {line}: the text is not {encoding}") from None
    return clean_spaces(clean_lines(data, name))


def read_texts(
    sources: Sequence[str | os.PathLike[str] | Transcripts],
    format: str = "auto",
    encoding: str | None = None,
) -> tuple[list[Transcripts], list[str]]:
    """A reference followed by any number of hypothesis files, and the format of each."""
    if format not in FORMATS:
        raise KaldiPyError(f"the format must be one of {', '.join(FORMATS)}, not '{format}'")
    names = [s.name if isinstance(s, Transcripts) else input_label(os.fspath(s)) for s in sources]
    texts = [
        s.text if isinstance(s, Transcripts) else read_utf8(os.fspath(s), encoding) for s in sources
    ]
    _check_same_encoding(texts, names)
    formats = _guess_formats(texts, names) if format == "auto" else [format] * len(texts)
    if "lines" in formats:
        texts = _numbered(texts, names)
    sets: list[Transcripts] = []
    for text, name, kind in zip(texts, names, formats, strict=True):
        keyed = _from_trn(text, name) if kind == "trn" else text
        sets.append(Transcripts(keyed, name, sets[0] if sets else None))
    return sets, formats


def read_replacements(path: str, encoding: str | None = None) -> list[tuple[str, str]]:
    """Lines of `old new`, or of `old words<TAB>new words`."""
    text = read_utf8(path, encoding)
    if not is_utf8(text):
        raise KaldiPyError(f"{path}: the text is not UTF-8; name its encoding with --encoding")
    table = []
    for number, line in enumerate(text.decode().split("\n"), 1):
        fields = [f.strip() for f in line.split("\t")] if "\t" in line else line.split()
        if line.strip():
            if not fields[0] or len(fields) < 2 or any(fields[2:]):
                raise KaldiPyError(
                    f"{path}: line {number}: expected the old text, a tab, and the new text"
                )
            table.append((fields[0], fields[1]))
    if not table:
        raise KaldiPyError(f"{path}: the replacement table is empty")
    return table


def _check_same_encoding(texts: list[bytes], names: list[str]) -> None:
    kinds = {is_utf8(t): name for t, name in zip(texts, names, strict=True) if not t.isascii()}
    if len(kinds) > 1:
        raise KaldiPyError(
            f"{kinds[True]} is UTF-8 but {kinds[False]} is not, so equal words would differ; "
            "convert it with iconv"
        )


def _is_trn_content(line: bytes) -> bool:
    return bool(line.strip()) and not line.startswith(b";;")


def _guess_formats(texts: list[bytes], names: list[str]) -> list[str]:
    heads = [text.split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES] for text in texts]
    samples = [list(filter(_is_trn_content, head)) for head in heads]
    formats = ["trn" if _looks_like_trn(sample) else "kaldi" for sample in samples]
    if "trn" in formats or not samples[0]:
        return formats
    first_words = [[line.split()[0] for line in sample] for sample in samples]
    if any(map(_look_like_ids, first_words)):
        return formats
    keys = set(first_words[0])
    if len(keys) == len(first_words[0]) and any(map(keys.issuperset, first_words[1:])):
        raise KaldiPyError(
            f"{names[0]}: cannot tell if '{printable(first_words[0][0])}' is an utterance id or "
            "a word; give --format kaldi or --format lines"
        )
    return ["lines"] * len(texts)


def _look_like_ids(words: list[bytes]) -> bool:
    """Most have a digit or an underscore. A lone digit is as likely a spoken one."""
    return 2 * sum(len(word) > 1 and bool(_LIKE_AN_ID.search(word)) for word in words) > len(words)


def _looks_like_trn(lines: list[bytes]) -> bool:
    ids = {match[2] for match in map(_TRN_LINE.fullmatch, lines) if match}
    return 2 * len(ids) > len(lines)


def _from_trn(text: bytes, name: str) -> bytes:
    lines = []
    for number, line in enumerate(text.split(b"\n"), 1):
        if not _is_trn_content(line):
            lines.append(b"")
        elif match := _TRN_LINE.fullmatch(line):
            lines.append(match[2] + b" " + match[1])
        else:
            raise KaldiPyError(f"{name}: line {number}: a trn line must end in (utterance-id)")
    return b"\n".join(lines)


def _numbered(texts: list[bytes], names: list[str]) -> list[bytes]:
    """Line numbers become keys. A blank line is a silent utterance, unless blank in all files."""
    used = [text.rstrip().count(b"\n") + 1 for text in texts]
    for text, name in zip(texts, names, strict=True):
        if (count := text.count(b"\n")) < max(used):
            raise KaldiPyError(
                f"plain lines must pair up, but {name} has {count} and "
                f"{names[used.index(max(used))]} has {max(used)}; "
                "if they start with utterance ids, give --format kaldi"
            )
    rows = zip(*(text.split(b"\n") for text in texts), strict=False)
    spoken = [(number, row) for number, row in enumerate(rows, 1) if b"".join(row).strip()]
    sides = range(len(texts))
    return [b"".join([b"%d %b\n" % (n, row[side]) for n, row in spoken]) for side in sides]
