"""A selection as a summary, as a list of utterances, and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kaldi_py.transcription.selection.result import total_seconds

if TYPE_CHECKING:
    from kaldi_py.transcription.selection.result import Candidate, Selection

JSON_VERSION = 1


def _totals(candidates: list[Candidate]) -> dict[str, Any]:
    seconds = total_seconds(candidates)
    return {
        "utterances": len(candidates),
        "words": sum(each.words for each in candidates),
        "hours": seconds and round(seconds / 3600, 6),
    }


def _oracle_wer(candidates: list[Candidate]) -> float:
    errors = sum(each.oracle_errors or 0 for each in candidates)
    return 100 * errors / max(sum(each.words for each in candidates), 1)


def summary(selection: Selection) -> str:
    kept, everything = selection.kept, selection.kept + selection.dropped
    part, whole = _totals(kept), _totals(everything)
    names = {"utterances": "utterances", "words": "words"}
    if selection.unit == "char":
        names["words"] = "characters"
    amounts = [f"{part[key]} of {whole[key]} {name}" for key, name in names.items()]
    if whole["hours"]:
        unit, size = ("hours", 1) if whole["hours"] >= 1 else ("minutes", 60)
        amounts.append(f"{size * part['hours']:.2f} of {size * whole['hours']:.2f} {unit}")
    lines = [f"{'Kept' if selection.output else 'Would keep'} {', '.join(amounts)}."]
    if kept and selection.by == "confidence":
        lines.append(f"The lowest confidence kept is {kept[-1].confidence:.4f}.")
    elif kept:
        rates = f"{_oracle_wer(everything):.2f} to {_oracle_wer(kept):.2f}"
        worst = f"the worst kept has {kept[-1].oracle_wer:.2f}"
        lines.append(f"The oracle {selection.rate_name} goes from {rates}; {worst}.")
    if selection.output:
        text = "hypotheses" if selection.by == "confidence" else "references"
        lines.append(f"Wrote {selection.output}, with the {text} as its text.")
    return "".join(f"{line}\n" for line in lines)


def _listed(selection: Selection) -> list[Candidate]:
    return selection.kept if selection.by == "confidence" else selection.dropped


def listing(selection: Selection) -> str:
    """A line for each hypothesis kept, surest first, or each reference dropped, worst first."""
    if selection.by == "confidence":
        return "".join(f"{c.key}\t{c.confidence:.4f}\t{c.text}\n" for c in selection.kept)
    return "".join(
        f"{c.key}\t{c.oracle_wer:.2f}\t{c.oracle_errors}/{c.words}\t{c.text}\t{c.oracle_text}\n"
        for c in selection.dropped
    )


def as_json(selection: Selection, with_list: bool) -> str:
    import json

    content = {
        "version": JSON_VERSION,
        "by": selection.by,
        "output": selection.output,
        "unit": selection.unit,
        "kept": _totals(selection.kept),
        "dropped": _totals(selection.dropped),
    }
    if with_list:
        content["list"] = [each._asdict() for each in _listed(selection)]
    return json.dumps(content) + "\n"
