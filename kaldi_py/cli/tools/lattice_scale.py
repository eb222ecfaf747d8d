"""Multiply graph and acoustic costs."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import (
    chosen_acoustic_scale,
    rewrite_lattices,
)
from kaldi_py.lattice.weights import scale

GROUP = "Kaldi tools: copying and weights"
EXAMPLE = "lattice-scale --inv-acoustic-scale=12 ark:lat.1.gz ark:scaled.lats"
OPTIONS = {
    "acoustic2lm-scale": "Share of the old acoustic cost added to the graph cost",
    "lm2acoustic-scale": "Share of the old graph cost added to the acoustic cost",
}


def run(
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    write_compact: bool = True,
    acoustic_scale: float = 1.0,
    inv_acoustic_scale: float = 1.0,
    lm_scale: float = 1.0,
    acoustic2lm_scale: float = 0.0,
    lm2acoustic_scale: float = 0.0,
) -> int:
    acoustic = chosen_acoustic_scale(acoustic_scale, inv_acoustic_scale)
    driver = rewrite_lattices(
        lattice_rspecifier,
        lattice_wspecifier,
        lambda lattice: scale(lattice, lm_scale, acoustic, acoustic2lm_scale, lm2acoustic_scale),
        write_compact,
    )
    return driver.finish(f"Done {driver.done} lattices.")
