"""One pass over several systems' lattice files: MBR words for each cell, and lattices for one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import inf
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.combine.systems import rewrite_ids, within_beam
from kaldi_py.lattice.combine.weighted_union import WeightedUnion
from kaldi_py.lattice.io.codec import read_lattice, read_lattice_without_ids, write_lattice
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.order import connect, require_sorted
from kaldi_py.lattice.transform.relabel import relabel
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.native.parallel import ordered_map
from kaldi_py.native.sink import Sink
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.combined_timing import ID_RANGE
from kaldi_py.recipe.lattice_files import decode_lattices
from kaldi_py.table.outputs import Output


class SystemFiles(NamedTuple):
    """Where a system's lattices are, and how they change on their way into the combination."""

    paths: list[str]
    keys: list[str]
    share: float
    new_ids: dict[int, int] | None
    repeats: int


class CombinePass(NamedTuple):
    """`keys` has the utterances of each new lattice file. Those are made if there is a cell."""

    systems: list[SystemFiles]
    keys: list[list[str]]
    beam: float
    cells: list[Cell]
    lattice_cell: Cell | None = None


class CombinedUtterance(NamedTuple):
    """`words` has each cell's, or is None if no system has a path. `absent` lists those without."""

    key: str
    words: list[list[int]] | None
    absent: list[int]


class _Reader:
    """Hands out a system's lattices by key, holding only those that come before their turn."""

    def __init__(self, system: SystemFiles, with_ids: bool) -> None:
        self._keys = set(system.keys)
        read = read_lattice if with_ids else read_lattice_without_ids
        self._entries = decode_lattices(system.paths, read)
        self._held: dict[str, tuple[str, Lattice]] = {}

    def take(self, wanted: str) -> tuple[str, Lattice] | None:
        """The file and the lattice."""
        if wanted not in self._keys:
            return None
        while wanted not in self._held:
            entry = next(self._entries, None)
            if entry is None:
                raise KaldiPyError(f"the lattice of {wanted} went while it was read; run again")
            path, key, lattice = entry
            if key in self._keys:
                self._held[key] = path, lattice
        return self._held.pop(wanted)


def _prepared(key: str, path: str, lattice: Lattice, system: SystemFiles) -> Lattice | None:
    try:
        lattice.check_costs()
        require_sorted(lattice, trust_mark=True)
    except KaldiPyError as error:
        raise error.within(path, key) from None
    connect(lattice)
    if system.new_ids:
        relabel(lattice, system.new_ids)
    return lattice if lattice.start >= 0 else None


def _combine_utterance(
    plan: CombinePass,
    weightings: list[Weighting],
    key: str,
    found: list[tuple[str, Lattice] | None],
) -> tuple[CombinedUtterance, bytes]:
    """Also the utterance's entry in the new archive."""
    pairs = zip(found, plan.systems, strict=True)
    group = [_prepared(key, *entry, system) if entry else None for entry, system in pairs]
    found.clear()
    absent = [place for place, lattice in enumerate(group) if lattice is None]
    shares = [system.share for system in plan.systems]
    if not any(share and place not in absent for place, share in enumerate(shares)):
        return CombinedUtterance(key, None, absent), b""
    for place, lattice in enumerate(group):
        if lattice is not None and plan.lattice_cell:
            rewrite_ids(lattice, place * ID_RANGE, plan.systems[place].repeats)
    entry = Sink()

    def pruned_union(at: Weighting) -> WeightedUnion:
        limits = (at.acoustic_scale, at.penalty, plan.beam)
        return WeightedUnion([each and within_beam(each, *limits) for each in group], shares)

    if plan.beam < inf:
        whole, words = None, [pruned_union(each).words([each])[0] for each in weightings]
    else:
        whole = WeightedUnion(group, shares)
        group.clear()  # Those of a long recording are large.
        words = whole.words(weightings)
    if plan.lattice_cell:
        weighting = plan.lattice_cell.weighting
        entry.write_text(f"{key} ")
        write_lattice(entry, (whole or pruned_union(weighting)).take_lattice(weighting), True)
    return CombinedUtterance(key, words, absent), entry.take()


def combine_files(
    plan: CombinePass,
    targets: Sequence[str] = (),
    progress: Callable[[int], object] = lambda count: None,
) -> Iterator[CombinedUtterance]:
    """`targets` are the paths of the new lattice files, if the plan makes any."""
    readers = [_Reader(system, plan.lattice_cell is not None) for system in plan.systems]
    groups = ((key, [r.take(key) for r in readers]) for keys in plan.keys for key in keys)
    weightings = [cell.weighting for cell in plan.cells]
    results = ordered_map(lambda group: _combine_utterance(plan, weightings, *group), groups)
    for place, keys in enumerate(plan.keys):
        with Output(targets[place] if targets else os.devnull, literal=True) as output:
            for utterance, entry in islice(results, len(keys)):
                output.write(entry)
                progress(1)
                yield utterance
