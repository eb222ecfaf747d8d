"""Determinization that narrows the beam when a lattice would outgrow its limits."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.determinize.determinize import DELTA, Determinizer, determinize
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lattice.transform.prune import prune

DEFAULT_MAX_MEM = 50_000_000
_EVERYTHING = float("inf")
# A finite beam makes the search best-first, so that it has a result whenever it is stopped.
_WIDEST_BEAM = 1e300
_RETRIES = 9


def _require_positive(beam: float) -> None:
    if not beam > 0:
        raise KaldiPyError(f"the beam must be positive, but is {beam:g}")


def determinize_pruned(
    lattice: Lattice,
    beam: float,
    max_mem: int = DEFAULT_MAX_MEM,
    max_states: int = 0,
    max_arcs: int = 0,
    delta: float = DELTA,
    retry_cutoff: float = 0.5,
) -> tuple[Lattice, float]:
    """Return the word sequences within a beam, and that beam, which a limit may narrow.

    If less than `retry_cutoff` of the beam is reached, the input is pruned for another try.
    The best path is kept whatever the limits.
    """
    _require_positive(beam)
    if not 0 <= retry_cutoff < 1:
        raise KaldiPyError(f"the retry cutoff must be at least 0 and below 1, not {retry_cutoff:g}")
    search = Determinizer(max_mem, max_states, max_arcs, delta)
    result, complete = search(lattice, min(beam, _WIDEST_BEAM))
    for _ in range(_RETRIES):
        if complete or beam == _EVERYTHING or search.reached_beam >= retry_cutoff * beam:
            break
        beam = max(beam / 2, (beam * search.reached_beam) ** 0.5)
        lattice = prune(lattice, beam)
        result, complete = search(lattice, beam)
    if result.start < 0:
        result = determinize(best_path(lattice))
    return result, beam if complete else search.reached_beam


def determinize_within(
    lattice: Lattice,
    max_mem: int = DEFAULT_MAX_MEM,
    beam: float = 10.0,
    beam_ratio: float = 0.9,
    num_loops: int = 20,
    delta: float = DELTA,
) -> tuple[Lattice, float]:
    """Return all word sequences and infinity if they fit, else those within a beam and it.

    `beam` is multiplied by `beam_ratio` up to `num_loops` times, until the pruned input fits.
    """
    _require_positive(beam)
    if not 0 < beam_ratio < 1:
        raise KaldiPyError(f"the beam ratio must lie between 0 and 1, but is {beam_ratio:g}")
    search = Determinizer(max_mem, delta=delta)
    result, complete = search(lattice)
    if complete:
        return result, _EVERYTHING
    for _ in range(num_loops):
        if beam < DELTA:
            break
        beam *= beam_ratio
        pruned = prune(lattice, beam)
        if pruned.num_arcs < lattice.num_arcs:
            lattice = pruned
            result, complete = search(lattice)
            if complete:
                return result, beam
    return determinize_pruned(lattice, beam, max_mem, delta=delta)
