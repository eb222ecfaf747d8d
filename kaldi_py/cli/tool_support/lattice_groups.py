"""Reading several tables of lattices side by side, for the tools that merge them."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.errors import printable
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.order import require_sorted
from kaldi_py.table.driver import TableDriver
from kaldi_py.table.reader import table_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.native.source import Source


def read_checked(source: Source) -> Lattice:
    """Check each lattice as it is read, so that a cycle or a NaN is blamed on the right table."""
    lattice = read_lattice(source)
    lattice.check_costs()
    require_sorted(lattice, trust_mark=True)
    return lattice


def driver_of_first(rspecifiers: Sequence[str]) -> TableDriver:
    """Drive the first table's keys. The work gets each table's lattice, or None, as arguments."""
    driver = TableDriver(rspecifiers[0], read_checked)
    for rspecifier in rspecifiers[1:]:
        driver.join(rspecifier, read_checked, release=True)
    return driver


def warn_missing(key: str, rspecifier: str, outcome: str) -> None:
    where = table_label(rspecifier)
    log.warn(f"No lattice found for utterance {printable(key)} in {where}; {outcome}")


def warn_repeats(key: str) -> None:
    log.warn(
        f"The union for utterance {printable(key)} is too large to determinize. It has every best "
        "path, but some word sequences occur twice; lattice-determinize-pruned removes the others"
    )
