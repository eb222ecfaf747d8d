"""One lattice from the lattices that several systems made of an utterance.

A system that has none is given as None.
"""

from __future__ import annotations

from math import inf, log

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.combine.union import join
from kaldi_py.lattice.costs import total_cost
from kaldi_py.lattice.determinize.determinize import Determinizer
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.order import require_sorted
from kaldi_py.lattice.weights import add_to_finals, scale
from kaldi_py.native.numbers import to_float32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Each way to merge has an allowance, and more for inputs that are large themselves.
_DETERMINIZE_BYTES, _BYTES_PER_INPUT_ARC = 1_000_000, 200
_MAX_ARCS, _MAX_ARCS_PER_INPUT_ARC = 500_000, 10
_QUICK_ARCS, _QUICK_ARCS_PER_INPUT_ARC = 10_000, 2


def merge(lattices: Sequence[Lattice | None], quick: bool = False) -> tuple[Lattice, float]:
    """The best path of every word sequence in any of them, and a beam that is mostly infinite.

    The result is determinized unless that makes it explode, as it does where systems differ in
    costs and times. If even picking the best paths explodes, sequences further than the beam from
    the best, at acoustic scale 0.1, may also keep a dearer path. `quick` gives up sooner.
    """
    present = [lattice for lattice in lattices if lattice is not None]
    joined = join(present)
    limit = max(_DETERMINIZE_BYTES, _BYTES_PER_INPUT_ARC * joined.num_arcs)
    merged, complete = Determinizer(limit)(joined)
    if complete:
        return merged, inf
    from kaldi_py.lattice.combine.cheaper_paths import divide_by_cost

    max_arcs = exact_arcs = max(_MAX_ARCS, _MAX_ARCS_PER_INPUT_ARC * joined.num_arcs)
    if quick:
        exact_arcs = _QUICK_ARCS + _QUICK_ARCS_PER_INPUT_ARC * joined.num_arcs
    parts: list[Lattice] = []
    exact_beam = inf
    for lattice in present:
        newest, complete = Determinizer(max_mem=100 * max_arcs)(lattice)
        if not complete:
            return joined, 0
        require_sorted(newest)
        for place, part in enumerate(parts):
            divided = divide_by_cost(part, newest, exact_arcs, max_arcs)
            if divided is None:
                return joined, 0
            parts[place], newest, beam = divided
            exact_beam = min(exact_beam, beam)
        parts.append(newest)
    return join(parts), exact_beam


def system_shares(count: int, weights: Sequence[float] | None = None) -> list[float]:
    """The weights of `count` systems divided by their sum. They are equal by default."""
    if weights is None:
        weights = [1.0] * count
    if len(weights) != count:
        raise KaldiPyError(f"{count} systems need {count} weights, not {len(weights)}")
    if not (min(weights) >= 0 and 0 < sum(weights) < inf):
        raise KaldiPyError("the weights must be finite and not negative, and one must be positive")
    return [to_float32(weight / sum(weights)) for weight in weights]


def combine(
    lattices: Sequence[Lattice | None],
    weights: Sequence[float] | None = None,
    lm_scale: float = 1.0,
    acoustic_scale: float = 1.0,
) -> tuple[Lattice, list[int]]:
    """All their paths, for MBR decoding, and the places of those that have no complete path.

    Each is scaled in place, and given a total probability equal to its share of the weights (Xu
    et al., "Minimum Bayes risk decoding and system combination based on a recursion for edit
    distance", 2011). The result must not be scaled again.
    """
    parts, pathless = [], []
    shares = system_shares(len(lattices), weights)
    for place, lattice in enumerate(lattices):
        if lattice is None or shares[place] == 0:
            continue
        scale(lattice, lm_scale, acoustic_scale)
        require_sorted(lattice, trust_mark=True)
        total = total_cost(lattice, log_sum=True)
        if total == inf:
            pathless.append(place)
        else:
            add_to_finals(lattice, to_float32(-total) - to_float32(log(shares[place])))
            parts.append(lattice)
    combined = join(parts)
    # Kaldi's MBR renumbers a union, which decides its ties.
    combined.marked_sorted &= len(parts) == 1
    return combined, pathless
