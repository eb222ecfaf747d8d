"""Rescoring one lattice file, from a description that a job on another machine could be given."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lang.symbols import read_symbols
from kaldi_py.lattice.io.codec import read_lattice, write_lattice
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lm.loading import load_model, load_ngram_model
from kaldi_py.lm.ngram import NgramModel
from kaldi_py.lm.replacement import NbestSwap, NgramSwap, Swapped
from kaldi_py.native.parallel import ordered_map
from kaldi_py.recipe.lattice_files import decode_lattices
from kaldi_py.table.outputs import Output

Result = TypeVar("Result")

_UTTERANCES_PER_BATCH = 16
_NAMED_WORDS = 5


@dataclass(frozen=True)
class Rescoring:
    """`words` is the path of words.txt. The last four fields concern sentence models alone."""

    words: str
    old_lm: str
    new_lm: Any
    nbest: int = 50
    nbest_lmwt: float = 12.0
    device: str | None = None
    keep_case: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.nbest <= 100_000 or not 0 < self.nbest_lmwt < 1e6:
            raise KaldiPyError("--nbest must be from 1 to 100000, and --nbest-lmwt above 0")


@dataclass
class Tally:
    """`lacking` counts, among `uses` of all words, those of each word that the new model lacks.
    `unchanged` gives the reason for each utterance that keeps its first-pass lattice."""

    keys: list[str] = field(default_factory=list)
    uses: int = 0
    lacking: Counter[str] = field(default_factory=Counter)
    unchanged: dict[str, str] = field(default_factory=dict)

    def add(self, other: Tally) -> None:
        self.keys += other.keys
        self.uses += other.uses
        self.lacking += other.lacking
        self.unchanged |= other.unchanged


class Rescorer:
    """Loads the models once. `remember` keeps sentence scores, for trying several weights."""

    def __init__(self, job: Rescoring, remember: bool = False) -> None:
        self.symbols = read_symbols(job.words)
        old = load_ngram_model(job.old_lm, self.symbols, as_decoded=True)
        self.model = load_model(job.new_lm, self.symbols, job.device, job.keep_case)
        self.name = self.model.name
        self.has_unknown_word = not isinstance(self.model, NgramModel) or self.model.unknown >= 0
        self._swap: NgramSwap | NbestSwap
        if isinstance(self.model, NgramModel):
            self._swap = NgramSwap(old, self.model, self.symbols)
            self.default_weight = 1.0
        else:
            self._swap = NbestSwap(
                old, self.model, self.symbols, job.nbest, job.nbest_lmwt, remember
            )
            self.default_weight = 0.5

    def rescore_file(
        self, source: str, target: str, weight: float, progress: Callable[[], object] = lambda: None
    ) -> Tally:
        """Graph costs change by `weight` times the new model's cost less the old one's."""
        tally = Tally()
        with Output(target, literal=True) as output:
            for key, lattice, swapped in self._swapped(source, weight):
                lacking = Counter({self.symbols.symbol(w): n for w, n in swapped.lacking.items()})
                tally.keys.append(key)
                tally.uses += swapped.uses
                tally.lacking.update(lacking)
                if swapped.lattice.start >= 0:
                    lattice = swapped.lattice
                else:
                    tally.unchanged[key] = _why_empty(lattice, lacking)
                output.write(f"{key} ")
                write_lattice(output.sink, lattice, True)
                output.end_entry()
                progress()
        return tally

    def _swapped(self, path: str, weight: float) -> Iterator[tuple[str, Lattice, Swapped]]:
        swap = self._swap
        if isinstance(swap, NgramSwap):
            yield from map_file(path, lambda key, lattice: swap(lattice, weight))
            return
        shortlists = map_file(path, lambda key, lattice: swap.shortlist(lattice))
        while batch := list(islice(shortlists, _UTTERANCES_PER_BATCH)):
            keys, lattices, lists = zip(*batch, strict=True)
            yield from zip(keys, lattices, swap(lists, weight), strict=True)


def map_file(
    path: str, work: Callable[[str, Lattice], Result]
) -> Iterator[tuple[str, Lattice, Result]]:
    def located_work(entry: tuple[str, str, Lattice]) -> tuple[str, Lattice, Result]:
        _, key, lattice = entry
        try:
            return key, lattice, work(key, lattice)
        except KaldiPyError as error:
            raise error.within(path, key) from None

    return ordered_map(located_work, decode_lattices([path], read_lattice))


def commonest(words: Counter[str]) -> str:
    shown = ", ".join(f"{printable(word)} ({n})" for word, n in words.most_common(_NAMED_WORDS))
    return shown + (", ..." if len(words) > _NAMED_WORDS else "")


def _why_empty(lattice: Lattice, lacking: Counter[str]) -> str:
    if best_path(lattice).start < 0:
        return "the lattice has no complete path"
    if lacking:
        return f"every path has a word that the new LM lacks: {commonest(lacking)}"
    return "no path is accepted by both LMs"
