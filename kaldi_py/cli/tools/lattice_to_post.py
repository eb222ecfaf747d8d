"""Write the posterior of each transition-id at each frame."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_driver, ratio, require_invertible
from kaldi_py.lattice.io.codec import read_lattice_as_stored
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.posterior.frames import frame_posteriors
from kaldi_py.native.numbers import to_float32
from kaldi_py.table.driver import Skip
from kaldi_py.table.floats import write_float
from kaldi_py.table.posterior import Posterior, write_posterior
from kaldi_py.table.writer import TableWriter

GROUP = "Kaldi tools: times and confidences"
EXAMPLE = "lattice-to-post --acoustic-scale=0.1 ark:lat.1.gz ark:1.post"


def run(
    lattice_rspecifier: str,
    posteriors_wspecifier: str,
    loglikes_wspecifier: str = "",
    *,
    acoustic_scale: float = 1.0,
    lm_scale: float = 1.0,
) -> int:
    require_invertible(acoustic_scale)

    def work(lattice: Lattice) -> tuple[Posterior, int, float, float]:
        if result := frame_posteriors(lattice, lm_scale, acoustic_scale):
            return result
        raise Skip("No posteriors for {key}: the lattice has no complete path")

    driver = lattice_driver(lattice_rspecifier, read_lattice_as_stored)
    all_frames = 0
    all_likelihood = all_acoustic = 0.0
    with (
        TableWriter(posteriors_wspecifier, write_posterior) as posteriors,
        TableWriter(loglikes_wspecifier, write_float) as likelihoods,
    ):
        for key, (posterior, frames, likelihood, acoustic) in driver.map(work, threaded=True):
            posteriors.write(key, posterior)
            likelihoods.write(key, to_float32(likelihood))
            all_frames += frames
            all_likelihood += to_float32(likelihood)
            all_acoustic += acoustic
    log.info(
        f"Overall average log-like/frame is {ratio(all_likelihood, all_frames):g} over "
        f"{all_frames:g} frames.  "
        f"Average acoustic like/frame is {ratio(all_acoustic, all_frames):g}"
    )
    return driver.finish(f"Done {driver.done} lattices.")
