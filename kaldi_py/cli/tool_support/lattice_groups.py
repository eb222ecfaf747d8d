"""Reading several tables of lattices side by side, for the tools that merge them."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.order import require_sorted
from kaldi_py.table.reader import ExhaustiveLookup, TableLookup, read_table, table_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import TypeVar

    from kaldi_py.lattice.lattice import Lattice

    # An utterance's lattice from each table, or None where a table lacks it.
    Group = list[Lattice | None]
    Result = TypeVar("Result")


def groups_of_first(rspecifiers: Sequence[str]) -> Iterator[tuple[str, Group]]:
    """For the keys of the first table, as in Kaldi."""
    first = read_table(rspecifiers[0], read_lattice)
    others = [TableLookup(name, read_lattice, release=True) for name in rspecifiers[1:]]
    for key, lattice in first:
        yield key, [lattice, *[table.get(key) for table in others]]
    for table in others:
        table.close()


def groups_of_all(rspecifiers: Sequence[str]) -> Iterator[tuple[str, Group]]:
    """For the keys of the first table, then the new keys of the second, and so on."""
    tables = [ExhaustiveLookup(name, read_lattice) for name in rspecifiers]
    for place, table in enumerate(tables):
        for key, lattice in table.rest():
            yield key, [None] * place + [lattice] + [t.get(key) for t in tables[place + 1 :]]


def map_groups(
    rspecifiers: Sequence[str],
    work: Callable[[Group], Result],
    read: Callable[[Sequence[str]], Iterator[tuple[str, Group]]] = groups_of_first,
    threaded: bool = False,
) -> Iterator[tuple[str, list[int], Result]]:
    """Each key with the places of the tables that lack it and the result of `work`, in order."""
    labels = [table_label(name) for name in rspecifiers]

    def located_work(entry: tuple[str, Group]) -> tuple[str, list[int], Result]:
        key, group = entry
        missing = []
        try:
            # Checked one by one, so that a cycle or a NaN is blamed on the right table.
            for place, lattice in enumerate(group):
                culprit = labels[place]
                if lattice is None:
                    missing.append(place)
                else:
                    lattice.check_costs()
                    require_sorted(lattice, trust_mark=True)
            culprit = labels[0]
            return key, missing, work(group)
        except KaldiPyError as error:
            raise error.within(culprit, key) from None

    if not threaded:
        return map(located_work, read(rspecifiers))
    from kaldi_py.native.parallel import ordered_map

    return ordered_map(located_work, read(rspecifiers))


def warn_missing(key: str, rspecifier: str, outcome: str) -> None:
    where = table_label(rspecifier)
    log.warn(f"No lattice found for utterance {printable(key)} in {where}; {outcome}")


def warn_repeats(key: str) -> None:
    log.warn(
        f"The union for utterance {printable(key)} is too large to determinize. It has every path, "
        "so some word sequences occur twice; lattice-determinize-pruned keeps the best of each"
    )
