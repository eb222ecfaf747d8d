"""The settings at which a decode's words are taken, and where they were chosen."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.lattice.weighting import Weighting

USUAL_BEAM = 6.0


class Decoding:
    """How words are taken from a lattice: its best path at a weighting, or with an `mbr_beam` the
    words of minimum Bayes risk after pruning to that.

    `origin` says in words where the weighting comes from, such as "best in exp/tri1/decode_dev".
    """

    def __init__(
        self, weighting: Weighting, mbr_beam: float | None = None, origin: str = ""
    ) -> None:
        self.weighting, self.mbr_beam, self.origin = weighting, mbr_beam, origin

    def __str__(self) -> str:
        mbr = "" if self.mbr_beam is None else f", with {mbr_in_words(self.mbr_beam)}"
        return f"{self.weighting}{mbr}" + (f" ({self.origin})" if self.origin else "")


def mbr_in_words(beam: float) -> str:
    return f"MBR at beam {beam:g}" if beam < float("inf") else "MBR"


def chosen_beam(decode_mbr: bool | None, beam: float | None, tuned: float | None) -> float | None:
    """The MBR beam, or None for best paths. What the caller leaves as None is as it was tuned."""
    if beam is not None and not beam >= 0:
        raise KaldiPyError(f"{option('beam')} must not be negative, but is {beam:g}")
    if not (tuned is not None if decode_mbr is None else decode_mbr):
        return None
    return next(each for each in (beam, tuned, USUAL_BEAM) if each is not None)
