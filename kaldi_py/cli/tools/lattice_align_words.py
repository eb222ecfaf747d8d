"""Give each word and each silence an arc of its own, by the phones' word positions."""

from __future__ import annotations

from kaldi_py.cli.tool_support.aligning import ALIGN_OPTIONS, align_table
from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.lang.word_boundaries import read_word_boundaries
from kaldi_py.lattice.align.words import WordAligner

GROUP = "Kaldi tools: times and confidences"
EXAMPLE = "lattice-align-words phones/word_boundary.int final.mdl ark:lat.1.gz ark:aligned.ark"
OPTIONS = ALIGN_OPTIONS | {"silence-label": "Label for the arcs of optional silence"}


def run(
    word_boundary_rxfilename: str,
    model_rxfilename: str,
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    max_expand: float = 0.0,
    output_error_lats: bool = True,
    partial_word_label: int = 0,
    reorder: bool = True,
    silence_label: int = 0,
    test: bool = False,
) -> int:
    model = read_transition_model(model_rxfilename, literal=False)
    boundaries = read_word_boundaries(word_boundary_rxfilename, literal=False)
    aligner = WordAligner(model, boundaries, reorder, silence_label, partial_word_label, max_expand)
    return align_table(aligner, lattice_rspecifier, lattice_wspecifier, output_error_lats)
