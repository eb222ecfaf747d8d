"""The loop over a table that every tool runs: in order, counted, and naming a key that fails."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.reader import TableLookup, read_table, table_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from kaldi_py.native.source import Source
    from kaldi_py.table.writer import TableWriter


class Skip(Exception):
    """Raised by a driver's work to leave its entry out. The warning names the key as `{key}`."""


def _in_threads(
    work: Callable[[Any], object],
    entries: Iterator[tuple[str, Any]],
    is_quick: Callable[[Any], bool],
    most_threads: int,
) -> Iterator[tuple[str, object]]:
    """Yield each key with the result of the work, or with what it raised."""
    from kaldi_py.native.parallel import is_crowded, ordered_map, usable_cores

    def attempt(entry: tuple[str, Any]) -> tuple[str, object]:
        try:
            return entry[0], work(entry[1])
        except (Skip, KaldiPyError) as error:
            return entry[0], error.with_traceback(None)

    threads = min(usable_cores(), most_threads)
    return ordered_map(attempt, entries, threads, lambda entry: is_quick(entry[1]) or is_crowded())


def _delivered(outcome: Any) -> Any:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


class TableDriver:
    """Applies some work to each entry of a table. `done` and `skipped` count the entries so far.

    The table is opened at once, so that a missing input stops a tool before it opens an output.
    `entries`, if given, stand for its content. A value that `is_quick` is not worth a thread.
    """

    def __init__(
        self,
        rspecifier: str,
        read_value: Callable[[Source], object],
        is_quick: Callable[[Any], bool] = lambda value: False,
        entries: Iterator[tuple[str, Any]] | None = None,
    ) -> None:
        self.name = table_label(rspecifier)
        self.done = self.skipped = 0
        self._entries = entries or read_table(rspecifier, read_value)
        self._is_quick = is_quick
        self._joined: list[tuple[TableLookup[Any], str]] = []

    def join(
        self,
        rspecifier: str,
        read_value: Callable[[Source], object],
        release: bool = False,
        if_missing: str = "",
    ) -> str:
        """Give the work one more argument, its key's value in this table, and return the name.

        A key that the table lacks gives None, or the error `if_missing`. With `release` a key may
        come only once, and tables in the same order then stream.
        """
        table = TableLookup(rspecifier, read_value, release)
        self._joined.append((table, if_missing))
        return table.name

    def error(self, key: str, cause: str | KaldiPyError) -> KaldiPyError:
        """Return an error that names this table and the key."""
        return (KaldiPyError(cause) if isinstance(cause, str) else cause).within(self.name, key)

    def _rows(self) -> Iterator[tuple[str, list[Any]]]:
        for key, value in self._entries:
            row = [value]
            for table, if_missing in self._joined:
                row.append(joined := table.get(key))
                if joined is None and if_missing:
                    raise KaldiPyError(if_missing).within(table.name, key)
            yield key, row
        for table, _ in self._joined:
            table.close()

    def map[Result](
        self, work: Callable[..., Result], threaded: bool = False, most_threads: int = 0
    ) -> Iterator[tuple[str, Result]]:
        """Yield each key with the result of `work` on its values, unless that raises `Skip`.

        `threaded` pays when `work` spends well over 100 microseconds an entry without the GIL.
        It uses every usable core, or `most_threads` if that is fewer and not 0.
        """
        entries: Iterator[tuple[str, Any]] = self._entries
        step, is_quick = work, self._is_quick
        if self._joined:
            entries = self._rows()
            step, is_quick = lambda row: work(*row), lambda row: self._is_quick(row[0])
        if threaded:
            entries, step = _in_threads(step, entries, is_quick, most_threads), _delivered
        for key, value in entries:
            try:
                result = step(value)
            except Skip as skip:
                log.warn(str(skip).replace("{key}", printable(key), 1))
                self.skipped += 1
            except KaldiPyError as error:
                raise self.error(key, error) from None
            else:
                self.done += 1
                yield key, result

    def write(
        self, work: Callable[..., object], writer: TableWriter, threaded: bool = False
    ) -> None:
        """Write each result of `map` under its key, and close the writer."""
        with writer:
            for key, result in self.map(work, threaded):
                writer.write(key, result)

    def finish(self, summary: str) -> int:
        """Log the summary and return the exit status, which is 1 if nothing was done."""
        log.info(summary)
        return 0 if self.done else 1
