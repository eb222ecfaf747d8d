"""Move transition-ids and costs towards the start. No path changes."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.transform.push import push_costs, push_ids
from kaldi_py.table.driver import Skip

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
        if not lattice.num_states:
            raise Skip("Empty lattice for key {key}; it is left out")
        if push_strings:
            push_ids(lattice)
        if push_weights:
            push_costs(lattice)
        return lattice

    driver = lattice_driver(lattice_rspecifier)
    driver.write(push, lattice_writer(lattice_wspecifier))
    return driver.finish(f"Pushed {driver.done} lattices, errors on {driver.skipped}")
