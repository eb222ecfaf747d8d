"""Put phones in the place of words, or of transition-ids."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_writer, map_lattices
from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.lattice.align.phone_lattice import with_phone_labels, with_phones_as_ids

GROUP = "Kaldi tools: times and confidences"
EXAMPLE = "lattice-to-phone-lattice final.mdl ark:lat.1.gz ark:phones.ark"
OPTIONS = {"replace-words": "Replace the words; false keeps them and replaces the transition-ids"}


def run(
    model_rxfilename: str,
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    replace_words: bool = True,
) -> int:
    model = read_transition_model(model_rxfilename, literal=False)
    convert = with_phone_labels if replace_words else with_phones_as_ids
    results = map_lattices(lattice_rspecifier, lambda one: convert(model, one), threaded=True)
    done = 0
    with lattice_writer(lattice_wspecifier) as writer:
        for key, lattice in results:
            writer.write(key, lattice)
            done += 1
    log.info(f"Done converting {done} lattices.")
    return 0 if done else 1
