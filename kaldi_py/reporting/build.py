"""`kaldi_py.report`: the report of any recogniser's text, or of a decode directory."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.metrics.inputs import Inputs, read_inputs
from kaldi_py.metrics.text_causes import TextCause
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.reporting import notes
from kaldi_py.reporting.analysis.factors import SPEAKER, Factor, factor_files, read_factors
from kaldi_py.reporting.analysis.lexicon import keyword_units
from kaldi_py.reporting.analysis.words import WordCounts
from kaldi_py.reporting.decode_logs import real_time_factor
from kaldi_py.reporting.decode_parts import add_decode_parts, spells_words
from kaldi_py.reporting.decodes import DecodeTexts, TimedDecodeTexts, Tuning, decode_texts
from kaldi_py.reporting.diagnosis import Note, Report, diagnose
from kaldi_py.reporting.findings import find_causes, text_finding
from kaldi_py.reporting.page_file import check_page, write_page
from kaldi_py.reporting.results.finding import is_decode
from kaldi_py.reporting.results.systems import recorded_speakers
from kaldi_py.text.formats.reading import read_utf8
from kaldi_py.text.rules import TextRules
from kaldi_py.text.settings import TextOptions, TextSettings

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from kaldi_py.metrics.inputs import Source

Path = str | os.PathLike[str]


class _Measured(NamedTuple):
    """A report without its findings, and what they are sought in."""

    report: Report
    words: WordCounts
    cause: TextCause | None


def report(
    *inputs: Source,
    data: Path | None = None,
    graph: Path | None = None,
    by: Path | Iterable[Path] = (),
    keywords: Path | Iterable[str] | None = None,
    lmwt: float | None = None,
    wip: float | None = None,
    params_from: Path | None = None,
    decode_mbr: bool | None = None,
    beam: float | None = None,
    html: Path | None = None,
    lang: str = "en",
    progress: bool = False,
    **options: Unpack[TextOptions],
) -> Report:
    """Say why a system errs. The arguments are those of `kaldi-py report`.

    `inputs` are a decode; or its data, graph and decode directories, to score it afresh; or a
    reference and hypotheses, as files, lists or mappings; or one file that holds both. `keywords`
    is a file or a list. Nothing is written but the page `html`.
    """
    settings, tuning = TextSettings.of(**options), Tuning(lmwt, wip, params_from, decode_mbr, beam)
    check_page(html, lang)
    files = [os.fspath(path) for path in ([by] if isinstance(by, str | os.PathLike) else by)]
    phrases = _keywords(keywords, settings.encoding)
    paths = [os.fspath(each) for each in inputs if isinstance(each, str | os.PathLike)]
    afresh = len(inputs) == len(paths) == 3 and not (data or graph)
    if afresh:
        data, graph = paths[:2]
    elif len(inputs) != 1 and (len(inputs) != 2 or any(map(_is_recipe_folder, paths))):
        raise KaldiPyError("give DECODE, or DATA GRAPH DECODE, or REF HYP")
    if afresh or (len(inputs) == len(paths) == 1 and os.path.isdir(paths[0])):
        decode = DecodeDir(paths[-1], graph=graph, data=data)
        _check_decode(decode, settings)
        has_words = spells_words(decode)
        texts = decode_texts(decode, settings, tuning, afresh)
        result = _of_decode(texts, has_words, settings, files, phrases, progress)
    elif graph or tuning != Tuning():
        name = next(n for n, v in {"graph": graph, **tuning._asdict()}.items() if v is not None)
        raise KaldiPyError(f"{option(name)} is for a decode directory")
    else:
        result = _of_texts(inputs, paths, data, settings, files, phrases)
    result.language = lang
    if html is not None:
        write_page(html, result.page())
    return result


def _check_decode(decode: DecodeDir, settings: TextSettings) -> None:
    if not is_decode(decode.path):
        raise KaldiPyError(f"{decode.path} is no decode directory: it has no lattices or results")
    for name, value in settings.for_transcripts()._asdict().items():
        if getattr(settings, name) != value:
            raise KaldiPyError(f"{option(name)} is for text files, and not for a decode directory")


def _is_recipe_folder(path: str) -> bool:
    """Unlike a folder with a text for each recording."""
    signs = ("text", "words.txt", "lat.1.gz", "num_jobs", "scoring_kaldi")
    return any(os.path.exists(f"{path}/{name}") for name in signs)


def _keywords(keywords: Path | Iterable[str] | None, encoding: str | None) -> list[str]:
    if not isinstance(keywords, str | os.PathLike):
        return list(keywords or ())
    text = read_utf8(os.fspath(keywords), encoding).decode(errors="surrogateescape")
    if not text.strip():
        raise KaldiPyError(f"{keywords} has no keywords")
    return text.split("\n")


def _factors(data: Path | None, by: Iterable[str], encoding: str | None) -> dict[str, Factor]:
    files = [*(factor_files(os.fspath(data)) if data else ()), *by]
    return read_factors({os.path.realpath(path): path for path in files}.values(), encoding)


def _measure(
    inputs: Inputs, rules: TextRules, factors: Mapping[str, Factor], keywords: Sequence[str]
) -> _Measured:
    """The files' own groups give way to `factors` of the same name."""
    result = inputs.error_rate(rules=rules)
    words = WordCounts(result.alignment)
    groups = sorted({**inputs.groups, **factors}.items(), key=lambda item: item[0] != SPEAKER)
    report = diagnose(result, words, dict(groups), keyword_units(keywords, rules))
    report.notes = [*notes.of_texts(result), *notes.unlisted(report)]
    report.findings = [text_finding(report, result, result.cause)] if result.cause else []
    return _Measured(report, words, result.cause)


def _with_findings(measure: Callable[[TextRules], _Measured], rules: TextRules) -> Report:
    """Where the form of the text swamps the figures, other causes are sought without it."""
    report, words, cause = measure(rules)
    relaxed = report
    if cause and report.findings[0].kind == "text_form":
        relaxed, words, _ = measure(cause.rules.changed(unit=rules.unit))
        (finding,) = report.findings
        if "segmentation" not in cause.causes:
            # Another cell of the grid may be the best without it.
            evidence = finding.evidence | {"without": relaxed.counts.percent}
            errors = max(report.counts.errors - relaxed.counts.errors, 0)
            finding = replace(finding, errors=errors, evidence=evidence)
        left = {utterance.key: utterance.errors for utterance in relaxed.utterances}
        keys = report.keys_where(lambda utterance: utterance.errors > left[utterance.key])
        report.findings = [replace(finding, utterances=keys or finding.utterances)]
    report.findings += find_causes(relaxed, words)
    report.findings.sort(key=lambda finding: -finding.errors)
    return report


def _of_texts(
    sources: Sequence[Source],
    paths: list[str],
    data: Path | None,
    settings: TextSettings,
    by: list[str],
    keywords: list[str],
) -> Report:
    """A reference named `text` is taken to lie in its data directory."""
    if data is None and paths and os.path.basename(paths[0]) == "text":
        data = os.path.dirname(paths[0]) or "."
    inputs, factors = read_inputs(sources, settings), _factors(data, by, settings.encoding)
    report = _with_findings(lambda rules: _measure(inputs, rules, factors, keywords), inputs.rules)
    report.sources = {"reference": paths[0], "hypothesis": paths[-1]} if paths else {}
    return report


def _of_decode(
    texts: DecodeTexts,
    has_words: bool,
    settings: TextSettings,
    by: list[str],
    keywords: list[str],
    progress: bool,
) -> Report:
    decode = texts.decode
    data, lang = decode.find_data(), decode.find_lang()
    # An STM's segments are not the utterances that the data's files and the lattices are keyed by.
    is_timed = isinstance(texts, TimedDecodeTexts)
    factors = _factors(data.path if data and not is_timed else None, by, settings.encoding)

    def measure(rules: TextRules) -> _Measured:
        inputs, cell, grid = texts.choose(rules)
        if SPEAKER not in factors | inputs.groups:
            if speakers := recorded_speakers(decode.path, inputs.hypotheses[0].keys()):
                factors[SPEAKER] = speakers
        measured = _measure(inputs, inputs.rules, factors, keywords)
        measured.report.grid = grid
        measured.report.notes += notes.about_decode(texts, measured.report, cell)
        if is_timed:
            measured.report.notes.append(Note("timed", {"file": texts.reference_path}))
        elif has_words:
            add_decode_parts(measured.report, measured.words, decode, settings, progress)
        return measured

    report = _with_findings(measure, settings.rules)
    report.real_time_factor = real_time_factor(decode.path)
    report.sources = {"decode": decode.path, "reference": texts.reference_path}
    report.sources |= {name: each.path for name, each in (("data", data), ("graph", lang)) if each}
    return report
