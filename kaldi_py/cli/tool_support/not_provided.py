"""Recognises the names of Kaldi's programs that have no counterpart here."""

from __future__ import annotations

# Lattice tools are listed in full, since any other such name is more likely a slip of the hand.
_LATTICE_TOOLS = """
add-nnlmscore add-trans-probs boost-ali determinize-non-compact determinize-phone-pruned
determinize-phone-pruned-parallel determinize-pruned-parallel difference expand expand-ngram
lmrescore-kaldi-rnnlm lmrescore-kaldi-rnnlm-pruned lmrescore-rnnlm lmrescore-tf-rnnlm
lmrescore-tf-rnnlm-pruned path-cover rescore-mapped to-kws-index to-mpe-post to-smbr-post
""".split()
_FAMILIES = """
acc- add-deltas ali-to-p analyze- apply- arpa2fst build- chain- compile- compute- convert-ali copy-
decode- extract- feat- fgmm- fst gmm- ivector- kws- latgen- matrix- nnet online post-to- rnnlm-
sgmm2- show- sum- transform- tree-info vector- wav-
""".split()


def is_other_kaldi_tool(name: str, nearly_ours: bool) -> bool:
    """Say whether a name that is not ours is Kaldi's. `nearly_ours` marks a likely misspelling."""
    if name.removeprefix("lattice-") in _LATTICE_TOOLS:
        return True
    return name.startswith(tuple(_FAMILIES)) and not nearly_ours
