"""Put phones in the place of words, or of transition-ids."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer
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
    driver = lattice_driver(lattice_rspecifier)
    driver.write(lambda one: convert(model, one), lattice_writer(lattice_wspecifier), threaded=True)
    return driver.finish(f"Done converting {driver.done} lattices.")
