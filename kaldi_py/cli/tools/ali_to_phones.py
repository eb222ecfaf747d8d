"""Turn alignments into phone sequences, phone lengths or a CTM of phones."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.alignments import phone_lengths, phone_sequence, write_phone_ctm
from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.table.ctm import check_frame_shift
from kaldi_py.table.driver import TableDriver
from kaldi_py.table.int_vector import read_int_vector, write_int_pairs, write_int_vector
from kaldi_py.table.outputs import Output
from kaldi_py.table.reader import key_bytes
from kaldi_py.table.writer import TableWriter

GROUP = "Kaldi tools: times and confidences"
EXAMPLE = "ali-to-phones --write-lengths=true final.mdl ark:1.ali ark,t:-"
OPTIONS = {
    "ctm-output": "Write a CTM; the output is then a file name",
    "per-frame": "Write a phone for every frame",
    "write-lengths": "Write each phone with its number of frames",
}


def run(
    model_rxfilename: str,
    alignments_rspecifier: str,
    phones_wspecifier: str,
    *,
    ctm_output: bool = False,
    frame_shift: float = 0.01,
    per_frame: bool = False,
    write_lengths: bool = False,
) -> int:
    if per_frame and write_lengths:
        raise KaldiPyError("--per-frame and --write-lengths exclude each other")
    check_frame_shift(frame_shift)
    model = read_transition_model(model_rxfilename, literal=False)
    driver = TableDriver(alignments_rspecifier, read_int_vector)
    lengths = driver.map(lambda alignment: phone_lengths(model, alignment))
    if ctm_output:
        with Output(phones_wspecifier) as ctm:
            for key, pairs in lengths:
                write_phone_ctm(ctm.sink, key_bytes(key), pairs, frame_shift)
                ctm.end_entry()
    else:
        write = write_int_pairs if write_lengths else write_int_vector
        with TableWriter(phones_wspecifier, write) as writer:
            for key, pairs in lengths:
                writer.write(key, pairs if write_lengths else phone_sequence(pairs, per_frame))
    log.info(f"Done {driver.done} utterances.")
    return 0
