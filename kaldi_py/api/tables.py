"""`kaldi_py.read_lattices` and `kaldi_py.write_lattices`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from kaldi_py.api.files import Path, Words, load_words
from kaldi_py.api.lattice import Lattice
from kaldi_py.api.source import LatticeSource
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.io import codec
from kaldi_py.lattice.lattice import Lattice as Core
from kaldi_py.recipe.lattice_files import once_each
from kaldi_py.recipe.outputs import OutputKind, check_output
from kaldi_py.table.shared_lookup import SharedLookup
from kaldi_py.table.specifier import is_specifier
from kaldi_py.table.writer import TableWriter

_ARCHIVE = OutputKind("an archive of lattices", rb"\S+ (\xd6\xfd\xb2\x7e|\n[\d\n])|\Z", signed=True)


def _keyed(source: LatticeSource, unique: bool) -> Iterator[tuple[str, Core]]:
    entries = source.entries(codec.read_lattice)
    return ((key, core) for _, key, core in (once_each(entries) if unique else entries))


class LatticeTable:
    """Iterate over it for (key, lattice) pairs, which streams, or look lattices up by key.

    A look-up in an scp reads just that lattice. In an archive it reads as far as the key and keeps
    what it passes, unless the specifier promises order with `s,cs`.
    """

    def __init__(self, source: LatticeSource, words: Words | None, aligned: bool | None) -> None:
        self._source, self._words, self._aligned = source, words, aligned
        lang = None if isinstance(words, Mapping) else source.find_lang()
        self._symbols = load_words(lang.words_path if lang else words)
        entries = None if is_specifier(source.name) else partial(_keyed, source, True)
        self._lookup = SharedLookup(source.name, codec.read_lattice, entries)

    @property
    def lmwt(self) -> float:
        """The LM weight that its lattices' methods use when they are given no scale."""
        return self._source.decoding.weighting.lm_weight

    @property
    def wip(self) -> float:
        """The word insertion penalty that goes with `lmwt`."""
        return self._source.decoding.weighting.penalty

    @property
    def frame_shift(self) -> float:
        """The seconds that a frame lasts."""
        from kaldi_py.recipe.timing import find_frame_shift

        return find_frame_shift(self._source.system())

    def _lattice(self, core: Core) -> Lattice:
        return Lattice._wrap(core, self._symbols, self._aligned, source=self._source)

    def __iter__(self) -> Iterator[tuple[str, Lattice]]:
        entries = _keyed(self._source, unique=os.path.isdir(self._source.name))
        return ((key, self._lattice(core)) for key, core in entries)

    def get(self, key: str) -> Lattice | None:
        core = self._lookup.get(key)
        return None if core is None else self._lattice(core)

    def __getitem__(self, key: str) -> Lattice:
        lattice = self.get(key)
        if lattice is None:
            raise KeyError(key)
        return lattice

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return LatticeTable, (self._source, self._words, self._aligned)

    def __repr__(self) -> str:
        return f"<LatticeTable of {self._source.name}>"


def read_lattices(
    source: Path,
    words: Words | None = None,
    *,
    graph: Path | None = None,
    lmwt: float | None = None,
    wip: float | None = None,
    params_from: Path | None = None,
    model: Path | None = None,
    aligned: bool | None = None,
) -> LatticeTable:
    """The lattices of a decode directory, an archive file, or any Kaldi specifier.

    A string that is a specifier may run a command, as in Kaldi; a `pathlib.Path` is always a file.
    A decode brings its own words, weights and model. `words` is a mapping between words and ids,
    or like `graph` a words.txt or its directory. `aligned` says whether each arc is exactly one
    word, which is otherwise found out with the model.
    """
    name = os.fspath(source)
    if isinstance(source, os.PathLike) and is_specifier(name):
        name = os.path.abspath(name)
    if words is not None and graph is not None:
        raise KaldiPyError("give words= or graph=, not both")
    graph = graph if words is None or isinstance(words, Mapping) else words
    tuning = {"lmwt": lmwt, "wip": wip, "params_from": params_from}
    return LatticeTable(LatticeSource(name, graph=graph, model=model, **tuning), words, aligned)


def write_lattices(
    target: Path, lattices: Mapping[str, Lattice] | Iterable[tuple[str, Lattice]]
) -> int:
    """Write to a Kaldi specifier or a binary archive file, gzipped if `*.gz`, and count them.

    A file is replaced only once all are written, and outside a specifier only if it holds lattices.
    """
    wspecifier = os.fspath(target)
    if isinstance(target, os.PathLike) or not is_specifier(wspecifier):
        check_output(os.path.abspath(wspecifier), _ARCHIVE)
        wspecifier = f"ark:{os.path.abspath(wspecifier)}"
    count = 0
    with TableWriter(wspecifier, codec.write_lattice) as writer:
        for key, lattice in lattices.items() if isinstance(lattices, Mapping) else lattices:
            writer.write(key, lattice._core)
            count += 1
    return count
