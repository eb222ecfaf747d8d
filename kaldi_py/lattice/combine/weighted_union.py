"""The lattice of a combination: all its systems' paths, each system with its share of probability.

Costs stay unscaled, as a decoder leaves them. At the weighting that it is made for, its MBR words
are those of `lattice-combine | lattice-mbr-decode`.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, log

from kaldi_py.lattice.combine.systems import lead_in, within_beam
from kaldi_py.lattice.combine.union import join
from kaldi_py.lattice.costs import total_cost
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.order import top_sort
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.lattice.weights import add_to_finals
from kaldi_py.native.numbers import to_float32


def _total(lattice: Lattice, weighting: Weighting) -> float:
    return total_cost(weighting.apply(lattice.copy()), log_sum=True)


def _mean_acoustic_cost(lattice: Lattice, weighting: Weighting) -> float:
    """The slope of the total cost against the acoustic scale."""
    low, high = (Weighting(weighting.lm_weight * by, weighting.penalty) for by in (1.1, 0.9))
    rise = _total(lattice, high) - _total(lattice, low)
    return to_float32(rise / (high.acoustic_scale - low.acoustic_scale))


def weighted_union(
    lattices: Sequence[Lattice | None],
    shares: Sequence[float],
    weighting: Weighting,
    beam: float = inf,
    for_any_weight: bool = False,
) -> Lattice:
    """The lattices must be sorted and have only complete paths. Each is pruned to `beam` first.

    Acoustic costs differ by hundreds between models, so at another LM weight one system would have
    all the probability. `for_any_weight` takes them out, by arcs that cost exactly 0 at this one.
    """
    parts = []
    for lattice, share in zip(lattices, shares, strict=True):
        if lattice is None or share == 0:
            continue
        scale = weighting.acoustic_scale
        part = (
            within_beam(lattice, scale, weighting.penalty, beam) if beam < inf else lattice.copy()
        )
        if (total := _total(part, weighting)) < inf:
            acoustic = _mean_acoustic_cost(part, weighting) if for_any_weight else 0
            add_to_finals(part, to_float32(-total) - to_float32(log(share)))
            lead_in(acoustic * scale, -acoustic, part)
            parts.append(part)
    union = join(parts)
    top_sort(union)  # Kaldi's MBR renumbers a union, which decides its ties.
    return union
