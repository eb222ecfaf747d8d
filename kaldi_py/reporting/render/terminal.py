"""The report in a screenful of text."""

from __future__ import annotations

from collections.abc import Iterator

from kaldi_py.metrics.error_rate import rate_line
from kaldi_py.reporting.analysis.factors import SPEAKER
from kaldi_py.reporting.diagnosis import Report
from kaldi_py.reporting.render.wording import Wording

_SHOWN = 5


def _headline(report: Report, say: Wording) -> Iterator[str]:
    counts, name = report.counts, report.rules.rate_name
    line = rate_line(name, counts) + (f" {say('partial')}" if report.is_partial else "")
    if report.interval:
        line += "  " + say("interval", low=report.interval[0], high=report.interval[1])
    yield line
    for script, part in report.by_script.items():
        yield f"  {rate_line(name, part)} {say.script(script)}"
    yield f"%SER {counts.sentence_percent:.2f} [ {counts.wrong_sentences} / {counts.sentences} ]"
    yield say.rules()
    if report.grid:
        yield say.cell(report.grid)
        sources = say.catalogue["sources"]
        places = (name for name in ("reference", "graph") if name in report.sources)
        yield "  ".join(say.labelled(sources[name], report.sources[name]) for name in places)
    if report.normalised_cross_entropy is not None:
        yield say.labelled(say("cross_entropy"), f"{report.normalised_cross_entropy:.3f}")
    if report.real_time_factor is not None:
        yield say.labelled(say("real_time_factor"), f"{report.real_time_factor:.3g}")
    if lattices := report.lattices:
        oracle = say.labelled(say("oracle_rate"), f"{lattices.oracle.percent:.2f}%")
        yield say("counted", name=oracle, value=say("depth", depth=lattices.depth))


def _mistakes(report: Report, say: Wording) -> Iterator[str]:
    for kind, mistakes in report.commonest.items():
        shown = mistakes[:_SHOWN]
        if pairs := {" → ".join(filter(None, (m.reference, m.hypothesis))): m.count for m in shown}:
            yield say.labelled(say.catalogue["commonest"][kind], pairs)
    for breakdown in report.breakdowns:
        if breakdown.name == SPEAKER and len(breakdown.groups) > 1:
            worst = {g.label: g.percent for g in breakdown.groups[:_SHOWN] if g.label}
            yield say.labelled(say("worst_speakers"), worst)
    if report.keywords:
        yield say.labelled(say("keywords"), say("keyword_totals", **vars(report.keywords.total)))


def _findings(report: Report, say: Wording) -> Iterator[str]:
    yield say("findings_title" if report.findings else "no_findings")
    for number, finding in enumerate(report.findings, 1):
        title, evidence = say.finding(finding)
        if finding.errors:
            title = say("counted", name=title, value=say("concerns", errors=finding.errors))
        yield from (f"{number:2}. {title}", f"    {evidence}", f"    {say.look_at(finding)}")


def as_summary(report: Report, language: str = "en") -> str:
    say = Wording(language, report.rules)
    notes = [f" - {say.note(note)}" for note in report.notes]
    sections = (
        _headline(report, say),
        _mistakes(report, say),
        _findings(report, say),
        notes and [say("notes_title"), *notes],
    )
    return "\n\n".join(filter(None, map("\n".join, sections))) + "\n"
