"""Reads tables in sequence or by key. `read_value` parses one value from a Source."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.inputs import input_label, open_input
from kaldi_py.table.specifier import ReadSpecifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator
    from typing import Generic, TypeVar

    from kaldi_py.native.source import Source

    Value = TypeVar("Value")
else:
    Value = None

    class Generic:
        """Stands in for `typing.Generic`, whose import would slow every tool's start."""

        def __class_getitem__(cls, parameter):
            return cls


def archive_entries(
    source: Source, read_value: Callable[[Source], Value], permissive: bool = False
) -> Generator[tuple[str, Value]]:
    """Yield each key and value, then close the source.

    When permissive, damage after the first entry ends the archive.
    """
    with source:
        last_key = None
        while True:
            key = None
            try:
                key = source.read_key()
                if key is None:
                    return
                value = read_value(source)
            except KaldiPyError as error:
                after = f": after utterance {printable(last_key)}" if last_key and not key else ""
                located = error.within(source.name + after, key)
                if not permissive or (key and not last_key):
                    raise located from None
                log.warn(f"{located}; the rest is skipped, as the p option allows")
                return
            yield key, value
            last_key = key


def _load(
    key: str, place: str, read_value: Callable[[Source], Value], permissive: bool
) -> Value | None:
    try:
        if place.endswith("]") and "[" in place:
            raise KaldiPyError("a range in brackets applies to matrices only")
        with open_input(place) as source:
            value = read_value(source)
            if place.endswith("|"):
                source.read_all()  # A command's status is known only at the end of its output.
            return value
    except KaldiPyError as error:
        located = error.within(input_label(place), key)
        if not permissive:
            raise located from None
        log.warn(f"{located}; skipped, as the p option allows")
        return None


def _script_values(
    specifier: ReadSpecifier, read_value: Callable[[Source], Value]
) -> Generator[tuple[str, Value]]:
    from kaldi_py.table.script import script_entries

    for key, place in script_entries(specifier.target):
        value = _load(key, place, read_value, specifier.permissive)
        if value is not None:
            yield key, value


def read_table(
    rspecifier: str, read_value: Callable[[Source], Value]
) -> Generator[tuple[str, Value]]:
    specifier = ReadSpecifier(rspecifier)
    if specifier.is_script:
        return _script_values(specifier, read_value)
    # What survives in a damaged gzip file is gunzip's decision, so `p` runs the real one.
    source = open_input(specifier.target, in_process=not specifier.permissive)
    return archive_entries(source, read_value, specifier.permissive)


def table_label(rspecifier: str) -> str:
    """Return how messages refer to a table."""
    return input_label(ReadSpecifier(rspecifier).target)


def key_bytes(key: str) -> bytes:
    """Return the bytes of a key, by which keys sort."""
    return key.encode(errors="surrogateescape")


class TableLookup(Generic[Value]):
    """Finds values by key. An archive is read as far as needed, and what is passed over is `held`.

    With `release`, the caller asks for each key once, so a value is dropped when handed out:
    two archives in the same order then stream. Leaving the `with` block reads an archive to
    its end, because a key reported missing may lie behind damage or a broken `s` promise.
    `entries`, if given, are read in place of the archive.
    """

    def __init__(
        self,
        rspecifier: str,
        read_value: Callable[[Source], Value],
        release: bool = False,
        entries: Iterator[tuple[str, Value]] | None = None,
    ) -> None:
        self._specifier = ReadSpecifier(rspecifier)
        self.name = input_label(self._specifier.target)
        self._read_value = read_value
        self._release = release or self._specifier.once
        self.held: dict[str, Value] = {}
        self._seen: set[str] = set()
        self._last_read = self._last_asked = b""
        self._places: dict[str, str] | None = None
        # Whether every entry is indexed or has been read, so that no stream is in use.
        self.is_complete = self._specifier.is_script
        if self._specifier.is_script:
            from kaldi_py.table.script import script_index

            self._places = script_index(self._specifier.target)
        else:
            self._entries = entries or read_table(rspecifier, read_value)

    def _admit(self, key: str) -> None:
        """Note a key that was just read, refusing one that repeats or breaks the `s` promise."""
        if key in self._seen:
            raise KaldiPyError("it occurs twice").within(self.name, key)
        self._seen.add(key)
        if self._specifier.sorted:
            if key_bytes(key) < self._last_read:
                raise KaldiPyError("out of order, despite the s option").within(self.name, key)
            self._last_read = key_bytes(key)

    def _read_next(self) -> bool:
        for key, value in self._entries:
            self._admit(key)
            self.held[key] = value
            return True
        self.is_complete = True
        return False

    def get(self, key: str) -> Value | None:
        """Return the value, or None if the table lacks it."""
        specifier = self._specifier
        if self._places is not None:
            place = self._places.get(key)
            return _load(key, place, self._read_value, specifier.permissive) if place else None
        held, seen = self.held, self._seen
        asked_before = self._release and key in seen and key not in held
        if specifier.sorted or specifier.called_sorted:
            self._seek_in_order(key)
        elif key not in seen:
            for found, value in self._entries:
                if found == key and self._release:
                    seen.add(key)
                    return value
                self._admit(found)
                held[found] = value
                if found == key:
                    return value
            self.is_complete = True
        if asked_before:
            raise KaldiPyError("it is asked for twice").within(self.name, key)
        return held.pop(key, None) if self._release else held.get(key)

    def _seek_in_order(self, key: str) -> None:
        """Read as far as the key, making use of the `s` and `cs` promises."""
        specifier, wanted = self._specifier, key_bytes(key)
        if specifier.called_sorted:
            if wanted < self._last_asked:
                cause = "asked for out of order, despite the cs option"
                raise KaldiPyError(cause).within(self.name, key)
            self._last_asked = wanted
        while True:
            if specifier.sorted and specifier.called_sorted:
                while self.held and key_bytes(oldest := next(iter(self.held))) < wanted:
                    del self.held[oldest]
            if key in self.held or self._last_read > wanted or not self._read_next():
                return

    def __enter__(self) -> TableLookup[Value]:
        return self

    def close(self, read_to_end: bool = True) -> None:
        if self._places is None:
            while read_to_end and self._read_next():
                self.held.clear()
            self._entries = iter(())  # Dropping a generator closes its stream.

    def __exit__(self, error_type: object, *details: object) -> None:
        self.close(read_to_end=error_type is None)


class ExhaustiveLookup(TableLookup[Value]):
    """Hands out every entry once: by key, and then the others through `rest`."""

    def __init__(
        self,
        rspecifier: str,
        read_value: Callable[[Source], Value],
        entries: Iterator[tuple[str, Value]] | None = None,
    ) -> None:
        super().__init__(rspecifier, read_value, release=True, entries=entries)
        self._specifier.called_sorted = False  # It would drop the entries that are passed over.

    def get(self, key: str) -> Value | None:
        value = super().get(key)
        if self._places:
            self._places.pop(key, None)
        return value

    def rest(self) -> Generator[tuple[str, Value]]:
        for key in list(self._places or self.held):
            if (value := self.get(key)) is not None:
                yield key, value
        while self._places is None and self._read_next():
            yield self.held.popitem()
