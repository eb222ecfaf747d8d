"""For each key of the first table, copy the second's lattice, or else the first's."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_groups import groups_of_first
from kaldi_py.cli.tool_support.lattice_io import lattice_writer

GROUP = "Kaldi tools: merging"
EXAMPLE = "lattice-copy-backoff ark:complete.lats ark:rescored.lats ark:out.lats"


def run(fallback_rspecifier: str, preferred_rspecifier: str, lattice_wspecifier: str) -> int:
    groups = groups_of_first([fallback_rspecifier, preferred_rspecifier])
    done = backed_off = 0
    with lattice_writer(lattice_wspecifier) as writer:
        for key, (fallback, preferred) in groups:
            if preferred is None:
                log.verbose(1, f"Backed off to 1st archive for key {key}")
                backed_off += 1
            writer.write(key, preferred or fallback)
            done += 1
    log.info(f"Done copying {done} lattices; backed off to 1st archive for {backed_off} of those.")
    return 0 if done else 1
