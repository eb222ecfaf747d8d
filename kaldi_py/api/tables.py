"""`kaldi_py.read_lattices` and `kaldi_py.write_lattices`."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Iterator, Mapping

from kaldi_py.api.files import Path, load_words
from kaldi_py.api.lattice import Lattice
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.io import codec
from kaldi_py.recipe.lattice_files import named_lattices, once_each
from kaldi_py.table.reader import TableLookup
from kaldi_py.table.specifier import ReadSpecifier, is_specifier
from kaldi_py.table.writer import TableWriter


class LatticeTable:
    """Iterate over it for (key, lattice) pairs, which streams, or look lattices up by key.

    A look-up in an scp reads just that lattice. In an archive it reads as far as the key and keeps
    what it passes, unless the specifier promises order with `s,cs`.
    """

    def __init__(self, source: Path, words: Path | None = None) -> None:
        self._source = os.fspath(source)
        self._symbols = load_words(words)
        self._lookup: TableLookup | None = None
        self._unread = self._read(unique=True)
        self._passed: dict[str, Lattice] = {}
        self._failure: KaldiPyError | None = None
        self._lock = threading.Lock()
        if is_specifier(self._source):
            ReadSpecifier(self._source)
        elif self._source != "-" and not os.path.exists(self._source):
            raise KaldiPyError(f"{self._source}: no such file or directory")

    def __iter__(self) -> Iterator[tuple[str, Lattice]]:
        return self._read(unique=os.path.isdir(self._source))

    def _read(self, unique: bool) -> Iterator[tuple[str, Lattice]]:
        entries = named_lattices([self._source], codec.read_lattice)
        symbols = self._symbols
        return (
            (key, Lattice._wrap(core, symbols))
            for _, key, core in (once_each(entries) if unique else entries)
        )

    def _find(self, key: str) -> Lattice | None:
        if is_specifier(self._source):
            self._lookup = self._lookup or TableLookup(self._source, codec.read_lattice)
            core = self._lookup.get(key)
            return None if core is None else Lattice._wrap(core, self._symbols)
        while key not in self._passed and (entry := next(self._unread, None)):
            self._passed[entry[0]] = entry[1]
        return self._passed.get(key)

    def get(self, key: str) -> Lattice | None:
        with self._lock:
            try:
                lattice = self._find(key)
            except KaldiPyError as error:
                self._failure = error
                raise
            # Reading stopped at the damage, so a key beyond it is not known to be absent.
            if lattice is None and self._failure:
                raise self._failure
            return lattice

    def __getitem__(self, key: str) -> Lattice:
        lattice = self.get(key)
        if lattice is None:
            raise KeyError(key)
        return lattice

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __repr__(self) -> str:
        return f"<LatticeTable of {self._source}>"


def read_lattices(source: Path, words: Path | None = None) -> LatticeTable:
    """The lattices of a decode directory, an archive file, or any Kaldi specifier.

    `words` is words.txt or its directory. A string that is a specifier may run a command, as in
    Kaldi; a `pathlib.Path` is always a file.
    """
    if isinstance(source, os.PathLike) and is_specifier(os.fspath(source)):
        source = os.path.abspath(source)
    return LatticeTable(source, words)


def write_lattices(
    target: Path, lattices: Mapping[str, Lattice] | Iterable[tuple[str, Lattice]]
) -> int:
    """Write to a Kaldi specifier or a binary archive file, gzipped if `*.gz`, and count them.

    A file is replaced only once all the lattices are written.
    """
    wspecifier = os.fspath(target)
    if isinstance(target, os.PathLike) or not is_specifier(wspecifier):
        wspecifier = f"ark:{os.path.abspath(wspecifier)}"
    count = 0
    with TableWriter(wspecifier, codec.write_lattice) as writer:
        for key, lattice in lattices.items() if isinstance(lattices, Mapping) else lattices:
            writer.write(key, lattice._core)
            count += 1
    return count
