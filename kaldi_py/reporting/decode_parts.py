"""The parts of a report that take a decode's words.txt and its lattices."""

from __future__ import annotations

from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.progress import Progress
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.reporting import notes
from kaldi_py.reporting.analysis.factors import DURATION, FRAMES
from kaldi_py.reporting.analysis.groups import breakdown
from kaldi_py.reporting.analysis.lattices import LONGEST_LISTED, LatticeExaminer, summarise_lattices
from kaldi_py.reporting.analysis.lexicon import Lexicon
from kaldi_py.reporting.analysis.words import WordCounts, out_of_vocabulary
from kaldi_py.reporting.diagnosis import Note, Report
from kaldi_py.text.settings import TextSettings
from kaldi_py.transcription.labels import check_labels


def spells_words(decode: DecodeDir) -> bool:
    """Whether its labels are the words of a known table. One that they cannot be is refused."""
    if not decode.find_lang():
        return False
    return not (decode.has_lattices and check_labels(decode).are_phones)


def add_decode_parts(
    report: Report, words: WordCounts, decode: DecodeDir, settings: TextSettings, progress: bool
) -> None:
    """Pieces can spell any word, and a GLM can rewrite any, so then none is out of vocabulary.

    A lattice has no spaces to count.
    """
    lexicon = Lexicon(decode.symbols(), decode.filters(), report.rules, settings.encoding)
    is_of_pieces = lexicon.is_of_pieces(words.written)
    if not (is_of_pieces or settings.glm):
        lacking = lexicon.lacking(words.spoken.keys() - words.written.keys())
        report.out_of_vocabulary = out_of_vocabulary(report.utterances, lacking)
    if report.grid and decode.has_lattices and not report.rules.count_spaces:
        weighting = Weighting(report.grid.chosen.lm_weight, report.grid.chosen.penalty)
        examiner = LatticeExaminer(lexicon, is_of_pieces, report.utterances, weighting)
        with Progress("Reading lattices", len(report.utterances), progress) as step:
            examiner.examine(decode.lattices(read_lattice), step)
        _add_lattices(report, examiner)


def _add_lattices(report: Report, examiner: LatticeExaminer) -> None:
    facts = examiner.facts
    for key, cause in list(examiner.refused.items())[:1]:
        evidence = {"count": len(examiner.refused), "key": key, "cause": cause}
        report.notes.append(Note("refused_lattices", evidence))
    if any(one.words for one in facts.values()):
        summary = summarise_lattices(facts)
        if note := notes.other_hypotheses(report, summary):
            report.notes.append(note)
        else:
            report.lattices = summary
            if count := sum(one.words > LONGEST_LISTED for one in facts.values()):
                report.notes.append(Note("no_lists", {"count": count, "limit": LONGEST_LISTED}))
    frames = {key: str(one.frames) for key, one in facts.items() if one.frames}
    if frames and not any(b.name in (DURATION, FRAMES) for b in report.breakdowns):
        report.breakdowns.insert(-1, breakdown(FRAMES, frames, report.utterances))
