"""The files that the API takes by name, each read once however many lattices use it."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from kaldi_py.lang.symbols import SymbolTable, read_symbols

Path = str | os.PathLike[str]
Loaded = TypeVar("Loaded")


@lru_cache(maxsize=8)
def _load(read: Callable[..., Any], paths: tuple[str, ...], versions: object) -> Any:
    return read(*paths)


def _version(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None  # The reader reports it.
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def load(read: Callable[..., Loaded], *paths: Path) -> Loaded:
    names = tuple(os.fspath(path) for path in paths)
    return _load(read, names, tuple(map(_version, names)))


def load_words(words: Path | None) -> SymbolTable | None:
    """A words.txt, or the directory that holds one."""
    if words is None:
        return None
    return load(read_symbols, os.path.join(words, "words.txt") if os.path.isdir(words) else words)
