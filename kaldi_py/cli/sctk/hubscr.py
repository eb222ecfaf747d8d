"""Filter an STM and a CTM with GLM rules, and score them with sclite's -D and -F.

usage: hubscr.pl -l LANGUAGE -h hub4|hub5|rt-stt -g GLM -r STM [-V] [-v] [-p DIR] CTM
       hubscr.pl sortCTM|sortSTM < IN > OUT
  -l  english, italian, mandarin, spanish, or arabic with -d (and -H for hamza, -T for tanween)
"""

from __future__ import annotations

from kaldi_py.cli.sctk.csrfilt import filtered
from kaldi_py.cli.sctk.sclite import Request, score_request
from kaldi_py.cli.sctk.stand_in import NotProvided, read_input, warn
from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.nist.ctm_lines import lexical_words
from kaldi_py.metrics.nist.filtering import TextFilter
from kaldi_py.metrics.nist.notation import latin_1_capitals
from kaldi_py.metrics.nist.per_word import sort_lines
from kaldi_py.metrics.nist.reports.catalog import HUB_REPORTS
from kaldi_py.table.outputs import print_text, write_file
from kaldi_py.text.formats.ctm import BEGIN, parse_ctm
from kaldi_py.text.formats.glm import read_glm
from kaldi_py.text.formats.stm import parse_stm

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_SWITCHES, _WITH_VALUE = "VGaCHTdvR", "lhrgLneKwpomfFuMB"
_LACKING = {
    "a": "asclite's overlap scoring",
    "o": "asclite's overlap scoring",
    "K": "weighting by a language model",
    "w": "weighted word scoring",
}
# How each language's words are respelled before the rules, and sclite's options for it.
_LANGUAGES: dict[str, tuple[Callable[[bytes], bytes], list[str]]] = {
    "english": (bytes.upper, []),
    "italian": (bytes, []),
    "spanish": (latin_1_capitals, []),
    "mandarin": (bytes.upper, ["-c", "NOASCII", "DH", "-e", "gb"]),
    "arabic": (bytes, ["-s"]),
}
_ALEF, _ALEFS_WITH_HAMZA, _TANWEEN = "\u0627", "\u0622\u0623\u0625", "\u064b\u064c\u064d"


def _options(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """Read options as Perl's getopts does: `-Vv`, `-o4` and `-o 4`."""
    options, words = {}, arguments[::-1]
    while words and words[-1].startswith("-") and (letters := words.pop()[1:]) != "-":
        while letters:
            letter, letters = letters[0], letters[1:]
            if letter in _SWITCHES:
                options[letter] = ""
            elif letter in _WITH_VALUE and (letters or words):
                options[letter], letters = letters or words.pop(), ""
            else:
                raise KaldiPyError(f"cannot read the option -{letter}\n{__doc__}")
    return options, words[::-1]


def _check(options: dict[str, str], hypotheses: list[str]) -> None:
    for letter in (letter for letter in _LACKING if letter in options):
        raise NotProvided(f"{_LACKING[letter]} (-{letter})")
    if not (hypotheses and options.keys() >= set("lhgr")):
        raise KaldiPyError(f"-l, -h, -g, -r and a CTM are needed\n{__doc__}")
    language, hub = options["l"].lower(), options["h"].lower()
    if len(hypotheses) > 1:
        raise NotProvided("the comparison of several systems by sc_stats")
    if hub == "sastt" or (options.get("F", "stm"), options.get("f", "ctm")) != ("stm", "ctm"):
        raise NotProvided("scoring any formats but STM and CTM")
    if language == "german" or (language == "arabic" and "d" not in options):
        raise NotProvided(f"splitting {language.title()} words by a lexicon")
    if language not in _LANGUAGES or hub not in ("hub4", "hub5", "rt-stt"):
        raise KaldiPyError(f"there are no rules for -l {language} -h {hub}\n{__doc__}")
    if language != "arabic" and ("H" in options or "T" in options):
        raise KaldiPyError("-H and -T are only for Arabic")


def _plain_arabic(text: bytes, hamza: bool, tanween: bool) -> bytes:
    for letter in _ALEFS_WITH_HAMZA if hamza else "":
        text = (b" " + text).replace(f" {letter}".encode(), f" {_ALEF}".encode())[1:]
    for mark in _TANWEEN if tanween else "":
        text = text.replace(mark.encode(), b"")
    return text


def run(arguments: list[str]) -> None:
    if arguments[:1] in (["sortCTM"], ["sortSTM"]):
        return print_text(sort_lines(read_input(None), arguments[0][4:].lower(), "standard input"))
    options, hypotheses = _options(arguments)
    _check(options, hypotheses)
    language, reference, (hypothesis,) = options["l"].lower(), options["r"], hypotheses
    respell, sclite_options = _LANGUAGES[language]
    if language == "arabic":
        respell = lambda text: _plain_arabic(text, "H" in options, "T" in options)  # noqa: E731
    glm = read_glm(options["g"])
    originals = {path: read_input(path) for path in (reference, hypothesis)}
    if BEGIN in originals[hypothesis] and language != "mandarin":
        warn(
            f"{hypothesis}: as in SCTK, sorting takes its alternatives apart, so every branch is "
            "scored; sclite and `kaldi-py wer` keep them"
        )
    print_text("Filtering Files:\n")
    request = Request(
        ["-r", "REF", "stm", "-h", "HYP", "ctm", "-F", "-D", *sclite_options, "-o", *HUB_REPORTS]
    )
    request.reference = f"{reference}.filt"
    request.hypotheses = [(f"{hypothesis}.filt", "ctm", hypothesis)]
    texts = {}
    try:
        for path, format, side in ((reference, "stm", "ref"), (hypothesis, "ctm", "hyp")):
            print_text(f"   Filtering {language} file '{path}', {format} format\n")
            text_filter, text = TextFilter(glm, format, side, respell), originals[path]
            if format == "stm":
                text = filtered(text_filter, text, path)
            elif options["h"].lower() == "rt-stt":
                text = lexical_words(text)
            text = text if language == "mandarin" else sort_lines(text, format, path)
            text = filtered(text_filter, text, path) if format == "ctm" else text
            texts[f"{path}.filt"] = text
            write_file(f"{path}.filt", text)
        print_text(f"Scoring {language} Hyp '{hypothesis}.filt' against ref '{reference}.filt'\n")
        score_request(request, texts)
    except KaldiPyError:
        # A bad line is best named by its place before sorting.
        parse_stm(originals[reference], reference)
        parse_ctm(originals[hypothesis], hypothesis)
        raise
