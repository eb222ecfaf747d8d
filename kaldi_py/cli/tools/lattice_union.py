"""Keep the best path of each word sequence in either of two lattices."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_groups import driver_of_first, warn_missing, warn_repeats
from kaldi_py.cli.tool_support.lattice_io import lattice_writer
from kaldi_py.lattice.combine.merging import merge

GROUP = "Kaldi tools: merging"
EXAMPLE = "lattice-union ark:den.lats ark:num.lats ark:union.lats"


def run(first_rspecifier: str, second_rspecifier: str, lattice_wspecifier: str) -> int:
    driver = driver_of_first([first_rspecifier, second_rspecifier])
    results = driver.map(lambda first, second: (second, merge([first, second])), threaded=True)
    alone = 0
    with lattice_writer(lattice_wspecifier) as writer:
        for key, (second, (merged, exact_beam)) in results:
            if second is None:
                warn_missing(key, second_rspecifier, "the first is used alone")
                alone += 1
            if exact_beam < float("inf"):
                warn_repeats(key)
            writer.write(key, merged)
    return driver.finish(f"Done {driver.done} lattices; {alone} had no second lattice.")
