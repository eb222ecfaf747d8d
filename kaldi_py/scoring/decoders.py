"""Ways to get one hypothesis per grid cell from a lattice."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.search.best_path import PathSearch
from cython.cimports.kaldi_py.lattice.weights import inverse_scale

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from kaldi_py.recipe.cells import Cell


@cython.cclass
class CellDecoder:
    """Each thread has its own. The lattices are compact, with transition-ids if `needs_ids`."""

    if TYPE_CHECKING:
        num_cells: int
        words: Any

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def start(self, lattice: Lattice) -> cython.int:
        """Do the work that all cells share. The lattice may be changed."""
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def decode(self, lattice: Lattice, cell: cython.int) -> cython.bint:
        """Put the cell's hypothesis in `words`. False if it has none."""
        with cython.gil:
            raise NotImplementedError


@cython.cclass
class BestPathDecoder(CellDecoder):
    def __init__(self, cells: Sequence[Cell]) -> None:
        self.num_cells = len(cells)
        self.search = PathSearch([(inverse_scale(cell.lm_weight), cell.penalty) for cell in cells])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def start(self, lattice: Lattice) -> cython.int:
        return self.search.sweep(lattice)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def decode(self, lattice: Lattice, cell: cython.int) -> cython.bint:
        final_state = self.search.trace(lattice, cell)
        self.words.clear()
        for index in self.search.path:
            if lattice.arcs[index].word:
                self.words.push_back(lattice.arcs[index].word)
        return final_state >= 0
