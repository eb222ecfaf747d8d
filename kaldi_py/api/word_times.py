"""Word-aligns a lattice with its source's model, and tells whether it is aligned already."""

from __future__ import annotations

from collections import Counter

from kaldi_py.api.files import Path, load
from kaldi_py.api.source import LatticeSource
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.linear import linear_parts
from kaldi_py.lattice.posterior.arcs import timed_arcs
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lattice.transform.relabel import relabel
from kaldi_py.recipe.timing import read_aligner

# So many words of a best path do not all lie on their boundaries by chance.
_TELLING_WORDS = 8


def word_aligned(lattice: Lattice, model: Path, boundaries: Path) -> Lattice:
    result = load(read_aligner, model, boundaries).align(lattice.copy())
    if not result.has_times:
        raise KaldiPyError(f"the words cannot be aligned: {result.reason}")
    return result.lattice


def _word_spans(lattice: Lattice) -> set[tuple[int, int, int]]:
    words, _, starts, ends = timed_arcs(lattice.copy())
    return {span for span in zip(words, starts, ends, strict=True) if span[0]}


def _stays(lattice: Lattice, silence: int, aligner_files: tuple[str, str]) -> bool:
    """Whether aligning moves none of its words, if the label `silence` is taken for no word."""
    trial = lattice.copy()
    relabel(trial, {word: word for word, _, _ in _word_spans(trial)} | {silence: 0})
    result = load(read_aligner, *aligner_files).align(trial.copy())
    return result.has_times and _word_spans(result.lattice) == _word_spans(trial)


def is_word_aligned(lattice: Lattice, source: LatticeSource) -> bool:
    """An archive does not say so itself. It is, if aligning moves none of its words.

    Its silences may have a label, as `lattice-align-words --silence-label` gives them. One
    lattice that is not aligned settles it for its source, which spares the others the trial.
    """
    if not source.may_be_aligned:
        return False
    try:
        path = best_path(lattice.copy())
        words = linear_parts(path)[0].tolist() or [0]
        if path.start < 0:
            return False
        trials = [path] if len(words) >= _TELLING_WORDS else [path, lattice]
        commonest = Counter(words).most_common(1)[0][0]
        for silence in dict.fromkeys([source.silence_label, 0, words[0], words[-1], commonest]):
            if all(_stays(trial, silence, source.aligner_files) for trial in trials):
                source.silence_label = silence or source.silence_label
                return True
    except KaldiPyError:
        pass  # There is no model, or it is another's.
    source.may_be_aligned = False
    return False
