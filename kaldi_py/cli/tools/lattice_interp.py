"""Keep the word sequences that two lattices share, with a weighted mean of their costs."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_groups import driver_of_first
from kaldi_py.cli.tool_support.lattice_io import lattice_writer
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.combine.interpolate import interpolate
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.table.driver import Skip
from kaldi_py.table.reader import table_label

GROUP = "Kaldi tools: merging"
EXAMPLE = "lattice-interp --alpha=0.6 ark:a/lat.1.gz ark:b/lat.1.gz ark:both.lats"
OPTIONS = {"alpha": "The weight of the first lattice, which also gives the transition-ids"}


def run(
    first_rspecifier: str, second_rspecifier: str, lattice_wspecifier: str, *, alpha: float = 0.5
) -> int:
    alone = []

    def work(first: Lattice, second: Lattice | None) -> Lattice:
        if second is None:
            alone.append(True)
            where = table_label(second_rspecifier)
            raise Skip(f"No lattice found for utterance {{key}} in {where}; it is left out")
        mixed = interpolate(first, second, alpha)
        if mixed.start < 0:
            raise Skip("The lattices of {key} share no word sequence; it is left out")
        return mixed

    if not abs(alpha) < float("inf"):
        raise KaldiPyError("--alpha must be finite")
    driver = driver_of_first([first_rspecifier, second_rspecifier])
    driver.write(work, lattice_writer(lattice_wspecifier), threaded=True)
    return driver.finish(
        f"Done {driver.done} lattices; {driver.skipped - len(alone)} had no word sequence in "
        f"common and {len(alone)} had no second lattice."
    )
