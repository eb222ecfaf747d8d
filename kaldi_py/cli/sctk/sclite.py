"""Score trn against trn, or a CTM against an STM, and write sclite's reports.

usage: sclite -r REF [trn|stm] -h HYP [trn|ctm [TITLE]] [-h ...] [-i rm|swb|spu_id|wsj|sp]
  -s  case counts      -D  (optional) words      -F  fragments
  -c [NOASCII] [DH]    score characters; keep runs of ASCII whole; drop hyphens
  -e ascii|ext_ascii|gb|euc|utf-8 [LANGUAGE]
  -o sum rsum pra all dtl spk lur prf sgml nl.sgml stdout none
  -O DIR  -n NAME      where reports go (default: beside HYP)
  -l WIDTH  -f LEVEL   width of alignments; 0 for no messages
"""

from __future__ import annotations

import posix
import sys

from kaldi_py.cli.sctk.stand_in import NotProvided, read_input, warn
from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.nist.notation import CAPITALS, ENCODINGS, Notation
from kaldi_py.metrics.nist.reports.alignments import LINE_WIDTH
from kaldi_py.metrics.nist.reports.boxes import Page
from kaldi_py.metrics.nist.reports.catalog import REPORTS, reports
from kaldi_py.metrics.nist.scores import Scores
from kaldi_py.metrics.nist.systems import ID_KINDS, score_ctm, score_trn
from kaldi_py.table.outputs import print_text, write_file

_ALIASES = {"all": ("sum", "rsum", "pra"), "pralign": ("pra",)}
_LACKING = {
    "-d": "alignment by diff",
    "-L": "weighting by a language model",
    "-m": "scoring only shared times",
    "-P": "reading alignments from a pipe",
    "-S": "inferred word segmentation",
    "-T": "time-mediated alignment",
    "-w": "weighted word scoring",
}
_SWITCHES = {"-s": "case_sensitive", "-D": "optional_words", "-F": "fragments"}
_SETTINGS = {"-i": "id_kind", "-O": "folder", "-n": "name"}
_NUMBERS = {"-f": "feedback", "-l": "line_width"}


class Request:
    """What a command line asks for. Each of `hypotheses` is a path, a format and a title."""

    def __init__(self, arguments: list[str]) -> None:
        self.notation = Notation()
        self.reference, self.reference_format = "", "trn"
        self.hypotheses: list[tuple[str, str, str]] = []
        self.id_kind = self.folder = self.name = ""
        self.line_width, self.feedback = LINE_WIDTH, 1
        self.reports: set[str] = set()
        self.to_pipe = False
        options: list[list[str]] = []
        for word in arguments:
            if word.startswith("-") or not options:
                options.append([])
            options[-1].append(word)
        for flag, *values in options:
            self._take(flag, values)
        flags = {option[0] for option in options}
        if flags.isdisjoint(("-o", "-C", "-p")):
            self.reports = {"sum", "stdout"}
        elif self.to_pipe or ("stdout" in self.reports and "-f" not in flags):
            self.feedback = 0
        self._check()

    def _take(self, flag: str, values: list[str]) -> None:
        count, notation = len(values), self.notation
        if flag in _LACKING:
            raise NotProvided(f"{_LACKING[flag]} ({flag})")
        if flag in _SWITCHES and not count:
            setattr(notation, _SWITCHES[flag], True)
        elif flag in _SETTINGS and count == 1:
            setattr(self, _SETTINGS[flag], values[0])
        elif flag in _NUMBERS and count == 1 and values[0].isdecimal():
            setattr(self, _NUMBERS[flag], min(int(values[0]), 2**30))
        elif flag == "-r" and count in (1, 2):
            self.reference, self.reference_format = [*values, "trn"][:2]
        elif flag == "-h" and count in (1, 2, 3):
            path, format, title = [*values, *["trn", values[0]][count - 1 :]]
            self.hypotheses.append((path, format, title))
        elif flag == "-c" and {"NOASCII", "DH"}.issuperset(values):
            notation.characters = True
            notation.keep_ascii, notation.drop_hyphens = "NOASCII" in values, "DH" in values
        elif flag == "-e" and count in (1, 2) and values[0].lower() in ENCODINGS:
            notation.encoding, notation.language = [*map(str.lower, values), "generic"][:2]
            if notation.language not in CAPITALS:
                raise NotProvided(f"the language '{values[1]}' (-e)")
        elif flag == "-o" and count:
            self._toggle(values)
        elif flag == "-p" and not count:
            self.to_pipe = True
        elif flag != "-C":
            raise KaldiPyError(f"cannot read '{' '.join([flag, *values])}'\n{__doc__}")

    def _toggle(self, names: list[str]) -> None:
        """A report that is named twice is not written, as in sclite."""
        for name in names:
            if name in ("snt", "wws"):
                raise NotProvided(f"the report '{name}'")
            if name not in (*REPORTS, *_ALIASES, "stdout", "none"):
                warn(f"there is no report named '{name}'")
            self.reports ^= self.reports if name == "none" else set(_ALIASES.get(name, [name]))

    def _check(self) -> None:
        if not (self.reference and self.hypotheses):
            raise KaldiPyError(f"a reference (-r) and a hypothesis (-h) are needed\n{__doc__}")
        for _, format, _ in self.hypotheses:
            pair = self.reference_format, format
            if pair in (("ctm", "ctm"), ("stm", "txt")):
                raise NotProvided(f"scoring {format} against {pair[0]}")
            if pair not in (("trn", "trn"), ("stm", "ctm")):
                raise KaldiPyError(f"'{format}' cannot be scored against '{pair[0]}'")
        if (self.id_kind or self.reference_format == "trn") and self.id_kind not in ID_KINDS:
            raise KaldiPyError(f"-i must say how ids name speakers: {', '.join(ID_KINDS)}")
        if self.folder and not posix.access(f"{self.folder}/.", posix.F_OK):
            raise KaldiPyError(f"{self.folder}: no such directory")

    def report_root(self, hypothesis: str) -> str:
        folder, slash, name = hypothesis.rpartition("/")
        folder = f"{self.folder}/" if self.folder else "" if folder == "." else folder + slash
        return self.name if self.name.startswith("/") else folder + (self.name or name)


def score_request(request: Request, texts: dict[str, bytes]) -> None:
    """Score and write. `texts` has the content of those inputs that are already in memory."""

    def say(message: str) -> None:
        if request.feedback:
            print_text(message + "\n")

    def content(path: str) -> bytes:
        return texts[path] if path in texts else read_input(path)

    say("sclite: 2.10 TK Version 1.3")
    reference, page, number = content(request.reference), Page(), 0
    for path, format, title in request.hypotheses:
        say(f"Begin alignment of Ref File: '{request.reference}' and Hyp File: '{path}'")
        scores = Scores(title, request.reference, path, request.notation)
        scores.next_number = number
        if format == "ctm":
            notes = score_ctm(scores, reference, content(path))
        else:
            notes = score_trn(scores, reference, content(path), request.id_kind)
        number = scores.next_number
        for note in notes:
            warn(note)
        for suffix, report in reports(scores, request.reports, page, request.line_width):
            if "stdout" in request.reports:
                print_text(report)
            else:
                ending = suffix.decode(sys.getfilesystemencoding(), "surrogateescape")
                name = f"{request.report_root(path)}.{ending}"
                say(f"    Writing '{name}'")
                write_file(name, report)
        for _, report in reports(scores, ["nl.sgml"] * request.to_pipe, page):
            print_text(report)
    say("\nSuccessful Completion")


def run(arguments: list[str]) -> None:
    score_request(Request(arguments), {})
