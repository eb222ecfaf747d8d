"""Write each lattice's n cheapest paths as lattices, under the keys KEY-1, KEY-2 and so on."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer, require_invertible
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.io.codec import read_lattice_as_stored
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.search.nbest import best_paths
from kaldi_py.lattice.search.paths import Paths, random_paths
from kaldi_py.lattice.weights import scale
from kaldi_py.table.driver import Skip

GROUP = "Kaldi tools: paths"
EXAMPLE = "lattice-to-nbest --acoustic-scale=0.1 --n=10 ark:lat.1.gz ark:nbest.lats"
OPTIONS = {
    "n": "Most paths to write for a lattice",
    "distinct": "Write only the cheapest path of each word sequence (not in Kaldi)",
    "random": "Draw paths at random, whatever they cost, and write them with costs of zero",
    "srand": "Seed for --random",
}


def run(
    lattice_rspecifier: str,
    nbest_wspecifier: str,
    *,
    acoustic_scale: float = 1.0,
    lm_scale: float = 1.0,
    n: int = 1,
    distinct: bool = False,
    random: bool = False,
    srand: int = 0,
) -> int:
    require_invertible(acoustic_scale, lm_scale)
    if n < 1:
        raise KaldiPyError(f"--n must be at least 1, not {n}")
    if random and distinct:
        raise KaldiPyError("--random and --distinct cannot be combined")
    if random:
        from random import Random

        generator = Random(srand)

    def search(lattice: Lattice) -> Paths:
        if random:
            scale(lattice, 0, 0)
            paths = random_paths(lattice, n, generator.random)
        else:
            scale(lattice, lm_scale, acoustic_scale)
            paths = best_paths(lattice, n, distinct, float32=True)
            scale(lattice, 1 / lm_scale, 1 / acoustic_scale)
        if not paths:
            raise Skip("No output for {key}: the lattice has no complete path")
        return paths

    driver = lattice_driver(lattice_rspecifier, read_lattice_as_stored)
    written = 0
    with lattice_writer(nbest_wspecifier) as writer:
        for key, paths in driver.map(search, threaded=n >= 20 and not random):
            for rank in range(len(paths)):
                writer.write(f"{key}-{rank + 1}", paths.nbest_entry(rank, n > 1 and not random))
            written += len(paths)
    return driver.finish(
        f"Done applying N-best algorithm to {driver.done} lattices with n = {n}, "
        f"average actual #paths is {written / max(driver.done, 1):g}"
    )
