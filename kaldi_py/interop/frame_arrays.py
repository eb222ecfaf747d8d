"""A lattice's per-frame posteriors as NumPy arrays, for training code."""

from __future__ import annotations

import cython
import numpy as np
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.lattice.align.aligner import check_model
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.search.best_path import best_path
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.table.int_vector import IntVector
from cython.cimports.kaldi_py.table.posterior import Posterior
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.linear import linear_parts
from kaldi_py.lattice.posterior.frames import frame_posteriors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from numpy.typing import NDArray

UNITS = ("pdf", "phone", "transition-id")
_MAX_CELLS = 500_000_000


@cython.final
@cython.cclass
class FrameArrays:
    """Sums posteriors by one of the `UNITS`, whose id is the column. Threads may share it.

    Its methods take a lattice whose costs are already scaled, and give None if no path is complete.
    """

    model: TransitionModel
    column_of: vector[cython.int]
    columns: cython.Py_ssize_t

    def __init__(self, model: TransitionModel, unit: str = "pdf") -> None:
        if unit not in UNITS:
            raise KaldiPyError(f"the unit must be one of {', '.join(UNITS)}, not '{unit}'")
        self.model = model
        for number in range(model.num_ids + 1):
            step = model.transitions[number]
            column: cython.int = (step.pdf, step.phone, number)[UNITS.index(unit)]
            self.column_of.push_back(column)
            self.columns = max(self.columns, cython.cast(cython.Py_ssize_t, column) + 1)

    @cython.cfunc
    def _posterior(self, lattice: Lattice) -> Posterior:
        check_model(self.model, lattice)
        found = frame_posteriors(lattice)
        if found is not None and not found[1]:
            raise KaldiPyError("the lattice has no transition-ids, and so no frames")
        return found and found[0]

    def confidences(self, lattice: Lattice) -> NDArray[np.float32] | None:
        """For each frame of the best path, the posterior of the unit that it has there."""
        posterior: Posterior = self._posterior(lattice)
        if posterior is None:
            return None
        path: IntVector = linear_parts(best_path(lattice))[1]
        result = np.zeros(path.values.size(), np.float32)
        sums: cython.float[::1] = result
        first: cython.int = 0
        for frame in range(path.values.size()):
            for index in range(first, posterior.ends[frame]):
                if self.column_of[posterior.ids[index]] == self.column_of[path.values[frame]]:
                    sums[frame] += posterior.weights[index]
            first = posterior.ends[frame]
        return np.minimum(result, 1, out=result)

    def posteriors(self, lattice: Lattice) -> NDArray[np.float32] | None:
        """A row for each frame, which sums to 1."""
        posterior: Posterior = self._posterior(lattice)
        if posterior is None:
            return None
        frames: cython.Py_ssize_t = posterior.ends.size()
        if frames * self.columns > _MAX_CELLS:
            raise KaldiPyError(f"a matrix of {frames} by {self.columns} is over the limit of 2 GB")
        result = np.zeros((frames, self.columns), np.float32)
        sums: cython.float[:, ::1] = result
        first: cython.int = 0
        for frame in range(frames):
            for index in range(first, posterior.ends[frame]):
                sums[frame, self.column_of[posterior.ids[index]]] += posterior.weights[index]
            first = posterior.ends[frame]
        return result


def write_array(sink: Sink, array: NDArray[np.float32], binary: bool) -> None:
    """A table value writer for Kaldi's float vectors and matrices."""
    is_matrix: cython.bint = array.ndim == 2
    if binary:
        sink.write(b"\0BFM " if is_matrix else b"\0BFV ")
        for size in array.shape:
            sink.write(b"\4" + size.to_bytes(4, "little"))
        sink.write(array.tobytes())
        return
    rows: cython.float[:, ::1] = np.atleast_2d(array)
    sink.put_text(b" [")
    for row in range(rows.shape[0]):
        sink.put_text(b"\n  " if is_matrix else b" ")
        for column in range(rows.shape[1]):
            sink.put_float(rows[row, column], 7)
            sink.put_char(ord(" "))
    sink.put_text(b"]\n")
