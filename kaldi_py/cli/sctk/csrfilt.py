"""Apply GLM rules to standard input.

usage: csrfilt.sh [-dh] [-s] [-e] [-i trn|stm|ctm|txt] [-t ref|hyp] GLM < IN > OUT
  -dh  split words at hyphens      -s  keep the case      -e  the text is Latin-1
"""

from __future__ import annotations

from kaldi_py.cli.sctk.stand_in import NotProvided, read_input, warn
from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.nist.ctm_lines import filter_ctm
from kaldi_py.metrics.nist.filtering import TextFilter
from kaldi_py.metrics.nist.notation import latin_1_capitals
from kaldi_py.table.outputs import print_text
from kaldi_py.text.formats.glm import read_glm


def filtered(text_filter: TextFilter, text: bytes, name: str) -> bytes:
    if text_filter.format != "ctm":
        return text_filter.rewrite_lines(text, name)
    text, misread = filter_ctm(text_filter, text, name)
    if misread:
        warn(
            f"{name}: as in SCTK, the filter confuses words with confidences in {len(misread)} "
            f"lines, such as '{misread[0]}'; `kaldi-py wer` does not"
        )
    return text


def run(arguments: list[str]) -> None:
    words, values, flags = arguments[::-1], {"-i": "trn", "-t": ""}, set()
    while len(words) > 1 and words[-1] in ("-dh", "-s", "-e", "-i", "-t"):
        flags.add(flag := words.pop())
        if flag in values:
            values[flag] = words.pop()
    if values["-i"] == "rttm":
        raise NotProvided("the RTTM format")
    if len(words) != 1 or values["-i"] not in ("trn", "stm", "ctm", "txt"):
        raise KaldiPyError(f"cannot read the arguments\n{__doc__}")
    respell = bytes if "-s" in flags else latin_1_capitals if "-e" in flags else bytes.upper
    text_filter = TextFilter(
        read_glm(words[0]), values["-i"], values["-t"], respell, "-dh" in flags
    )
    print_text(filtered(text_filter, read_input(None), "standard input"))
