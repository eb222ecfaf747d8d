"""Add the cost of the cheapest route through G.fst to each path, or take it out."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lm_io import add_model, best_of_each_sentence, rescore_table
from kaldi_py.fst.format import load_fst
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.weights import scale
from kaldi_py.lm.fst_models import CheapestRouteModel
from kaldi_py.table.inputs import input_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kaldi_py.fst.fst import Fst

GROUP = "Kaldi tools: language models"
EXAMPLE = "lattice-lmrescore --lm-scale=-1 ark:lat.1.gz data/lang/G.fst ark:no_lm.lats"
OPTIONS = {
    "lm-scale": "Factor on the LM's costs; -1 takes the LM out",
    "num-states-cache": "Has no effect: nothing is cached",
}


def _translator(fst: Fst, lm_scale: float) -> Callable[[Lattice], Lattice]:
    """Return the work for an FST that is no mere grammar, whose outputs become the words."""
    from kaldi_py.lattice.combine.compose import Transducer, compose

    transducer = Transducer(fst)

    def translate(lattice: Lattice) -> Lattice:
        scale(lattice, 1 / lm_scale, 1)
        translated = best_of_each_sentence(compose(lattice, transducer), 1)
        scale(translated, lm_scale, 1)
        return translated

    return translate


def run(
    lattice_rspecifier: str,
    lm_rxfilename: str,
    lattice_wspecifier: str,
    *,
    lm_scale: float = 1.0,
    num_states_cache: int = 50000,
) -> int:
    fst = load_fst(lm_rxfilename)
    tables = lattice_rspecifier, lattice_wspecifier
    if lm_scale and not fst.is_grammar():
        driver = rescore_table(*tables, _translator(fst, lm_scale), [])
    else:
        model = CheapestRouteModel(fst, input_label(lm_rxfilename))
        driver = rescore_table(*tables, lambda lat: add_model(lat, model, lm_scale), [model])
    return driver.finish(f"Done {driver.done} lattices, failed for {driver.skipped}")
