"""The report of a decode directory."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.reporting import notes
from kaldi_py.reporting.analysis.factors import SPEAKER
from kaldi_py.reporting.decode_logs import real_time_factor
from kaldi_py.reporting.decode_parts import add_decode_parts, spells_words
from kaldi_py.reporting.decodes import TimedDecodeTexts, decode_texts
from kaldi_py.reporting.diagnosis import Note, Report
from kaldi_py.reporting.measuring import Measured, Tuning, all_factors, measure_texts, with_findings
from kaldi_py.reporting.results.finding import is_decode
from kaldi_py.text.rules import TextRules
from kaldi_py.text.settings import TextSettings


def _check_decode(decode: DecodeDir, settings: TextSettings) -> None:
    if not is_decode(decode.path):
        raise KaldiPyError(f"{decode.path} is no decode directory: it has no lattices or results")
    for name, value in settings.for_transcripts()._asdict().items():
        if getattr(settings, name) != value:
            raise KaldiPyError(f"{option(name)} is for text files, and not for a decode directory")


def decode_report(
    decode: DecodeDir,
    settings: TextSettings,
    tuning: Tuning,
    afresh: bool,
    by: list[str],
    keywords: list[str],
    progress: bool,
) -> Report:
    """If `afresh`, the words are taken from the lattices, whatever was scored."""
    _check_decode(decode, settings)
    has_words = spells_words(decode)
    texts = decode_texts(decode, settings, tuning, afresh)
    data, lang = decode.find_data(), decode.find_lang()
    # An STM's segments are not the utterances that the data's files and the lattices are keyed by.
    is_timed = isinstance(texts, TimedDecodeTexts)
    factors = all_factors(data.path if data and not is_timed else None, by, settings.encoding)

    def measure(rules: TextRules) -> Measured:
        inputs, cell, grid = texts.choose(rules)
        if SPEAKER not in factors | inputs.groups:
            from kaldi_py.reporting.results.systems import recorded_speakers

            if speakers := recorded_speakers(decode.path, inputs.hypotheses[0].keys()):
                factors[SPEAKER] = speakers
        measured = measure_texts(inputs, inputs.rules, factors, keywords)
        measured.report.grid = grid
        measured.report.notes += notes.about_decode(texts, measured.report, cell)
        if is_timed:
            measured.report.notes.append(Note("timed", {"file": texts.reference_path}))
        elif has_words:
            add_decode_parts(measured.report, measured.words, decode, settings, progress)
        return measured

    report = with_findings(measure, settings.rules)
    report.real_time_factor = real_time_factor(decode.path)
    report.sources = {"decode": decode.path, "reference": texts.reference_path}
    report.sources |= {name: each.path for name, each in (("data", data), ("graph", lang)) if each}
    return report
