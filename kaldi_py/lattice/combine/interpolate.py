"""Rescoring one system's lattice with another's."""

from __future__ import annotations

from kaldi_py.lattice.combine.compose import Transducer, compose
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.weights import scale


def interpolate(first: Lattice, second: Lattice, alpha: float = 0.5) -> Lattice:
    """The word sequences in both, at `alpha` times the first's costs plus the rest of the second's.

    The transition-ids are the first's. Both lattices are scaled in place.
    """
    scale(first, alpha, alpha)
    scale(second, 1 - alpha, 1 - alpha)
    return compose(first, Transducer(second, by_words=True))
