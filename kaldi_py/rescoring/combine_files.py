"""MBR hypotheses from several systems' lattice files, for each cell of a grid."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import read_symbols
from kaldi_py.lattice.combine.merging import combine
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.order import connect, require_sorted
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.lattice.transform.prune import prune
from kaldi_py.lattice.transform.relabel import relabel
from kaldi_py.lattice.weights import add_penalty, inverse_scale, scale
from kaldi_py.native.parallel import ordered_map
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.lattice_files import decode_lattices
from kaldi_py.table.reader import key_bytes

Group = list[Lattice | None]


class System(NamedTuple):
    """Lattice files, the path of their words.txt, and the system's weight."""

    paths: list[str]
    words: str
    weight: float


class Combined(NamedTuple):
    """Kaldi text for each cell, and for each system the utterances that it has no path for."""

    texts: list[bytes]
    absent: list[list[str]]


def _in_shared_ids(
    system: System, shared: dict[str, int], only: Container[str] | None
) -> Iterator[tuple[str, Lattice]]:
    """Words are matched by spelling, and `shared` grows by those that are new."""
    ids = read_symbols(system.words).ids()
    new_ids = {old: shared.setdefault(word, len(shared) + 1) for word, old in ids.items()}
    # In job order, utterances come in the same order however the systems split them.
    paths = sorted(system.paths, key=lambda path: (len(path), path))
    for path, key, lattice in decode_lattices(paths, read_lattice_without_ids):
        if only is not None and key not in only:
            continue
        try:
            relabel(lattice, new_ids)
            lattice.check_costs()
            require_sorted(lattice, trust_mark=True)
            connect(lattice)
        except KeyError as error:
            cause = f"word id {error} is not in {system.words}"
            raise KaldiPyError(cause).within(path, key) from None
        except KaldiPyError as error:
            raise error.within(path, key) from None
        yield key, lattice


def _groups(streams: Sequence[Iterator[tuple[str, Lattice]]]) -> Iterator[tuple[str, Group]]:
    """Each key with its lattices. Only those that still await a system are held."""
    waiting: dict[str, Group] = {}
    for entries in zip_longest(*streams):
        for place, entry in enumerate(entries):
            if entry:
                key, lattice = entry
                waiting.setdefault(key, [None] * len(streams))[place] = lattice
                if None not in waiting[key]:
                    yield key, waiting.pop(key)
    yield from waiting.items()


def _weighted(lattice: Lattice | None, cell: Cell, beam: float) -> Lattice | None:
    if lattice is None:
        return None
    lattice = lattice.copy()
    scale(lattice, 1, inverse_scale(cell.lm_weight))
    add_penalty(lattice, cell.penalty)
    return lattice if beam == math.inf else prune(lattice, beam)


def combine_files(
    systems: Sequence[System],
    cells: Sequence[Cell],
    beam: float = math.inf,
    progress: Callable[[int], object] = lambda count: None,
    only: Container[str] | None = None,
) -> Combined:
    """With `only`, other utterances are passed over."""
    weights = [system.weight for system in systems]
    shared: dict[str, int] = {}
    absent: list[list[str]] = [[] for _ in systems]

    def decode(entry: tuple[str, Group]) -> tuple[str, list[list[int]]]:
        key, group = entry
        for keys, lattice in zip(absent, group, strict=True):
            if lattice is None or lattice.start < 0:
                keys.append(key)
        unions = (combine([_weighted(x, cell, beam) for x in group], weights)[0] for cell in cells)
        progress(1)
        return key, [confusion_network(u).words().tolist() for u in unions if u.start >= 0]

    groups = _groups([_in_shared_ids(system, shared, only) for system in systems])
    decoded = sorted((key_bytes(key), found) for key, found in ordered_map(decode, groups) if found)
    spellings = [b"", *(key_bytes(word) + b" " for word in shared)]
    texts = [
        b"".join(
            b"%s %s\n" % (key, b"".join([spellings[word] for word in found[place]]))
            for key, found in decoded
        )
        for place in range(len(cells))
    ]
    return Combined(texts, [sorted(keys) for keys in absent])
