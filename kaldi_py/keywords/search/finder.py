"""Searches the lattices of a decode one at a time, in process or by a job for each file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError
from kaldi_py.keywords.matching import LatticeMatches, PhraseTrie
from kaldi_py.keywords.phrases import Units
from kaldi_py.keywords.search.hits import Hits, find_hits
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lattice.times import num_frames
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.native.parallel import ordered_map
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.lattice_files import decode_lattices, require_distinct
from kaldi_py.recipe.timing import Timing

if TYPE_CHECKING:
    from kaldi_py.cluster.jobs import Cluster

# Up to this many keywords, most lattices have none, and a first look saves aligning them.
_FEW_KEYWORDS = 100
_QUICK_ARCS = 100


class Query(NamedTuple):
    """All that a job needs. `timing` is None where lattices cannot or need not be aligned."""

    keywords: list[Units]
    encoding: str | None
    lang: LangDir
    weighting: Weighting
    timing: Timing | None
    context_from: float
    with_best_path: bool

    def inputs(self) -> list[str]:
        timing = [self.timing.model, self.timing.boundaries] if self.timing else []
        return [self.lang.words_path, *timing]


class Searched(NamedTuple):
    """One utterance. `untimed` says why its hits' frames are only rough, if they are."""

    key: str
    frames: int
    hits: Hits
    best_path_hits: Hits | None
    untimed: str


class _Finder:
    def __init__(self, query: Query) -> None:
        self._query, self._symbols = query, query.lang.symbols()
        self._trie = PhraseTrie(query.keywords, query.encoding)
        self._aligner = query.timing.aligner() if query.timing else None

    def _matches(self, lattice: Lattice) -> LatticeMatches:
        return LatticeMatches(self._trie, lattice, self._symbols)

    def _search(self, key: str, lattice: Lattice) -> Searched:
        query = self._query
        query.weighting.apply(lattice)
        frames = num_frames(lattice)
        if len(query.keywords) <= _FEW_KEYWORDS and not self._matches(lattice):
            return Searched(key, frames, Hits(), Hits(), "")
        untimed = "it has no transition-ids" if lattice.num_arcs and not frames else ""
        if self._aligner and frames:
            aligned = self._aligner.align(lattice)
            lattice, untimed = (
                (aligned.lattice, "") if aligned.has_times else (lattice, aligned.reason)
            )
        hits = find_hits(self._matches(lattice), query.context_from)
        best = find_hits(self._matches(best_path(lattice))) if query.with_best_path else None
        return Searched(key, frames, hits, best, untimed)

    def __call__(self, entry: tuple[str, str, Lattice]) -> Searched:
        path, key, lattice = entry
        try:
            return self._search(key, lattice)
        except KaldiPyError as error:
            raise error.within(path, key) from None


def search_files(query: Query, paths: list[str]) -> Iterator[Searched]:
    entries = decode_lattices(paths, read_lattice)
    return ordered_map(_Finder(query), entries, is_quick=lambda e: e[2].num_arcs < _QUICK_ARCS)


def _search_file(query: Query, path: str) -> list[Searched]:
    return list(search_files(query, [path]))


def search_on(cluster: Cluster, query: Query, paths: list[str]) -> Iterator[Searched]:
    """What `search_files` gives."""
    from kaldi_py.cluster.parts import Job

    parts = cluster.run(
        [Job(_search_file, (query, path), [path, *query.inputs()]) for path in paths]
    )
    require_distinct(paths, ([utterance.key for utterance in part] for part in parts))
    return (utterance for part in parts for utterance in part)
