"""Give each word and each silence an arc of its own, by the lexicon."""

from __future__ import annotations

from kaldi_py.cli.tool_support.aligning import ALIGN_OPTIONS, align_table
from kaldi_py.lang.lexicon import read_align_lexicon
from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.lattice.align.lexicon import LexiconAligner

GROUP = "Kaldi tools: times and confidences"
EXAMPLE = "lattice-align-words-lexicon phones/align_lexicon.int final.mdl ark:lat.1.gz ark:out.ark"
OPTIONS = ALIGN_OPTIONS | {
    "allow-duplicate-paths": "Changes nothing: a path that fits the lexicon twice is kept twice",
    "output-if-empty": "Write a lattice unaligned if aligning it leaves nothing",
}


def run(
    lexicon_rxfilename: str,
    model_rxfilename: str,
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    allow_duplicate_paths: bool = False,
    max_expand: float = -1.0,
    output_error_lats: bool = True,
    output_if_empty: bool = False,
    partial_word_label: int = 0,
    reorder: bool = True,
    test: bool = False,
) -> int:
    lexicon = read_align_lexicon(lexicon_rxfilename, literal=False)
    model = read_transition_model(model_rxfilename, literal=False)
    aligner = LexiconAligner(model, lexicon, reorder, partial_word_label, max_expand)
    return align_table(
        aligner, lattice_rspecifier, lattice_wspecifier, output_error_lats, output_if_empty
    )
