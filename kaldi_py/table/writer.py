"""Writes tables. `write_value(sink, value, binary)` formats one value."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.table.outputs import FLUSH_BYTES, Output
from kaldi_py.table.reader import key_bytes
from kaldi_py.table.specifier import WriteSpecifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from kaldi_py.native.sink import Sink


class TableWriter:
    """An empty specifier discards what is written and is false, for optional outputs."""

    def __init__(self, wspecifier: str, write_value: Callable[[Sink, Any, bool], object]) -> None:
        self._write_value = write_value
        self._archive: Output | None = None
        self._index: Output | None = None
        self._index_lines: list[str] = []
        self._places: dict[str, str] = {}
        self._wanted = bool(wspecifier)
        if not wspecifier:
            return
        self._specifier = specifier = WriteSpecifier(wspecifier)
        if specifier.archive is None:
            from kaldi_py.table.script import script_index

            self._places = script_index(specifier.script or "-")
            return
        if specifier.script is not None and specifier.archive.endswith(".gz"):
            raise KaldiPyError(f"{wspecifier}: an scp cannot point into a gzip file")
        self._archive = Output(specifier.archive, in_place=specifier.flush)
        if specifier.script is not None:
            try:
                self._index = Output(specifier.script, in_place=specifier.flush)
            except BaseException:
                self._archive.close(keep=False)
                raise

    def __bool__(self) -> bool:
        return self._wanted

    def write(self, key: str, value: Any) -> None:
        archive = self._archive
        if archive is None:
            if self._wanted:
                self._write_own_file(key, value)
            return
        if self._index:
            place = f"{self._specifier.archive}:{archive.tell() + len(key_bytes(key)) + 1}"
            self._index_lines.append(f"{key} {place}\n")
        try:
            size = archive.sink.write_entry(key, self._write_value, value, self._specifier.binary)
        except BaseException:
            del self._index_lines[-1:]
            raise
        if self._specifier.flush:
            archive.flush()
            self._write_index()
        elif size >= FLUSH_BYTES:
            archive.flush()

    def write_lines(self, lines: bytes) -> None:
        """Write many entries of one text line each, already formatted with their keys."""
        if self._archive and not self._index:
            self._archive.write(lines)
            return
        for line in lines.split(b"\n")[:-1]:
            key, _, value = line.partition(b" ")
            self.write(key.decode(errors="surrogateescape"), value + b"\n")

    def _write_index(self) -> None:
        """Index the entries that the archive holds by now, as a reader may be following."""
        if self._index:
            self._index.write("".join(self._index_lines))
            self._index.flush()
            self._index_lines.clear()

    def _write_own_file(self, key: str, value: Any) -> None:
        if key in self._places:
            with Output(self._places[key]) as output:
                self._write_value(output.sink, value, self._specifier.binary)
        elif not self._specifier.permissive:
            raise KaldiPyError("no file is listed for it").within(str(self._specifier.script), key)

    def close(self, keep: bool = True) -> None:
        finished = False
        try:
            if self._archive:
                self._archive.close(keep)
            if keep:
                self._write_index()
            finished = keep
        finally:
            if self._index:
                self._index.close(finished)

    def __enter__(self) -> TableWriter:
        return self

    def __exit__(self, error_type: object, *details: object) -> None:
        self.close(keep=error_type is None)
