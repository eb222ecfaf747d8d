"""`kaldi_py.Lattice`: the kernels as methods of an immutable value."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from kaldi_py.api.files import Path, load, load_words
from kaldi_py.api.results import Alternative, Hypothesis, Oracle, WordConfidence
from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lang.transitions import TransitionModel, read_transition_model
from kaldi_py.lattice import weights
from kaldi_py.lattice.combine import merging
from kaldi_py.lattice.io import codec
from kaldi_py.lattice.lattice import Lattice as Core
from kaldi_py.lattice.linear import linear_parts
from kaldi_py.lattice.posterior.confusion import ConfusionNetwork
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lattice.search.nbest_posteriors import hypotheses
from kaldi_py.lattice.search.oracle import find_oracle
from kaldi_py.lattice.times import num_frames
from kaldi_py.lattice.transform.prune import prune
from kaldi_py.native.numbers import to_float32
from kaldi_py.native.sink import Sink
from kaldi_py.table.inputs import open_bytes, open_file

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from kaldi_py.api.arrays import LatticeArrays
    from kaldi_py.api.rescorer import Rescorer
    from kaldi_py.interop.frame_arrays import FrameArrays
    from kaldi_py.interop.graphviz import Drawing

Result = TypeVar("Result")

_PICKLE_VERSION = 1
_NO_PATH = "the lattice has no complete path"


def _scale(value: float, name: str) -> float:
    """Rounded as the tools round their options, so that both give the same answers."""
    if not 0 < to_float32(value) < float("inf"):
        raise KaldiPyError(f"{name} must be a positive number, not {value}")
    return to_float32(value)


def _penalty(value: float) -> float:
    if not abs(value) < 1e30:
        raise KaldiPyError(f"the penalty must be a finite number, not {value}")
    return value


def _found(result: Result | None) -> Result:
    if result is None:
        raise KaldiPyError(_NO_PATH)
    return result


class Lattice:
    """A word lattice. It never changes: methods return new lattices, and threads may share it.

    Decoders store acoustic costs unscaled. So, as in Kaldi's tools, give the methods that weigh
    paths `acoustic_scale=1 / lm_weight`, with the LM weight and `penalty` that scoring chose.
    """

    __slots__ = ("_core", "_symbols", "_aligned")
    _core: Core
    _symbols: SymbolTable | None
    _aligned: bool

    def __init__(self) -> None:
        """The empty lattice. Others come from `read_lattices`, `from_arrays` and `from_text`."""
        self._core, self._symbols, self._aligned = Core(), None, False

    @classmethod
    def _wrap(cls, core: Core, symbols: SymbolTable | None, aligned: bool = False) -> Lattice:
        """Takes over `core`. Kernels may reorder their input, so they only ever get copies."""
        lattice = cls.__new__(cls)
        lattice._core, lattice._symbols, lattice._aligned = core, symbols, aligned
        return lattice

    @classmethod
    def from_text(cls, text: str, words: Path | None = None) -> Lattice:
        """From Kaldi's text form without a key: a line per arc or final state."""
        lines = "".join(f"\n{line}" for line in text.splitlines() if line.strip()) + "\n"
        return cls._wrap(codec.read_lattice(open_bytes(lines.encode(), "")), load_words(words))

    @classmethod
    def from_arrays(
        cls,
        *,
        first_arc: ArrayLike,
        word: ArrayLike,
        target: ArrayLike,
        final_graph_cost: ArrayLike,
        graph_cost: ArrayLike | None = None,
        acoustic_cost: ArrayLike | None = None,
        final_acoustic_cost: ArrayLike | None = None,
        transition_ids: ArrayLike = (),
        ids_start: ArrayLike | None = None,
        ids_count: ArrayLike | None = None,
        final_ids_start: ArrayLike | None = None,
        final_ids_count: ArrayLike | None = None,
        start: int = 0,
        words: Path | None = None,
    ) -> Lattice:
        """From copies of arrays like those of `arrays`. What is left out is zero."""
        columns = dict(locals())
        from kaldi_py.api.arrays import lattice_of

        return cls._wrap(lattice_of(start, first_arc, transition_ids, columns), load_words(words))

    @classmethod
    def from_fst(cls, fst: Any, words: Path | None = None) -> Lattice:
        """From a pywrapfst or pynini FST: output labels become words, and weights graph costs."""
        from kaldi_py.interop.openfst import from_pywrapfst

        return cls._wrap(*from_pywrapfst(fst, load_words(words)))

    @classmethod
    def from_slf(
        cls,
        path: Path,
        words: Path | None = None,
        *,
        frame_shift: float = 0.01,
        apply_scales: bool = False,
    ) -> Lattice:
        """From an HTK lattice file, plain or `*.gz`. Without `words`, it numbers its own words.

        Costs are unscaled, unless the header's scales and penalty are to be applied.
        """
        from kaldi_py.interop.slf_reader import read_slf
        from kaldi_py.interop.slf_words import WordIds

        ids = WordIds(load_words(words))
        (header, core), *more = read_slf(open_file(os.fspath(path)), ids, frame_shift, apply_scales)
        if more:
            raise KaldiPyError(f"{path} holds {len(more) + 1} lattices; use kaldi-py from-slf")
        return cls._wrap(core, ids.symbols(), aligned=header["timed"])

    @property
    def arrays(self) -> LatticeArrays:
        """Read-only NumPy views of the lattice's own memory."""
        from kaldi_py.api.arrays import arrays_of

        return arrays_of(self._core)

    @property
    def num_states(self) -> int:
        return self._core.num_states

    @property
    def num_arcs(self) -> int:
        return self._core.num_arcs

    @property
    def num_frames(self) -> int:
        return num_frames(self._core.copy())

    def to_text(self) -> str:
        """The inverse of `from_text`, up to the 6 digits that costs have there."""
        return self._formatted(binary=False).decode()[1:-1]

    def to_fst(self, *, acoustic_scale: float = 1.0, penalty: float = 0.0) -> Any:
        """A pywrapfst acceptor with the same states and arcs, each with its weighted total cost."""
        from kaldi_py.interop.openfst import to_pywrapfst

        return to_pywrapfst(self._weighted(acoustic_scale, penalty), self._symbols)

    def to_slf(
        self,
        key: str = "",
        *,
        frame_shift: float = 0.0,
        acoustic_scale: float = 1.0,
        penalty: float = 0.0,
    ) -> str:
        """HTK's text, with times if given a `frame_shift`. The weights go in its header."""
        from kaldi_py.interop.slf_writer import format_slf

        if frame_shift and not self._aligned:
            raise KaldiPyError("times are those of the words only after align_words")
        weighting = 1 / _scale(acoustic_scale, "acoustic_scale"), _penalty(penalty)
        text = format_slf(self._core.copy(), self._symbols, key, frame_shift, *weighting)
        return _found(text).decode(errors="surrogateescape")

    def _formatted(self, binary: bool) -> bytes:
        sink = Sink()
        codec.write_lattice(sink, self._core, binary)
        return sink.take()

    def __repr__(self) -> str:
        return f"<Lattice of {self.num_states} states and {self.num_arcs} arcs>"

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _PICKLE_VERSION,
            "lattice": self._formatted(binary=True),
            "words": self._symbols and (self._symbols.text, self._symbols.name),
            "aligned": self._aligned,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise KaldiPyError("this lattice was pickled by a later release of kaldi_py")
        self._core = codec.read_lattice(open_bytes(state["lattice"], "the pickle"))
        self._symbols = state["words"] and _shared_symbols(*state["words"])
        self._aligned = state["aligned"]

    def _spell(self, word: int) -> str:
        return "" if not word else self._symbols.symbol(word) if self._symbols else str(word)

    def _weighted(self, acoustic_scale: float, penalty: float) -> Core:
        core = self._core.copy()
        weights.scale(core, 1, _scale(acoustic_scale, "acoustic_scale"))
        weights.add_penalty(core, _penalty(penalty))
        return core

    def scale(
        self, *, acoustic_scale: float = 1.0, lm_scale: float = 1.0, penalty: float = 0.0
    ) -> Lattice:
        """Costs multiplied, then `penalty` added to the graph cost of each word."""
        core = self._core.copy()
        weights.scale(core, to_float32(lm_scale), to_float32(acoustic_scale))
        weights.add_penalty(core, _penalty(penalty))
        return self._wrap(core, self._symbols, self._aligned)

    def prune(self, beam: float, *, acoustic_scale: float = 1.0) -> Lattice:
        """The arcs on paths within `beam` of the best. The scale is undone afterwards."""
        core = prune(self._weighted(acoustic_scale, 0), _scale(beam, "beam"))
        weights.scale(core, 1, 1 / to_float32(acoustic_scale))
        return self._wrap(core, self._symbols, self._aligned)

    def union(self, *others: Lattice) -> Lattice:
        """The cheapest path of each word sequence in any of the lattices."""
        lattices = (self, *others)
        tables = [lattice._symbols for lattice in lattices if lattice._symbols]
        if any(table.text != tables[0].text for table in tables):
            raise KaldiPyError("the lattices have different words.txt files, so their ids differ")
        core, _ = merging.merge([lattice._core.copy() for lattice in lattices])
        return self._wrap(core, tables[0] if tables else None)

    def align_words(self, model: Path, boundaries: Path) -> Lattice:
        """The same paths with each arc exactly one word or silence, which gives words their times.

        `model` is final.mdl; `boundaries` is phones/word_boundary.int or align_lexicon.int.
        """
        from kaldi_py.recipe.timing import read_aligner

        result = load(read_aligner, model, boundaries).align(self._core.copy())
        if not result.has_times and self._core.start >= 0:
            raise KaldiPyError(f"the words cannot be aligned: {result.reason}")
        return self._wrap(result.lattice, self._symbols, aligned=True)

    def rescore(self, rescorer: Rescorer) -> Lattice:
        """With the old language model's costs replaced by the new one's."""
        return self._wrap(*rescorer._apply(self._core.copy(), self._symbols))

    def best_path(self, *, acoustic_scale: float = 1.0, penalty: float = 0.0) -> Hypothesis:
        """The path that `lattice-best-path` and scoring choose."""
        for hypothesis in self._hypotheses(None, acoustic_scale, penalty, distinct=True):
            return hypothesis
        raise KaldiPyError(_NO_PATH)

    def nbest(
        self, n: int, *, acoustic_scale: float = 1.0, penalty: float = 0.0, distinct: bool = True
    ) -> list[Hypothesis]:
        """Up to `n`, cheapest first. Unless `distinct`, they are paths, which may share words."""
        if n < 1:
            raise KaldiPyError(f"n must be at least 1, not {n}")
        return list(self._hypotheses(n, acoustic_scale, penalty, distinct))

    def _hypotheses(
        self, count: int | None, acoustic_scale: float, penalty: float, distinct: bool
    ) -> Iterator[Hypothesis]:
        scale = _scale(acoustic_scale, "acoustic_scale")
        for found in hypotheses(self._core.copy(), count, scale, 1, _penalty(penalty), distinct):
            ids, frames = tuple(found.words), tuple(linear_parts(found.path)[1])
            numbers = found.graph, found.acoustic, found.cost, found.posterior
            yield Hypothesis(tuple(map(self._spell, ids)), ids, *numbers, frames)

    def oracle(self, reference: str | Iterable[str] | Iterable[int]) -> Oracle:
        """The path with the fewest errors against a sentence, a list of words, or word ids."""
        words = reference.split() if isinstance(reference, str) else reference
        found = find_oracle(self._core.copy(), [self._word_id(word) for word in words])
        if found is None:
            raise KaldiPyError(_NO_PATH)
        errors = found.substitutions, found.deletions, found.insertions
        return Oracle(tuple(map(self._spell, found.words)), tuple(found.words), *errors)

    def _word_id(self, word: str | int) -> int:
        if isinstance(word, str) and self._symbols:
            return self._symbols.ids().get(word, -1)
        if isinstance(word, str) and not word.isdecimal():
            raise KaldiPyError(f"'{word}' is not a word id; read the lattices with words=")
        return int(word)

    def _network(self, acoustic_scale: float, penalty: float, mbr: bool) -> ConfusionNetwork:
        weighted = self._weighted(acoustic_scale, penalty)
        path = best_path(weighted.copy())
        if path.start < 0:
            raise KaldiPyError(_NO_PATH)
        return confusion_network(weighted, None if mbr else linear_parts(path)[0], refine=mbr)

    def word_confidences(
        self, *, acoustic_scale: float = 1.0, penalty: float = 0.0, mbr: bool = True
    ) -> list[WordConfidence]:
        """The words of least expected error, or else those of the best path, with posteriors."""
        network = self._network(acoustic_scale, penalty, mbr)
        if self._aligned:
            network.check_times()
        return [
            WordConfidence(self._spell(word), word, confidence, start, end)
            if self._aligned
            else WordConfidence(self._spell(word), word, confidence, None, None)
            for word, start, end, confidence, _ in network.timed_words()
        ]

    def confusion_network(
        self, *, acoustic_scale: float = 1.0, penalty: float = 0.0
    ) -> list[list[Alternative]]:
        """The slots in which some word competes, each with its alternatives, likeliest first."""
        slots = self._network(acoustic_scale, penalty, mbr=True).posteriors().tolist()
        return [
            [Alternative(self._spell(word), word, posterior) for word, posterior in slot]
            for slot in slots
            if any(word for word, _ in slot)
        ]

    def frame_confidences(
        self, model: Path, *, unit: str = "pdf", acoustic_scale: float = 1.0, penalty: float = 0.0
    ) -> NDArray[np.float32]:
        """For each frame, the posterior of the best path's "pdf", "phone" or "transition-id"."""
        arrays = _frame_arrays(load(read_transition_model, model), unit)
        return _found(arrays.confidences(self._weighted(acoustic_scale, penalty)))

    def posterior_matrix(
        self, model: Path, *, unit: str = "pdf", acoustic_scale: float = 1.0, penalty: float = 0.0
    ) -> NDArray[np.float32]:
        """A row for each frame, and a column for each id of the `unit` in final.mdl."""
        arrays = _frame_arrays(load(read_transition_model, model), unit)
        return _found(arrays.posteriors(self._weighted(acoustic_scale, penalty)))

    def draw(
        self,
        *,
        acoustic_scale: float = 1.0,
        penalty: float = 0.0,
        confusion: bool = False,
        alternatives: int = 30,
        first_word: int = 1,
        max_words: int = 50,
    ) -> Drawing:
        """The best path and its likeliest alternatives, as a lattice or a confusion network."""
        from kaldi_py.interop.drawing import draw

        title = f"Posteriors at acoustic scale {acoustic_scale:.3g} and penalty {penalty:g}"
        weighted = self._weighted(acoustic_scale, penalty)
        return draw(weighted, self._spell, title, confusion, alternatives, first_word, max_words)

    def _repr_svg_(self) -> str | None:
        """At the usual scale. With no Graphviz or no path, a notebook falls back on `repr`."""
        try:
            return self.draw(acoustic_scale=0.1).svg
        except KaldiPyError:
            return None


@lru_cache(maxsize=4)
def _frame_arrays(model: TransitionModel, unit: str) -> FrameArrays:
    from kaldi_py.interop.frame_arrays import FrameArrays

    return FrameArrays(model, unit)


@lru_cache(maxsize=2)
def _shared_symbols(text: bytes, name: str) -> SymbolTable:
    """Lattices that are unpickled one by one must not each hold a table."""
    return SymbolTable(text, name)
