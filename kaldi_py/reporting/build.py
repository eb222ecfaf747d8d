"""Makes the report of two text files, or of a decode directory."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.error_rate import ErrorRate
from kaldi_py.metrics.inputs import read_inputs
from kaldi_py.metrics.text_alignment import align_texts
from kaldi_py.progress import Progress
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.transitional import graph_beside
from kaldi_py.reporting import notes
from kaldi_py.reporting.analysis.factors import (
    DURATION,
    FRAMES,
    SPEAKER,
    Factor,
    factor_files,
    read_factors,
)
from kaldi_py.reporting.analysis.groups import breakdown
from kaldi_py.reporting.analysis.lattices import LatticeExaminer, summarise_lattices
from kaldi_py.reporting.analysis.lexicon import keyword_units, read_lexicon
from kaldi_py.reporting.analysis.words import WordCounts
from kaldi_py.reporting.decode_logs import real_time_factor
from kaldi_py.reporting.decodes import Decode, data_beside, is_scored
from kaldi_py.reporting.diagnosis import Finding, Grid, GridCell, Note, Report, diagnose
from kaldi_py.reporting.findings import find_causes, text_finding
from kaldi_py.reporting.results.systems import recorded_speakers
from kaldi_py.text.rules import TextRules
from kaldi_py.text.settings import TextSettings
from kaldi_py.text.transcripts import Transcripts

_AS_WRITTEN = TextRules()


@dataclass(frozen=True)
class _Texts:
    reference: Transcripts
    hypothesis: Transcripts
    mode: str
    factors: Mapping[str, Factor]
    keywords: Sequence[str]

    def report(
        self, rules: TextRules, lexicon: dict[int, list[str]] | None = None
    ) -> tuple[Report, WordCounts]:
        """Without its findings, which may need more parts."""
        result = ErrorRate(self.reference, self.hypothesis, rules, self.mode)
        words = WordCounts(result.alignment)
        units = lexicon and {unit for spelling in lexicon.values() for unit in spelling}
        keywords = keyword_units(self.keywords, rules)
        report = diagnose(result, words, self.factors, keywords, units or None)
        report.notes = [*notes.coverage(result.alignment, self.mode), *notes.unlisted(report)]
        report.findings = [text_finding(report, result, result.cause)] if result.cause else []
        return report, words


def _with_findings(
    measure: Callable[[TextRules], tuple[Report, WordCounts]], rules: TextRules
) -> Report:
    """Where case or punctuation swamps the figures, other causes are sought without it."""
    report, words = measure(rules)
    if not report.findings or not report.findings[0].evidence["rules"]:
        report.findings = _largest_first([*report.findings, *find_causes(report, words)])
        return report
    cause = report.findings[0]
    overlooked = {rule: cause.evidence["changes"][rule] for rule in cause.evidence["rules"]}
    relaxed, words = measure(replace(rules, **overlooked))
    if "segmentation" not in cause.evidence["causes"]:
        # Another cell of the grid may now be the best.
        evidence = cause.evidence | {"without": relaxed.counts.percent}
        cause = replace(
            cause, errors=report.counts.errors - relaxed.counts.errors, evidence=evidence
        )
    left = {utterance.key: utterance.errors for utterance in relaxed.utterances}
    if keys := report.keys(lambda utterance: utterance.errors > left[utterance.key]):
        cause = replace(cause, utterances=keys)
    report.findings = _largest_first([cause, *find_causes(relaxed, words)])
    return report


def _largest_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.errors)


def _factors(data: str | None, by: Iterable[str], encoding: str | None) -> dict[str, Factor]:
    paths = {os.path.realpath(p): p for p in [*(factor_files(data) if data else ()), *by]}
    return read_factors(paths.values(), encoding)


def report_texts(
    reference: str,
    hypothesis: str,
    *,
    rules: TextRules = _AS_WRITTEN,
    mode: str = "all",
    format: str = "auto",
    encoding: str | None = None,
    data: str | None = None,
    by: Iterable[str] = (),
    keywords: Sequence[str] = (),
) -> Report:
    """From the paths of two text files. `by` lists files like `utt2spk`, beyond those in `data`.

    A reference named `text` is taken to lie in its data directory.
    """
    if data is None and os.path.basename(reference) == "text":
        data = os.path.dirname(reference) or "."
    inputs = read_inputs([reference, hypothesis], TextSettings(rules, format, encoding))
    spoken, written, rules = inputs.reference, inputs.hypotheses[0], inputs.rules
    texts = _Texts(spoken, written, mode, _factors(data, by, encoding), keywords)
    report = _with_findings(texts.report, rules)
    report.sources = {"reference": reference, "hypothesis": hypothesis}
    return report


def report_decode(
    directory: str,
    data: str | None = None,
    graph: str | None = None,
    *,
    afresh: bool = False,
    rules: TextRules = _AS_WRITTEN,
    mode: str = "present",
    encoding: str | None = None,
    params_from: str | None = None,
    by: Iterable[str] = (),
    keywords: Sequence[str] = (),
    progress: bool = False,
) -> Report:
    """From the texts that scoring left, or from the lattices if there are none or if `afresh`.

    `data` and `graph` default to those in the usual places. Nothing is written.
    """
    if not os.path.isdir(directory):
        raise KaldiPyError(f"{directory}: no such directory")
    data, graph = data or data_beside(directory), graph or graph_beside(directory)
    decode = Decode(directory, data, graph, is_scored(directory) and not afresh, encoding)
    if not decode.as_scored and not (data and graph):
        raise KaldiPyError(
            f"{directory} has no scoring_kaldi results; name its data and graph directories too"
        )
    reference, factors = decode.reference(), _factors(data, by, encoding)

    def measure(rules: TextRules) -> tuple[Report, WordCounts]:
        grid, cell, hypothesis = _score_grid(decode, reference, rules, mode, params_from)
        lexicon = read_lexicon(decode, rules) if graph else None
        if SPEAKER not in factors and (speakers := recorded_speakers(directory, hypothesis.keys())):
            factors[SPEAKER] = speakers
        texts = _Texts(reference, hypothesis, mode, factors, keywords)
        report, words = texts.report(rules, lexicon)
        report.grid = grid
        report.notes += notes.about_decode(decode, report, cell)
        if lexicon and (paths := decode.lattice_files()):
            _add_lattices(
                report, paths, LatticeExaminer(lexicon, report.utterances, cell), progress
            )
        return report, words

    report = _with_findings(measure, rules)
    report.real_time_factor = real_time_factor(directory)
    places = {"decode": directory, "reference": decode.reference_path, "data": data, "graph": graph}
    report.sources = {name: place for name, place in places.items() if place}
    return report


def _score_grid(
    decode: Decode, reference: Transcripts, rules: TextRules, mode: str, dev: str | None
) -> tuple[Grid, Cell, Transcripts]:
    """The chosen cell is the held-out one, or else the first best, as in Kaldi."""
    measure = "wer" if rules.unit == "word" else "cer"
    held_out, origin = decode.held_out_cell(measure, dev) or (None, None)
    cells = decode.cells(measure)
    cells += [held_out] if held_out and held_out not in cells else []
    rates: dict[Cell, GridCell] = {}
    chosen, hypothesis, latest = cells[0], reference, reference
    for cell, text in zip(cells, decode.hypotheses(cells), strict=True):
        latest = Transcripts(text, f"the decode in {decode.directory}", latest)
        rate = align_texts(reference, latest, rules, mode).counts.percent
        rates[cell] = GridCell(cell.lm_weight, cell.penalty, rate)
        better = cell == chosen or round(rate, 2) < round(rates[chosen].percent, 2)
        if cell == held_out if held_out else better:
            chosen, hypothesis = cell, latest
    return Grid(list(rates.values()), rates[chosen], origin), chosen, hypothesis


def _add_lattices(report: Report, paths: list[str], examiner: LatticeExaminer, shown: bool) -> None:
    with Progress("Reading lattices", len(report.utterances), shown) as progress:
        facts = dict(examiner.examine_files(paths, progress))
    for key, cause in list(examiner.refused.items())[:1]:
        evidence = {"count": len(examiner.refused), "key": key, "cause": cause}
        report.notes.append(Note("refused_lattices", evidence))
    if any(one.words for one in facts.values()):
        report.lattices = summarise_lattices(facts)
        scored = sum(utterance.errors for utterance in report.utterances if utterance.key in facts)
        report.notes += notes.other_hypotheses(report.lattices.nbest[0], scored)
    frames = {key: str(one.frames) for key, one in facts.items() if one.frames}
    if frames and not any(b.name in (DURATION, FRAMES) for b in report.breakdowns):
        report.breakdowns.insert(-1, breakdown(FRAMES, frames, report.utterances))
