"""Write each lattice's n cheapest paths as lattices, under the keys KEY-1, KEY-2 and so on."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_writer, map_lattices, require_invertible
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.io.codec import read_lattice_as_stored
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.search.nbest import best_paths
from kaldi_py.lattice.search.paths import Paths, random_paths
from kaldi_py.lattice.weights import scale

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

    def draw(lattice: Lattice) -> Paths:
        scale(lattice, 0, 0)
        return random_paths(lattice, n, generator.random)

    def search(lattice: Lattice) -> Paths:
        scale(lattice, lm_scale, acoustic_scale)
        paths = best_paths(lattice, n, distinct, float32=True)
        scale(lattice, 1 / lm_scale, 1 / acoustic_scale)
        return paths

    work, threaded = (draw, False) if random else (search, n >= 20)
    results = map_lattices(lattice_rspecifier, work, read_lattice_as_stored, threaded)
    done = written = 0
    with lattice_writer(nbest_wspecifier) as writer:
        for key, paths in results:
            if not paths:
                log.warn(f"No output for {key}: the lattice has no complete path")
                continue
            for rank in range(len(paths)):
                writer.write(f"{key}-{rank + 1}", paths.nbest_entry(rank, n > 1 and not random))
            done += 1
            written += len(paths)
    log.info(
        f"Done applying N-best algorithm to {done} lattices with n = {n}, "
        f"average actual #paths is {written / max(done, 1):g}"
    )
    return 0 if done else 1
