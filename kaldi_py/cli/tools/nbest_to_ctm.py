"""Write a CTM from word-aligned lattices that each hold one path."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, word_speller
from kaldi_py.cli.tool_support.single_paths import single_path, warn_unaligned
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.align.word_times import write_word_ctm
from kaldi_py.table.ctm import check_frame_shift
from kaldi_py.table.outputs import Output
from kaldi_py.table.reader import key_bytes

GROUP = "Kaldi tools: times and confidences"
EXAMPLE = "nbest-to-ctm --frame-shift=0.03 ark:aligned-1best.ark 1.ctm"
OPTIONS = {
    "precision": "Decimals of the times; at least 3 if frames are 0.01 s or shorter",
    "print-silence": "Also write the arcs without a word, as word 0",
}


def run(
    lattice_rspecifier: str,
    ctm_wxfilename: str,
    *,
    frame_shift: float = 0.01,
    precision: int = 2,
    print_silence: bool = False,
) -> int:
    if not 0 <= precision <= 100:
        raise KaldiPyError("--precision must be from 0 to 100")
    check_frame_shift(frame_shift)
    # The float32 nearest to 0.01 is below it, so the default shift gets three decimals.
    decimals = max(precision, 4 if frame_shift < 0.001 else 3 if frame_shift < 0.01 else 0)
    driver = lattice_driver(lattice_rspecifier)
    spell = word_speller()
    with Output(ctm_wxfilename) as ctm:
        for key, path in driver.map(single_path):
            name = key_bytes(key)
            if not write_word_ctm(
                ctm.sink, name, path, frame_shift, decimals, print_silence, spell
            ):
                warn_unaligned(key)
            ctm.end_entry()
    return driver.finish(
        f"Converted {driver.done} linear lattices to ctm format; {driver.skipped} had errors."
    )
