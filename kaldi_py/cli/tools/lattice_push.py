"""Move transition-ids and costs towards the start. No path changes."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_writer, map_lattices
from kaldi_py.errors import printable
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.transform.push import push_costs, push_ids

GROUP = "Kaldi tools: size and shape"
EXAMPLE = "lattice-push ark:lat.1.gz ark:pushed.lats"
OPTIONS = {"push-strings": "Move the transition-ids", "push-weights": "Move the costs"}


def run(
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    push_strings: bool = True,
    push_weights: bool = True,
) -> int:
    def push(lattice: Lattice) -> Lattice:
        if push_strings:
            push_ids(lattice)
        if push_weights:
            push_costs(lattice)
        return lattice

    lattices = map_lattices(lattice_rspecifier, push)
    done = empty = 0
    with lattice_writer(lattice_wspecifier) as writer:
        for key, lattice in lattices:
            if lattice.num_states:
                writer.write(key, lattice)
                done += 1
            else:
                log.warn(f"Empty lattice for key {printable(key)}; it is left out")
                empty += 1
    log.info(f"Pushed {done} lattices, errors on {empty}")
    return 0 if done else 1
