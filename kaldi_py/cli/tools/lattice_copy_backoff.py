"""For each key of the first table, copy the second's lattice, or else the first's."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer
from kaldi_py.lattice.io.codec import read_lattice

GROUP = "Kaldi tools: merging"
EXAMPLE = "lattice-copy-backoff ark:complete.lats ark:rescored.lats ark:out.lats"


def run(fallback_rspecifier: str, preferred_rspecifier: str, lattice_wspecifier: str) -> int:
    driver = lattice_driver(fallback_rspecifier)
    driver.join(preferred_rspecifier, read_lattice, release=True)
    backed_off = 0
    with lattice_writer(lattice_wspecifier) as writer:
        for key, (fallback, preferred) in driver.map(lambda *both: both):
            if preferred is None:
                log.verbose(1, f"Backed off to 1st archive for key {key}")
                backed_off += 1
            writer.write(key, preferred or fallback)
    return driver.finish(
        f"Done copying {driver.done} lattices; backed off to 1st archive for {backed_off} of those."
    )
