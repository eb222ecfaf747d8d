"""Add the costs of a G.carpa to each path, or take them out."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lm_io import add_model, rescore_table
from kaldi_py.lm.const_arpa import load_const_arpa

GROUP = "Kaldi tools: language models"
EXAMPLE = "lattice-lmrescore-const-arpa ark:no_lm.lats data/lang_big/G.carpa ark:rescored.lats"
OPTIONS = {"lm-scale": "Factor on the LM's costs; -1 takes the LM out"}


def run(
    lattice_rspecifier: str, lm_rxfilename: str, lattice_wspecifier: str, *, lm_scale: float = 1.0
) -> int:
    model = load_const_arpa(lm_rxfilename)
    driver = rescore_table(
        lattice_rspecifier,
        lattice_wspecifier,
        lambda lattice: add_model(lattice, model, lm_scale),
        [model],
    )
    return driver.finish(f"Done {driver.done} lattices, failed for {driver.skipped}")
