"""Reads each lattice of a decode once, on all usable cores, and decodes it for every cell."""

from __future__ import annotations

import os

from kaldi_py.native.parallel import Task, cancel, usable_cores
from kaldi_py.recipe.lattice_files import duplicate_error
from kaldi_py.scoring.hypotheses import Hypotheses, LatticeFeed, cell_text
from kaldi_py.table.inputs import open_file
from kaldi_py.table.int_vector import IntVector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Protocol

    from kaldi_py.lang.symbols import SymbolTable
    from kaldi_py.scoring.decoders import CellDecoder

    class Worker(Protocol):
        def add_batch(self, feed: LatticeFeed) -> int:
            """Work on some of a file's lattices and count them. 0 means that none is left."""


class _Schedule:
    """Threads start the largest files first, then help with those that are still being read."""

    def __init__(self, paths: list[str], progress: Callable[[int], object]) -> None:
        self._paths = paths
        self._progress = progress
        self._waiting = sorted(range(len(paths)), key=lambda file: os.path.getsize(paths[file]))
        self._read_ahead = len(paths) < usable_cores()
        self._open: dict[int, LatticeFeed] = {}
        self.stopped = False

    def work(self, share: Worker) -> None:
        try:
            while (file := self._next_file()) is not None:
                feed = LatticeFeed(open_file(self._paths[file], read_ahead=self._read_ahead), file)
                self._open[file] = feed
                self._drain(feed, share)
                del self._open[file]
            for feed in list(self._open.values()):
                self._drain(feed, share)
        except BaseException:
            self.stopped = True
            raise

    def _next_file(self) -> int | None:
        try:
            return None if self.stopped else self._waiting.pop()
        except IndexError:
            return None

    def _drain(self, feed: LatticeFeed, share: Worker) -> None:
        while not self.stopped and (count := share.add_batch(feed)):
            self._progress(count)


def decode_files(
    paths: list[str],
    new_decoder: Callable[[], CellDecoder],
    symbols: SymbolTable,
    progress: Callable[[int], object] = lambda count: None,
) -> Iterator[bytes]:
    """Each cell's hypotheses as text, with the utterances in the order of the files."""
    decoders = [new_decoder() for _ in range(usable_cores())]
    shares = decode_shares(paths, decoders, symbols, progress)
    return merged_texts(shares, paths, decoders[0].num_cells)


def decode_shares(
    paths: list[str],
    decoders: list[CellDecoder],
    symbols: SymbolTable,
    progress: Callable[[int], object] = lambda count: None,
) -> list[Hypotheses]:
    """A thread's share for each decoder."""
    shares = [Hypotheses(decoder, symbols) for decoder in decoders]
    share_out(paths, shares, progress)
    return shares


def share_out(
    paths: list[str], workers: Sequence[Worker], progress: Callable[[int], object]
) -> None:
    """Give each lattice of the files to one of the workers, each of which has a thread."""
    schedule = _Schedule(paths, progress)
    helpers = [Task(schedule.work, worker).start() for worker in workers[1:]]
    try:
        schedule.work(workers[0])
        for helper in helpers:
            helper.result()
    finally:
        cancel(helpers)


def merged_texts(shares: list[Hypotheses], paths: list[str], num_cells: int) -> Iterator[bytes]:
    """Put the threads' shares in order, and refuse a key that occurs twice."""
    places = [
        (*place, owner, entry)
        for owner, share in enumerate(shares)
        for entry, place in enumerate(share.places())
    ]
    places.sort()
    file_of_key: dict[bytes, int] = {}
    for file, _, key, _, _ in places:
        if key in file_of_key:
            shown = key.decode(errors="surrogateescape")
            raise duplicate_error(shown, paths[file], paths[file_of_key[key]])
        file_of_key[key] = file
    owners = IntVector([place[3] for place in places])
    entries = IntVector([place[4] for place in places])
    return (cell_text(shares, owners, entries, cell) for cell in range(num_cells))
