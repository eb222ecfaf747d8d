"""Word-aligns a lattice with its source's model, and tells whether it is aligned already."""

from __future__ import annotations

from typing import NamedTuple

from kaldi_py.api.files import Path, load
from kaldi_py.api.source import LatticeSource
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.linear import linear_parts
from kaldi_py.lattice.posterior.arcs import arc_posterior_lines
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.recipe.timing import read_aligner

# So many words of a best path do not all lie on their boundaries by chance.
_TELLING_WORDS = 8


class TimedArc(NamedTuple):
    start: int
    end: int
    word: int
    posterior: float


def timed_arcs(weighted: Lattice) -> list[TimedArc]:
    """The rows of `lattice-arc-post`, for every arc. Sorts the lattice if need be."""
    rows = map(bytes.split, arc_posterior_lines(weighted, -1, False, None).splitlines())
    return [
        TimedArc(int(start), int(start) + int(frames), int(word), float(posterior))
        for start, frames, posterior, word in rows
    ]


def word_aligned(lattice: Lattice, model: Path, boundaries: Path) -> Lattice:
    result = load(read_aligner, model, boundaries).align(lattice.copy())
    if not result.has_times:
        raise KaldiPyError(f"the words cannot be aligned: {result.reason}")
    return result.lattice


def _word_spans(lattice: Lattice) -> set[tuple[int, int, int]]:
    return {(arc.start, arc.end, arc.word) for arc in timed_arcs(lattice.copy()) if arc.word}


def is_word_aligned(lattice: Lattice, source: LatticeSource) -> bool:
    """An archive does not say so itself. It is, if aligning moves none of its words.

    One lattice that is not settles it for its source, which spares the others the trial.
    """

    def stays(trial: Lattice) -> bool:
        return _word_spans(word_aligned(trial, *source.aligner_files)) == _word_spans(trial)

    try:
        if source.may_be_aligned:
            path = best_path(lattice.copy())
            if stays(path) and (len(linear_parts(path)[0]) >= _TELLING_WORDS or stays(lattice)):
                return True
            source.may_be_aligned = False
    except KaldiPyError:
        pass  # There is no model, or it is another's.
    return False
