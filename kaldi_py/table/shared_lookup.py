"""Look-ups by key for a program that lives on: through threads, forks and interrupts."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator

from kaldi_py.errors import KaldiPyError, StreamError
from kaldi_py.native.source import Source
from kaldi_py.table.reader import TableLookup, table_label
from kaldi_py.table.specifier import ReadSpecifier


class SharedLookup[Value]:
    """Finds values in a table, which it opens at the first look-up.

    A forked child cannot share its parent's place in a stream, and an interrupt may lose that
    place, so after either the table is opened afresh. `name` is an rspecifier, or else the file
    or directory whose keys and values `entries()` yields.
    """

    def __init__(
        self,
        name: str,
        read_value: Callable[[Source], Value],
        entries: Callable[[], Iterator[tuple[str, Value]]] | None = None,
    ) -> None:
        self._rspecifier = f"ark:{name}" if entries else name
        self._read_value, self._entries = read_value, entries
        self._lookup: TableLookup[Value] | None = None
        self._read_before: dict[str, Value] = {}
        self._failure: KaldiPyError | None = None
        self._process, self._lock = os.getpid(), threading.Lock()
        self._lost_place = False

    def get(self, key: str) -> Value | None:
        """Return the key's value, or None if the whole table lacks it."""
        if self._process != os.getpid():
            self._process, self._lock = os.getpid(), threading.Lock()
            self._lost_place |= not (self._lookup and self._lookup.is_complete)
        with self._lock:
            if self._lost_place and self._lookup:
                self._read_before |= self._lookup.held
            if key in self._read_before:
                return self._read_before[key]
            if self._lost_place or not self._lookup:
                self._lookup = self._open()
            self._lost_place = True
            try:
                value = self._lookup.get(key)
            except KaldiPyError as error:
                self._failure, self._lost_place = error, False
                raise
            self._lost_place = False
            # Reading stopped at the damage, so a key beyond it is not known to be absent.
            if value is None and self._failure:
                raise self._failure
            return value

    def _open(self) -> TableLookup[Value]:
        target = ReadSpecifier(self._rspecifier).target
        is_special = os.path.exists(target) and not (
            os.path.isfile(target) or os.path.isdir(target)
        )
        if self._lookup and (target in ("", "-") or is_special):
            raise StreamError(
                f"{table_label(self._rspecifier)} can be read only once, so look-ups cannot go on "
                "after a fork or an interrupt; save it to a file first"
            )
        entries = self._entries() if self._entries else None
        return TableLookup(self._rspecifier, self._read_value, entries=entries)
