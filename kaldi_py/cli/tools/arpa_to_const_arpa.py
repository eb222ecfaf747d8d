"""Compile an ARPA file whose words are integer ids into a G.carpa.

utils/map_arpa_lm.pl turns words into ids, and utils/build_const_arpa_lm.sh runs both steps.
"""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.errors import KaldiPyError
from kaldi_py.lm.arpa import NO_HISTORY, ArpaReader
from kaldi_py.lm.const_arpa_writer import write_const_arpa
from kaldi_py.table.inputs import input_label, open_input
from kaldi_py.table.outputs import Output

GROUP = "Kaldi tools: language models"
EXAMPLE = "arpa-to-const-arpa --bos-symbol=7467 --eos-symbol=7468 --unk-symbol=2 lm.int G.carpa"
OPTIONS = {
    "bos-symbol": "The id of <s>; required",
    "eos-symbol": "The id of </s>; required",
    "unk-symbol": "The id that stands in for words the model lacks, or -1",
    "max-arpa-warnings": "0 silences the warning about repeated n-grams",
}


def _check_marks(start: int, end: int, unknown: int) -> None:
    if min(start, end) <= 0 or start == end:
        raise KaldiPyError("set --bos-symbol and --eos-symbol to the ids of <s> and </s>")
    if unknown == 0 or unknown < -1:
        raise KaldiPyError("--unk-symbol is a word's id, or -1 for none")


def run(
    arpa_rxfilename: str,
    const_arpa_wxfilename: str,
    *,
    bos_symbol: int = -1,
    eos_symbol: int = -1,
    unk_symbol: int = -1,
    max_arpa_warnings: int = 30,
) -> int:
    _check_marks(bos_symbol, eos_symbol, unk_symbol)
    name = input_label(arpa_rxfilename)
    with Output(const_arpa_wxfilename) as output:
        reader = ArpaReader(open_input(arpa_rxfilename), None, bos_symbol, eos_symbol)
        reader.read()
        highest = len(reader.tables)
        if any(kind == NO_HISTORY or order < max(highest, 2) for kind, order in reader.flaws):
            raise KaldiPyError(f"{name} has {reader.describe_flaws()}")
        if reader.flaws and max_arpa_warnings:
            log.warn(f"{name}: skipped {reader.describe_flaws()}")
        try:
            write_const_arpa(output, reader.tables, bos_symbol, eos_symbol, unk_symbol)
        except KaldiPyError as error:
            raise error.within(name) from None
    log.info(
        f"Compiled {sum(table.count for table in reader.tables)} n-grams of up to {highest} words"
    )
    return 0
