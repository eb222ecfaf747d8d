"""Join the entries KEY-1, KEY-2 and so on into one lattice for KEY."""

from __future__ import annotations

from itertools import groupby

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer, ratio
from kaldi_py.lattice.combine.union import join
from kaldi_py.lattice.lattice import Lattice

GROUP = "Kaldi tools: paths"
EXAMPLE = "nbest-to-lattice ark:nbest.lats ark:1.lats"


def run(nbest_rspecifier: str, lattice_wspecifier: str) -> int:
    def utterance_of(entry: tuple[str, Lattice]) -> str:
        if utterance := entry[0].rpartition("-")[0]:
            return utterance
        raise driver.error(entry[0], "an n-best key has the form KEY-RANK")

    driver = lattice_driver(nbest_rspecifier)
    written: set[str] = set()
    with lattice_writer(lattice_wspecifier) as writer:
        for utterance, group in groupby(driver.map(lambda path: path), utterance_of):
            if utterance in written:
                raise driver.error(utterance, "its entries are not together; sort them by key")
            writer.write(utterance, join([path for _, path in group]))
            written.add(utterance)
    return driver.finish(
        f"Done joining n-best into lattices for {len(written)} utterances, with on average "
        f"{ratio(driver.done, len(written)):g} N-best paths per utterance."
    )
