"""Write the frames and phones of each word, from word-aligned lattices that each hold one path.

A line has the key, the first frame, the number of frames, the word (0 for silence) and its phones.
"""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver
from kaldi_py.cli.tool_support.single_paths import single_path, warn_unaligned
from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.lattice.align.word_times import PronouncedPath
from kaldi_py.table.outputs import Output
from kaldi_py.table.reader import key_bytes

GROUP = "Kaldi tools: times and confidences"
EXAMPLE = "nbest-to-prons final.mdl ark:aligned-1best.ark 1.prons"
OPTIONS = {"print-lengths-per-phone": "Give each phone's frames, between commas, for the word's"}


def run(
    model_rxfilename: str,
    lattice_rspecifier: str,
    prons_wxfilename: str,
    *,
    print_lengths_per_phone: bool = False,
) -> int:
    model = read_transition_model(model_rxfilename, literal=False)
    driver = lattice_driver(lattice_rspecifier)
    with Output(prons_wxfilename) as output:
        for key, path in driver.map(lambda lattice: PronouncedPath(model, single_path(lattice))):
            if not path.write(output.sink, key_bytes(key), print_lengths_per_phone):
                warn_unaligned(key)
            output.end_entry()
    return driver.finish(
        f"Printed prons for {driver.done} linear lattices; {driver.skipped} had errors."
    )
