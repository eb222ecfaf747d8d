"""What the two determinizing tools share."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.errors import printable
from kaldi_py.lattice.order import require_sorted
from kaldi_py.lattice.weights import scale

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.lattice.lattice import Lattice

SHARED_OPTIONS = {
    "delta": "Costs this close count as equal when states are merged",
    "max-mem": "Bytes for one lattice's search, beyond which the beam narrows; 0 for 2 GB",
    "max-loop": "No effect: it guards against cycles, which are refused beforehand",
    "minimize": "Also push, and merge states with the same future",
}


def finish(lattice: Lattice, acoustic_scale: float, minimize: bool) -> None:
    """Minimize if asked, sort, and undo the scale."""
    if minimize:
        from kaldi_py.lattice.determinize import minimize as minimizing

        minimizing.minimize(lattice)
    require_sorted(lattice)
    scale(lattice, 1, 1 / acoustic_scale)


def warn_narrowed(key: str, beam: float, limits: str) -> None:
    log.warn(f"For key {printable(key)}, the beam was narrowed to {beam:g} to stay within {limits}")


def warn_empty(key: str) -> None:
    log.warn(f"For key {printable(key)}, the lattice has no complete path; it is written empty")
