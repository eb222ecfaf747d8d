"""The arrays that a lattice is made of."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice import arrays
from kaldi_py.lattice.lattice import Lattice

_WEIGHT_FIELDS = {
    "graph_cost": "graph",
    "acoustic_cost": "acoustic",
    "ids_start": "ids_start",
    "ids_count": "ids_count",
}
_ARC_FIELDS = {"word": "word", "target": "target"} | _WEIGHT_FIELDS
_FINAL_FIELDS = {f"final_{name}": field for name, field in _WEIGHT_FIELDS.items()}


class LatticeArrays(NamedTuple):
    """State `s` has the arcs `first_arc[s]:first_arc[s + 1]`, and is final unless its final costs
    are infinite. An arc's frames are `transition_ids[ids_start:ids_start + ids_count]`."""

    start: int
    first_arc: NDArray[np.int32]
    word: NDArray[np.int32]
    target: NDArray[np.int32]
    graph_cost: NDArray[np.float32]
    acoustic_cost: NDArray[np.float32]
    ids_start: NDArray[np.int32]
    ids_count: NDArray[np.int32]
    final_graph_cost: NDArray[np.float32]
    final_acoustic_cost: NDArray[np.float32]
    final_ids_start: NDArray[np.int32]
    final_ids_count: NDArray[np.int32]
    transition_ids: NDArray[np.int32]


def arrays_of(lattice: Lattice) -> LatticeArrays:
    first_arc, arcs, finals, ids = arrays.views(lattice)
    columns = {name: arcs[field] for name, field in _ARC_FIELDS.items()}
    columns |= {name: finals[field] for name, field in _FINAL_FIELDS.items()}
    return LatticeArrays(lattice.start, first_arc, transition_ids=ids, **columns)


def _column(name: str, values: ArrayLike, kind: np.dtype[Any]) -> NDArray[Any]:
    given = np.asarray(values)
    if given.ndim != 1 or given.dtype.kind not in "iuf":
        raise KaldiPyError(f"{name} must be a one-dimensional array of numbers")
    with np.errstate(invalid="ignore", over="ignore"):
        column = given.astype(kind)
    if kind.kind == "i" and (column != given).any():
        raise KaldiPyError(f"{name} must hold 32-bit integers")
    return column


def _records(columns: dict[str, ArrayLike | None], fields: dict[str, str]) -> NDArray[Any]:
    """A column that is None is all zeros."""
    given = {
        name: _column(name, values, arrays.ARC[field])
        for name, field in fields.items()
        if (values := columns[name]) is not None
    }
    lengths = {len(column) for column in given.values()}
    if len(lengths) != 1:
        raise KaldiPyError(f"{', '.join(given)} must have the same length")
    records = np.zeros(lengths.pop(), arrays.ARC)
    for name, column in given.items():
        records[fields[name]] = column
    return records


def lattice_of(
    start: int, first_arc: ArrayLike, ids: ArrayLike, columns: dict[str, ArrayLike | None]
) -> Lattice:
    finals = _records(columns, _FINAL_FIELDS)
    unreachable = np.isposinf(finals["graph"]) | np.isposinf(finals["acoustic"])
    finals[unreachable] = (0, -1, np.inf, np.inf, 0, 0)
    return arrays.from_records(
        int(start),
        _column("first_arc", first_arc, np.dtype("i4")),
        _records(columns, _ARC_FIELDS),
        finals,
        _column("transition_ids", ids, np.dtype("i4")),
    )
