"""The files that the API takes by name, each read once however many lattices use it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from numbers import Integral
from typing import Any

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lang.symbols import SymbolTable, read_symbols

Path = str | os.PathLike[str]
Words = Path | Mapping[int, str] | Mapping[str, int]

_latest_mapping: tuple[dict[Any, Any], SymbolTable] | None = None


@lru_cache(maxsize=8)
def _load(read: Callable[..., Any], paths: tuple[str, ...], versions: object) -> Any:
    return read(*paths)


def _version(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None  # The reader reports it.
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def load[Loaded](read: Callable[..., Loaded], *paths: Path) -> Loaded:
    names = tuple(os.fspath(path) for path in paths)
    return _load(read, names, tuple(map(_version, names)))


def _table_of(words: Mapping[Any, Any]) -> SymbolTable:
    """A loop passes the same mapping again and again, and comparing is quicker than hashing."""
    global _latest_mapping
    if (latest := _latest_mapping) and latest[0] == words:
        return latest[1]
    lines = []
    for pair in words.items():
        word, number = pair if isinstance(pair[0], str) else reversed(pair)
        spelling = word.encode(errors="surrogateescape") if isinstance(word, str) else b""
        if not isinstance(number, Integral) or spelling.split() != [spelling]:
            raise KaldiPyError(f"words=: {printable(repr(pair))} is not one word and an integer")
        lines.append(b"%b %d\n" % (spelling, int(number)))
    _latest_mapping = latest = dict(words), SymbolTable(b"".join(lines), "words=")
    return latest[1]


def load_words(words: Words | None) -> SymbolTable | None:
    """A words.txt, the directory that holds one, or a mapping between words and ids, either way."""
    if words is None:
        return None
    if isinstance(words, Mapping):
        return _table_of(words)
    return load(read_symbols, os.path.join(words, "words.txt") if os.path.isdir(words) else words)
