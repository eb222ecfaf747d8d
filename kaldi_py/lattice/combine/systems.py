"""Takes a system's lattice into a combination of several, and out again."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, not_final
from cython.cimports.kaldi_py.lattice.order import connect
from cython.cimports.kaldi_py.lattice.transform.prune import Pruner
from cython.cimports.kaldi_py.native.hash_tables import IntMap
from cython.cimports.libcpp.vector import vector


def count_words(lattice: Lattice, counts: IntMap, symbols: SymbolTable) -> int | None:
    """Count the arcs of each word. Returns a word id that is not in `symbols`, if there is one."""
    unknown: cython.int = 0
    with cython.nogil:
        for arc in lattice.arcs:
            count = counts.at(arc.word, 0)
            if not count[0] and arc.word and not symbols.find(arc.word).length:
                unknown = arc.word
            count[0] = min(count[0] + 1, 1_000_000_000)
    return unknown or None


def word_counts(counts: IntMap) -> dict[int, int]:
    return dict(sorted([(cell.key, cell.value) for cell in counts.cells if cell.used and cell.key]))


def find_spellings(symbols: SymbolTable, spellings: set[bytes]) -> dict[bytes, int]:
    """The lowest id of each that the table has. A large table is not made into a dict for this."""
    codes: IntMap = IntMap()
    for spelling in spellings:
        codes.at(_hash(spelling, len(spelling)), 1)
    candidates = vector[cython.int]()
    for number in range(cython.cast(cython.int, symbols.dense.size())):
        place = symbols.dense[number]
        if place.length and codes.get(_hash(symbols.characters + place.start, place.length), 0):
            candidates.push_back(number)
    for entry in symbols.sparse:
        candidates.push_back(entry.first)
    found: dict[bytes, int] = {}
    for candidate in sorted(candidates):
        if (spelling := symbols.symbol_bytes(candidate)) in spellings:
            found.setdefault(spelling, candidate)
    return found


@cython.cfunc
@cython.exceptval(check=False)
def _hash(text: cython.p_const_char, length: cython.Py_ssize_t) -> cython.longlong:
    code: cython.ulonglong = 0
    for index in range(length):
        code = code * 1_000_003 + text[index]
    return code


def within_beam(
    lattice: Lattice, acoustic_scale: cython.float, penalty: cython.float, beam: cython.float
) -> Lattice:
    """What pruning a sorted lattice at these weights keeps, with its costs as they are."""
    pruner: Pruner = Pruner()
    kept: Lattice = Lattice()
    with cython.nogil:
        pruner.prune_into(lattice, acoustic_scale, penalty, beam, kept)
        if kept.start >= 0:
            kept.assign(lattice)
            kept.arcs.clear()
            for state in range(lattice.num_states):
                if not pruner._keeps_final(lattice, state):
                    kept.finals[state] = not_final()
                for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                    if pruner.arc_costs[index] <= pruner.cutoff:
                        kept.add_arc(state, lattice.arcs[index])
            kept.finish()
            connect(kept)
    return kept


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _rewrite_ids(
    arcs: cython.pointer[vector[Arc]],
    old: cython.p_const_int,
    new: cython.pointer[vector[cython.int]],
    offset: cython.int,
    repeats: cython.int,
    stride: cython.int,
) -> cython.int:
    for index in range(arcs.size()):
        arc = arcs.data() + index
        ids, count = old + arc.ids_start, arc.ids_count // stride
        arc.ids_start, arc.ids_count = new.size(), count * repeats
        new.resize(new.size() + arc.ids_count)
        for repeat in range(repeats):
            written = new.data() + arc.ids_start + repeat
            for frame in range(count):
                written[frame * repeats] = ids[frame * stride] + offset
    return 0


def rewrite_ids(
    lattice: Lattice, offset: cython.int, repeats: cython.int = 1, stride: cython.int = 1
) -> None:
    """Take every `stride`th transition-id, add `offset` to it, and write it `repeats` times."""
    old = vector[cython.int]()
    with cython.nogil:
        old.swap(lattice.ids)
        new = cython.address(lattice.ids)
        new.reserve(old.size() * repeats // stride)
        _rewrite_ids(cython.address(lattice.arcs), old.data(), new, offset, repeats, stride)
        _rewrite_ids(cython.address(lattice.finals), old.data(), new, offset, repeats, stride)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_within(lattice: Lattice, arc: Arc, first: cython.int, end: cython.int) -> cython.bint:
    return not arc.ids_count or first <= lattice.ids[arc.ids_start] < end


def paths_with_ids(lattice: Lattice, first: cython.int, end: cython.int) -> Lattice:
    """The paths whose transition-ids lie in a range. No arc may have ids in and out of it."""
    kept: Lattice = lattice.copy()
    with cython.nogil:
        kept.arcs.clear()
        for state in range(lattice.num_states):
            if not _is_within(lattice, lattice.finals[state], first, end):
                kept.finals[state] = not_final()
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                if _is_within(lattice, lattice.arcs[index], first, end):
                    kept.add_arc(state, lattice.arcs[index])
        kept.finish()
        connect(kept)
    return kept
