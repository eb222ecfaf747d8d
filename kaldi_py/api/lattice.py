"""`kaldi_py.Lattice`: the kernels as methods of an immutable value."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import lru_cache
from itertools import repeat
from typing import TYPE_CHECKING, Any

from kaldi_py.api.files import Path, Words, load, load_words
from kaldi_py.api.nbest_lists import ScoredTexts, best_hypotheses, prefix_tree
from kaldi_py.api.results import Alternative, ArcPosterior, Hypothesis, Oracle, Slot, WordConfidence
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
from kaldi_py.lattice.search import nbest_posteriors
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lattice.search.oracle import find_oracle
from kaldi_py.lattice.times import num_frames
from kaldi_py.lattice.transform.prune import prune
from kaldi_py.lattice.transform.relabel import relabel
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.native.numbers import to_float32
from kaldi_py.native.sink import Sink
from kaldi_py.table.inputs import open_bytes, open_file

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from kaldi_py.api.arrays import LatticeArrays
    from kaldi_py.api.rescorer import Rescorer
    from kaldi_py.api.source import LatticeSource
    from kaldi_py.interop.frame_arrays import FrameArrays
    from kaldi_py.interop.graphviz import Drawing


_PICKLE_VERSION = 2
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


def _found[Result](result: Result | None) -> Result:
    if result is None:
        raise KaldiPyError(_NO_PATH)
    return result


class Lattice:
    """A word lattice. It never changes: methods return new lattices, and threads may share it.

    Decoders store acoustic costs unscaled. The methods that weigh paths use the LM weight and the
    penalty that scoring chose for the lattice's decode, or else 10 and 0. An `acoustic_scale`
    replaces both, as in Kaldi's tools: the penalty is then 0 unless it is given too.
    """

    __slots__ = ("_core", "_symbols", "_aligned", "_weighting", "_source")
    _core: Core
    _symbols: SymbolTable | None
    # Where these two are None, the source is asked when they are needed.
    _aligned: bool | None
    _weighting: Weighting | None
    _source: LatticeSource | None

    def __init__(self) -> None:
        """The empty lattice. Others come from `read_lattices` and the `from_*` methods."""
        self._core, self._symbols, self._aligned = Core(), None, False
        self._weighting = self._source = None

    @classmethod
    def _wrap(
        cls,
        core: Core,
        symbols: SymbolTable | None,
        aligned: bool | None = False,
        weighting: Weighting | None = None,
        source: LatticeSource | None = None,
    ) -> Lattice:
        """Takes over `core`. Kernels may reorder their input, so they only ever get copies."""
        lattice = cls.__new__(cls)
        lattice._core, lattice._symbols, lattice._aligned = core, symbols, aligned
        lattice._weighting, lattice._source = weighting, source
        return lattice

    def _derived(self, core: Core, **changes: Any) -> Lattice:
        """A lattice of `core` that is otherwise like this one."""
        like = {name[1:]: getattr(self, name) for name in self.__slots__[1:]}
        return self._wrap(core, **like | changes)

    @classmethod
    def from_text(cls, text: str, words: Words | None = None) -> Lattice:
        """From Kaldi's text form without a key: a line per arc or final state."""
        lines = "".join(f"\n{line}" for line in text.splitlines() if line.strip()) + "\n"
        return cls._wrap(codec.read_lattice(open_bytes(lines.encode(), "")), load_words(words))

    @classmethod
    def from_nbest(
        cls, hypotheses: ScoredTexts, words: Words | None = None, *, lmwt: float = 1.0
    ) -> Lattice:
        """From any recogniser's (text, score) pairs, or (text, acoustic score, LM score) triples.

        Scores are natural-log probabilities, and a text may be a list of words. A single score
        becomes the graph cost. Without `words`, the lattice numbers its own words.
        """
        symbols = load_words(words)
        text, ids = prefix_tree(hypotheses, symbols.ids() if symbols else None)
        core = cls.from_text(text)._core
        return cls._wrap(core, symbols or load_words(ids), weighting=Weighting(lmwt))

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
        words: Words | None = None,
    ) -> Lattice:
        """From copies of arrays like those of `arrays`. What is left out is zero."""
        columns = dict(locals())
        from kaldi_py.api.arrays import lattice_of

        return cls._wrap(lattice_of(start, first_arc, transition_ids, columns), load_words(words))

    @classmethod
    def from_fst(cls, fst: Any, words: Words | None = None) -> Lattice:
        """From a pywrapfst or pynini FST: output labels become words, and weights graph costs."""
        from kaldi_py.interop.openfst import from_pywrapfst

        return cls._wrap(*from_pywrapfst(fst, load_words(words)))

    @classmethod
    def from_slf(
        cls,
        path: Path,
        words: Words | None = None,
        *,
        frame_shift: float = 0.01,
        apply_scales: bool = False,
    ) -> Lattice:
        """From an HTK lattice file, plain or `*.gz`. Without `words`, it numbers its own words.

        Costs are unscaled, unless the header's scales and penalty are to be applied. Either way,
        paths are weighed as the header says.
        """
        from kaldi_py.interop.slf_reader import header_weighting, read_slf
        from kaldi_py.interop.slf_words import WordIds

        ids = WordIds(load_words(words))
        (header, core), *more = read_slf(open_file(os.fspath(path)), ids, frame_shift, apply_scales)
        if more:
            raise KaldiPyError(f"{path} holds {len(more) + 1} lattices; use kaldi-py from-slf")
        weighting = header_weighting(header, apply_scales)
        return cls._wrap(core, ids.symbols(), header["timed"], weighting)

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

    def to_fst(self, *, acoustic_scale: float | None = None, penalty: float | None = None) -> Any:
        """A pywrapfst acceptor with the same states and arcs, each with its weighted total cost."""
        from kaldi_py.interop.openfst import to_pywrapfst

        return to_pywrapfst(self._weighted(acoustic_scale, penalty), self._symbols)

    def to_slf(
        self,
        key: str = "",
        *,
        frame_shift: float = 0.0,
        acoustic_scale: float | None = None,
        penalty: float | None = None,
    ) -> str:
        """HTK's text, with times if given a `frame_shift`. The weights go in its header."""
        from kaldi_py.interop.slf_writer import format_slf

        if frame_shift and not self._has_times():
            raise KaldiPyError("times are those of the words only after align_words")
        scale, penalty = self._scales(acoustic_scale, penalty)
        text = format_slf(self._core.copy(), self._symbols, key, frame_shift, 1 / scale, penalty)
        return _found(text).decode(errors="surrogateescape")

    def _formatted(self, binary: bool) -> bytes:
        sink = Sink()
        codec.write_lattice(sink, self._core, binary)
        return sink.take()

    def __repr__(self) -> str:
        return f"<Lattice of {self.num_states} states and {self.num_arcs} arcs>"

    def __getstate__(self) -> dict[str, Any]:
        """It holds no paths of files, so that it opens anywhere."""
        try:
            weighting = self._default_weighting()
            weights = weighting.lm_weight, weighting.penalty
        except KaldiPyError:
            weights = None  # The decode's results are stale, and callers may bring their own scale.
        return {
            "version": _PICKLE_VERSION,
            "lattice": self._formatted(binary=True),
            "words": self._symbols and (self._symbols.text, self._symbols.name),
            "aligned": self._has_times(),
            "weights": weights,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise KaldiPyError("this lattice was pickled by a later release of kaldi_py")
        self._core = codec.read_lattice(open_bytes(state["lattice"], "the pickle"))
        self._symbols = state["words"] and _shared_symbols(*state["words"])
        self._aligned, self._source = state["aligned"], None
        self._weighting = Weighting(*state.get("weights") or ())

    def _spell(self, word: int) -> str:
        return "" if not word else self._symbols.symbol(word) if self._symbols else str(word)

    def _default_weighting(self) -> Weighting:
        return self._weighting or (self._source.decoding.weighting if self._source else Weighting())

    def _scales(self, acoustic_scale: float | None, penalty: float | None) -> tuple[float, float]:
        if acoustic_scale is not None:
            return _scale(acoustic_scale, "acoustic_scale"), _penalty(penalty or 0.0)
        default = self._default_weighting()
        return default.acoustic_scale, default.penalty if penalty is None else _penalty(penalty)

    def _weighted(self, acoustic_scale: float | None, penalty: float | None) -> Core:
        scale, penalty = self._scales(acoustic_scale, penalty)
        core = self._core.copy()
        weights.scale(core, 1, scale)
        weights.add_penalty(core, penalty)
        return core

    def _has_times(self) -> bool:
        """Whether each arc's frames are those of its word."""
        if self._aligned is None:
            from kaldi_py.api.word_times import is_word_aligned

            self._aligned = self._source is not None and is_word_aligned(self._core, self._source)
        return self._aligned

    def scale(
        self,
        *,
        acoustic_scale: float | None = None,
        lm_scale: float = 1.0,
        penalty: float | None = None,
    ) -> Lattice:
        """Costs multiplied, then `penalty` added to the graph cost of each word.

        What is applied here is not applied again by default.
        """
        core = self._core.copy()
        acoustic = 1 if acoustic_scale is None else to_float32(acoustic_scale)
        weights.scale(core, to_float32(lm_scale), acoustic)
        weights.add_penalty(core, _penalty(penalty or 0.0))
        if acoustic_scale is None and penalty is None:
            return self._derived(core)
        lm_weight = self._default_weighting().lm_weight if acoustic_scale is None else 1
        return self._derived(core, weighting=Weighting(lm_weight))

    def prune(self, beam: float, *, acoustic_scale: float | None = None) -> Lattice:
        """The arcs on paths within `beam` of the best. The weighting is undone afterwards."""
        scale, penalty = self._scales(acoustic_scale, None)
        core = prune(self._weighted(scale, penalty), _scale(beam, "beam"))
        weights.add_penalty(core, -penalty)
        weights.scale(core, 1, 1 / scale)
        return self._derived(core)

    def union(self, *others: Lattice) -> Lattice:
        """The cheapest path of each word sequence in any of the lattices."""
        lattices = (self, *others)
        tables = [lattice._symbols for lattice in lattices if lattice._symbols]
        if any(table.text != tables[0].text for table in tables):
            raise KaldiPyError("the lattices have different words.txt files, so their ids differ")
        core, _ = merging.merge([lattice._core.copy() for lattice in lattices])
        return self._derived(core, symbols=tables[0] if tables else None, aligned=False)

    def _own_source(self, needed: str) -> LatticeSource:
        if self._source is None:
            raise KaldiPyError(f"this lattice was not read from a decode, so give {needed}")
        return self._source

    def align_words(self, model: Path | None = None, boundaries: Path | None = None) -> Lattice:
        """The same paths with each arc exactly one word or silence, which gives words their times.

        `model` is final.mdl, and `boundaries` is phones/word_boundary.int or align_lexicon.int.
        Both default to those of the lattice's decode.
        """
        from kaldi_py.api.word_times import word_aligned

        if not (model and boundaries):
            own = self._own_source("model= and boundaries=").aligner_files
            model, boundaries = model or own[0], boundaries or own[1]
        return self._derived(word_aligned(self._core, model, boundaries), aligned=True)

    def rescore(self, rescorer: Rescorer) -> Lattice:
        """With the old language model's costs replaced by the new one's."""
        core, symbols = rescorer._apply(self._core.copy(), self._symbols)
        return self._derived(core, symbols=symbols, aligned=False)

    def best_path(
        self, *, acoustic_scale: float | None = None, penalty: float | None = None
    ) -> Hypothesis:
        """The path that `lattice-best-path` and scoring choose."""
        scale, penalty = self._scales(acoustic_scale, penalty)
        found = nbest_posteriors.hypotheses(self._core.copy(), None, scale, 1, penalty)
        return self._hypothesis(_found(next(iter(found), None)))

    def nbest(
        self,
        n: int,
        *,
        acoustic_scale: float | None = None,
        penalty: float | None = None,
        distinct: bool = True,
    ) -> list[Hypothesis]:
        """Up to `n`, cheapest first. Unless `distinct`, they are paths, which may share words."""
        scales = self._scales(acoustic_scale, penalty)
        return list(map(self._hypothesis, best_hypotheses(self._core.copy(), n, *scales, distinct)))

    def _hypothesis(self, found: nbest_posteriors.Hypothesis) -> Hypothesis:
        ids, frames = tuple(found.words), tuple(linear_parts(found.path)[1])
        numbers = found.graph, found.acoustic, found.cost, found.posterior
        return Hypothesis(tuple(map(self._spell, ids)), ids, *numbers, frames)

    def oracle(self, reference: str | Iterable[str] | Iterable[int]) -> Oracle:
        """The path with the fewest errors against a sentence, a list of words, or word ids."""
        words: list[Any] = reference.split() if isinstance(reference, str) else list(reference)
        core = self._core.copy()
        if self._symbols and words and isinstance(words[0], str):
            if one_id := _one_id_per_spelling(self._symbols):
                relabel(core, one_id)
        found = find_oracle(core, [self._word_id(word) for word in words])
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

    def _network(
        self, acoustic_scale: float | None, penalty: float | None, mbr: bool
    ) -> ConfusionNetwork:
        weighted = self._weighted(acoustic_scale, penalty)
        path = best_path(weighted.copy())
        if path.start < 0:
            raise KaldiPyError(_NO_PATH)
        network = confusion_network(weighted, None if mbr else linear_parts(path)[0], refine=mbr)
        if self._has_times():
            network.check_times()
        return network

    def word_confidences(
        self, *, acoustic_scale: float | None = None, penalty: float | None = None, mbr: bool = True
    ) -> list[WordConfidence]:
        """The words of least expected error, or else those of the best path, with posteriors."""
        network = self._network(acoustic_scale, penalty, mbr)
        return [
            WordConfidence(self._spell(word), word, confidence, start, end)
            if self._aligned
            else WordConfidence(self._spell(word), word, confidence, None, None)
            for word, start, end, confidence, _ in network.timed_words()
        ]

    def confusion_network(
        self, *, acoustic_scale: float | None = None, penalty: float | None = None
    ) -> list[Slot]:
        """The slots in which some word competes, each with its alternatives, likeliest first."""
        network = self._network(acoustic_scale, penalty, mbr=True)
        slots = []
        for entries, times in zip(network.posteriors().tolist(), network.slot_times(), strict=True):
            if any(word for word, _ in entries):
                slots.append(Slot(Alternative(self._spell(w), w, share) for w, share in entries))
                if self._aligned:
                    slots[-1].start_frame, slots[-1].end_frame = times
        return slots

    def arc_posteriors(
        self, *, acoustic_scale: float | None = None, penalty: float | None = None
    ) -> list[ArcPosterior]:
        """One for each arc, in the order of `arrays` if the states are in topological order."""
        from kaldi_py.lattice.posterior.arcs import timed_arcs

        ids, posteriors, *frames = timed_arcs(self._weighted(acoustic_scale, penalty))
        if not ids and best_path(self._core.copy()).start < 0:
            raise KaldiPyError(_NO_PATH)
        spelling = {word: self._spell(word) for word in set(ids)}
        times = frames if self._has_times() else [repeat(None)] * 2
        rows = zip(map(spelling.get, ids), ids, posteriors, *times, strict=False)
        # This skips the class's own constructor, which would take most of the time.
        return list(map(tuple.__new__, repeat(ArcPosterior), rows))

    def _frames(self, model: Path | None, unit: str) -> FrameArrays:
        path = model or self._own_source("model=").model()
        return _frame_arrays(load(read_transition_model, path), unit)

    def frame_confidences(
        self,
        model: Path | None = None,
        *,
        unit: str = "pdf",
        acoustic_scale: float | None = None,
        penalty: float | None = None,
    ) -> NDArray[np.float32]:
        """For each frame, the posterior of the best path's "pdf", "phone" or "transition-id"."""
        return _found(
            self._frames(model, unit).confidences(self._weighted(acoustic_scale, penalty))
        )

    def posterior_matrix(
        self,
        model: Path | None = None,
        *,
        unit: str = "pdf",
        acoustic_scale: float | None = None,
        penalty: float | None = None,
    ) -> NDArray[np.float32]:
        """A row for each frame, and a column for each id of the `unit` in final.mdl."""
        return _found(self._frames(model, unit).posteriors(self._weighted(acoustic_scale, penalty)))

    def draw(
        self,
        *,
        acoustic_scale: float | None = None,
        penalty: float | None = None,
        confusion: bool = False,
        alternatives: int = 30,
        first_word: int = 1,
        max_words: int = 50,
    ) -> Drawing:
        """The best path and its likeliest alternatives, as a lattice or a confusion network."""
        from kaldi_py.interop.drawing import draw

        scale, penalty = self._scales(acoustic_scale, penalty)
        title = f"Posteriors at LM weight {1 / scale:.3g} and penalty {penalty:g}"
        source = None if self._weighting or acoustic_scale else self._source
        beam = source.decoding.mbr_beam if source else None
        size = alternatives, first_word, max_words
        return draw(self._weighted(scale, penalty), self._spell, title, confusion, *size, beam)

    def _repr_svg_(self) -> str | None:
        """With no Graphviz or no path, a notebook falls back on `repr`."""
        try:
            return self.draw().svg
        except KaldiPyError:
            return None


@lru_cache(maxsize=4)
def _frame_arrays(model: TransitionModel, unit: str) -> FrameArrays:
    from kaldi_py.interop.frame_arrays import FrameArrays

    return FrameArrays(model, unit)


@lru_cache(maxsize=2)
def _one_id_per_spelling(symbols: SymbolTable) -> dict[int, int]:
    """Empty if the table has that already."""
    aliases = symbols.aliases()
    return aliases and {word: word for word in symbols.numbers()} | aliases


@lru_cache(maxsize=2)
def _shared_symbols(text: bytes, name: str) -> SymbolTable:
    """Lattices that are unpickled one by one must not each hold a table."""
    return SymbolTable(text, name)
