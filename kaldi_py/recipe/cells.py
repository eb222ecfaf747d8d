"""The grid of LM weights and word insertion penalties."""

from __future__ import annotations

from collections import namedtuple

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.lattice.weighting import Weighting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Sequence

MAX_CELLS = 2000
_COARSE_STEP = 0.5
_MOST_SEARCH_ROUNDS = 8


def is_penalty(text: str) -> bool:
    try:
        return text.isascii() and "_" not in text and abs(float(text)) < 1e30
    except ValueError:
        return False


class Cell(namedtuple("Cell", ["lm_weight", "wip"])):
    """An integer LM weight, and a penalty as the user spelled it, which is how files are named."""

    @property
    def penalty(self) -> float:
        return float(self.wip)

    @property
    def weighting(self) -> Weighting:
        return Weighting(self.lm_weight, self.penalty)

    def file_name(self, measure: str) -> str:
        return f"{measure}_{self.lm_weight}_{self.wip}"

    @classmethod
    def from_file_name(cls, name: str) -> Cell | None:
        """`wer_12_0.5`, or `wer_12` from the scripts that have no penalty."""
        measure, weight, *rest = name.split("_") if "_" in name else ("", "")
        wip = "_".join(rest) if rest else "0.0"
        valid = measure in ("wer", "cer") and weight.isdecimal() and is_penalty(wip)
        return cls(int(weight), wip) if valid else None


def grid(weights: Sequence[int], penalties: Sequence[str]) -> list[Cell]:
    """In Kaldi's order, which decides between equal rates."""
    if not weights or not penalties:
        names = ", ".join(map(option, ("min_lmwt", "max_lmwt", "word_ins_penalty")))
        raise KaldiPyError(f"the grid is empty; check {names}")
    if len(weights) * len(penalties) > MAX_CELLS:
        raise KaldiPyError(f"the grid has more cells than the limit of {MAX_CELLS}")
    if min(weights) < 1 or max(weights) >= 2**31:
        raise KaldiPyError("an LM weight must be a positive 32-bit integer")
    for wip in penalties:
        if not is_penalty(wip):
            raise KaldiPyError(f"the word insertion penalty '{printable(wip)}' is not a number")
    return [Cell(weight, wip) for wip in dict.fromkeys(penalties) for weight in weights]


def edges(best: Cell, cells: Collection[Cell]) -> list[str]:
    """In words, the ways in which a cell lies on the edge of the grid."""
    found = []
    for name, value, tried in (
        ("LM weight", best.lm_weight, {cell.lm_weight for cell in cells}),
        ("penalty", best.penalty, {cell.penalty for cell in cells}),
    ):
        if len(tried) > 1 and value in (min(tried), max(tried)):
            found.append(f"{name} {value:g} of {min(tried):g}..{max(tried):g}")
    return found


def widened(best: Collection[Cell], cells: Collection[Cell]) -> list[Cell]:
    """The grid grown past each edge that a best cell lies on, with finer penalties around it."""
    weights = {cell.lm_weight for cell in cells}
    spelling = {cell.penalty: cell.wip for cell in cells}
    lowest, highest = min(weights), max(weights)
    penalties = set(spelling)
    for cell in best:
        # Rates are jagged, so a cell next to the edge says little about what lies beyond.
        if cell.lm_weight <= lowest + 1:
            weights.update(range(max(1, lowest // 2), lowest))
        if cell.lm_weight >= highest - 1:
            weights.update(range(highest + 1, highest + min(max(highest // 2, 4), 16) + 1))
        steps = [-0.5, 0.5]
        steps += [-1, -2] if cell.penalty == min(spelling) else []
        steps += [1, 2] if cell.penalty == max(spelling) else []
        penalties.update(round(cell.penalty + step * _COARSE_STEP, 6) + 0.0 for step in steps)
    if len(weights) * len(penalties) > MAX_CELLS:
        return list(cells)
    return grid(sorted(weights), [spelling.get(p, str(p)) for p in sorted(penalties)])


def search_rounds(best: Callable[[], list[Cell]], scored: Collection[Cell]) -> Iterator[list[Cell]]:
    """Yield new cells for the caller to add to `scored`, for as long as that changes the `best`."""
    for _ in range(_MOST_SEARCH_ROUNDS):
        before = best()
        if cells := [cell for cell in widened(before, scored) if cell not in scored]:
            yield cells
        if before == best():
            return
