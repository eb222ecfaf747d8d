"""Keep the word sequences that two lattices share, with a weighted mean of their costs."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_groups import map_groups, warn_missing
from kaldi_py.cli.tool_support.lattice_io import lattice_writer
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.combine.interpolate import interpolate
from kaldi_py.lattice.lattice import Lattice

GROUP = "Kaldi tools: merging"
EXAMPLE = "lattice-interp --alpha=0.6 ark:a/lat.1.gz ark:b/lat.1.gz ark:both.lats"
OPTIONS = {"alpha": "The weight of the first lattice, which also gives the transition-ids"}


def run(
    first_rspecifier: str, second_rspecifier: str, lattice_wspecifier: str, *, alpha: float = 0.5
) -> int:
    def work(group: list[Lattice | None]) -> Lattice | None:
        first, second = group
        return first and second and interpolate(first, second, alpha)

    if not abs(alpha) < float("inf"):
        raise KaldiPyError("--alpha must be finite")
    results = map_groups([first_rspecifier, second_rspecifier], work, threaded=True)
    done = disjoint = alone = 0
    with lattice_writer(lattice_wspecifier) as writer:
        for key, _, mixed in results:
            if mixed is None:
                warn_missing(key, second_rspecifier, "it is left out")
                alone += 1
            elif mixed.start < 0:
                log.warn(f"The lattices of {printable(key)} share no word sequence; it is left out")
                disjoint += 1
            else:
                writer.write(key, mixed)
                done += 1
    log.info(
        f"Done {done} lattices; {disjoint} had no word sequence in common "
        f"and {alone} had no second lattice."
    )
    return 0 if done else 1
