"""The LM weight and word insertion penalty at which a lattice is decoded."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lattice.weights import add_penalty, inverse_scale, scale

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.lattice.lattice import Lattice


class Weighting:
    """Acoustic costs are divided by `lm_weight`, and each word costs `penalty` more."""

    __slots__ = ("lm_weight", "penalty")

    def __init__(self, lm_weight: float = 10, penalty: float = 0.0) -> None:
        if not 1e-6 <= lm_weight < 2**31:
            raise KaldiPyError(f"{option('lmwt')} must be a positive number, not {lm_weight:g}")
        if not abs(penalty) < 1e30:
            raise KaldiPyError(f"{option('wip')} must be a finite number, not {penalty:g}")
        self.lm_weight, self.penalty = lm_weight, penalty

    @property
    def acoustic_scale(self) -> float:
        return inverse_scale(self.lm_weight)

    def apply(self, lattice: Lattice) -> Lattice:
        """Weigh the lattice in place, rounding as Kaldi's scoring scripts do, and return it."""
        scale(lattice, 1, self.acoustic_scale)
        add_penalty(lattice, self.penalty)
        return lattice

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weighting) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash(self.__reduce__())

    def __reduce__(self) -> tuple[type, tuple[float, float]]:
        return Weighting, (self.lm_weight, self.penalty)

    def __repr__(self) -> str:
        return f"Weighting(lm_weight={self.lm_weight:g}, penalty={self.penalty:g})"

    def __str__(self) -> str:
        return f"LM weight {self.lm_weight:g} and penalty {self.penalty:g}"
