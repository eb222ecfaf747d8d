"""Make arcs begin and end where phones do."""

from __future__ import annotations

from kaldi_py.cli.tool_support.aligning import ALIGN_OPTIONS, align_table
from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.lattice.align.phones import PhoneAligner

GROUP = "Kaldi tools: times and confidences"
EXAMPLE = "lattice-align-phones --replace-output-symbols=true final.mdl ark:lat.1.gz ark:out.ark"
OPTIONS = ALIGN_OPTIONS | {
    "remove-epsilon": "Join each phone that has no label to the next arc",
    "replace-output-symbols": "Label each arc with its phone, and drop the words",
}


def run(
    model_rxfilename: str,
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    output_error_lats: bool = True,
    remove_epsilon: bool = True,
    reorder: bool = True,
    replace_output_symbols: bool = False,
) -> int:
    model = read_transition_model(model_rxfilename, literal=False)
    aligner = PhoneAligner(model, reorder, remove_epsilon, replace_output_symbols)
    return align_table(aligner, lattice_rspecifier, lattice_wspecifier, output_error_lats)
