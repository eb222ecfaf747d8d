"""Test whether two tables' lattices give random paths the same total costs.

The status is 0 if they do, 1 if they do not, and 255 if either table lacks lattices.
"""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_groups import driver_of_first
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.search.equivalence import seem_equivalent
from kaldi_py.native.numbers import to_float32
from kaldi_py.table.driver import Skip

GROUP = "Kaldi tools: health"
EXAMPLE = "lattice-equivalent ark:lat.1.gz ark:minimal.lats"
OPTIONS = {
    "delta": "How much a path's total costs may differ",
    "num-paths": "Paths to try for each utterance",
    "max-error-proportion": "Share of the lattices that may be missing, and that may differ",
}


def run(
    first_rspecifier: str,
    second_rspecifier: str,
    *,
    delta: float = 0.1,
    num_paths: int = 20,
    max_error_proportion: float = 0.0,
) -> int:
    def compare(first: Lattice, second: Lattice | None) -> bool:
        if second is None:
            raise Skip("No 2nd lattice present for utterance {key}")
        return seem_equivalent(first, second, num_paths, delta)

    if not 0 <= max_error_proportion <= 1:
        raise KaldiPyError("--max-error-proportion must be from 0 to 1")
    if num_paths < 1 or delta < 0:
        raise KaldiPyError("--num-paths must be at least 1, and --delta at least 0")
    driver = driver_of_first([first_rspecifier, second_rspecifier])
    differing = 0
    for key, alike in driver.map(compare):
        log.info(f"Lattices were {'' if alike else 'in'}equivalent for utterance {key}")
        differing += not alike
    log.info(
        f"Done {driver.done} lattices, {driver.done - differing} were equivalent, {differing} "
        f"were not; for {driver.skipped}, could not find 2nd lattice."
    )
    if not driver.done + driver.skipped:
        raise KaldiPyError(f"{driver.name} has no lattices, so nothing was compared")
    allowed = int(to_float32(max_error_proportion * (driver.done + driver.skipped)))
    return 255 if driver.skipped > allowed else int(differing > allowed)
