"""Swap one back-off LM for another, keeping the paths near the new best."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import require_invertible
from kaldi_py.cli.tool_support.lm_io import rescore_table
from kaldi_py.fst.format import load_fst
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.transform.prune import prune
from kaldi_py.lattice.weights import scale
from kaldi_py.lm.apply import apply_model
from kaldi_py.lm.const_arpa import load_const_arpa
from kaldi_py.lm.fst_models import ExactBackoffModel
from kaldi_py.table.inputs import input_label

GROUP = "Kaldi tools: language models"
EXAMPLE = (
    "lattice-lmrescore-pruned --acoustic-scale=0.1 old/G.fst new/G.fst ark:in.lats ark:out.lats"
)
OPTIONS = {
    "lm-scale": "Factor on the new LM's costs; the old LM's get its negative",
    "acoustic-scale": "Factor on acoustic costs while pruning; undone afterwards",
    "add-const-arpa": "The new LM is a G.carpa, not a G.fst",
}

_BEAM = 6.0


def _load_backoff_fst(rxfilename: str) -> ExactBackoffModel:
    return ExactBackoffModel(load_fst(rxfilename), input_label(rxfilename))


def run(
    old_lm_rxfilename: str,
    new_lm_rxfilename: str,
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    lm_scale: float = 1.0,
    acoustic_scale: float = 1.0,
    add_const_arpa: bool = False,
) -> int:
    require_invertible(acoustic_scale)
    old = _load_backoff_fst(old_lm_rxfilename)
    new = (load_const_arpa if add_const_arpa else _load_backoff_fst)(new_lm_rxfilename)

    def replace_model(lattice: Lattice) -> Lattice:
        scale(lattice, 1, acoustic_scale)
        rescored = prune(apply_model(apply_model(lattice, old, -lm_scale), new, lm_scale), _BEAM)
        scale(rescored, 1, 1 / acoustic_scale)
        return rescored

    driver = rescore_table(lattice_rspecifier, lattice_wspecifier, replace_model, [old, new])
    return driver.finish(
        f"Overall, succeeded for {driver.done} lattices, failed for {driver.skipped}"
    )
