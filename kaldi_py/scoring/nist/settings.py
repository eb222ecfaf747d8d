"""The options that NIST scoring has beyond the grid, and how its cells differ from the usual."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.recipe.cells import Cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any


class NistSettings:
    """`ignore` lists the words to drop from the CTMs, in any case, with `*` for any letters.

    `subsets` maps a name to a regular expression for the start of its recordings' names.
    `frame_shift` is None to take it from the files beside the model.
    """

    def __init__(
        self,
        ignore: str | Iterable[str] = (),
        subsets: Mapping[str, str] | None = None,
        frame_shift: float | None = None,
    ) -> None:
        entries = [ignore] if isinstance(ignore, str) else ignore
        self.ignore = " ".join(entries).replace(",", " ").split()
        self.subsets = dict(subsets or {})
        self.frame_shift = frame_shift
        for name in self.subsets:
            if not name.replace("_", "").replace("-", "").isalnum() or name in ("filt", "char"):
                raise KaldiPyError(
                    f"{option('subset')}: '{printable(name)}' cannot be part of a file's name"
                )

    def as_record(self) -> dict[str, Any]:
        return dict(vars(self))


def usual_cell(cell: Cell, mbr_beam: float | None) -> Cell:
    """Convert a cell of `score_<lmwt>_<penalty>` to the units that every other command uses.

    swbd's best-path pipeline multiplies the LM's costs where others divide the acoustic ones, so
    its penalty weighs that much less.
    """
    if mbr_beam is not None or not cell.penalty:
        return cell
    return Cell(cell.lm_weight, f"{cell.penalty / cell.lm_weight:.8g}")


def nist_cell(cell: Cell, mbr_beam: float | None) -> Cell:
    """Undo `usual_cell`."""
    if mbr_beam is not None or not cell.penalty:
        return cell
    return Cell(cell.lm_weight, str(float(f"{cell.penalty * cell.lm_weight:.6g}")))
