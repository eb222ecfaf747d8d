"""A cell's hypothesis by Kaldi's scale, add-penalty, prune and mbr-decode, without the pipes."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.posterior.mbr import MbrDecoder
from cython.cimports.kaldi_py.lattice.transform.prune import Pruner
from cython.cimports.kaldi_py.lattice.weights import inverse_scale
from cython.cimports.kaldi_py.scoring.decoders import CellDecoder

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kaldi_py.recipe.cells import Cell


@cython.cclass
class MbrCellDecoder(CellDecoder):
    def __init__(self, cells: Sequence[Cell], beam: float) -> None:
        if not beam >= 0:
            raise KaldiPyError(f"--beam must not be negative, but is {beam:g}")
        self.num_cells, self.beam = len(cells), beam
        # Whether a final weight has any decides if Kaldi adds an end state, which can tip a tie.
        self.needs_ids = True
        self.scales = [inverse_scale(cell.lm_weight) for cell in cells]
        self.penalties = [cell.penalty for cell in cells]
        self.pruner, self.pruned, self.mbr = Pruner(), Lattice(), MbrDecoder()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def start(self, lattice: Lattice) -> cython.int:
        lattice.ids.clear()  # Their counts suffice, and pruning would copy them for every cell.
        lattice.check_costs()
        return require_sorted(lattice)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def decode(self, lattice: Lattice, cell: cython.int) -> cython.bint:
        """As in Kaldi, a lattice with no path gets an empty hypothesis."""
        scale, penalty = self.scales[cell], self.penalties[cell]
        self.pruner.prune_into(lattice, scale, penalty, self.beam, self.pruned)
        self.mbr.load(self.pruned)
        self.mbr.decode(True)
        self.words.swap(self.mbr.words)
        return True
