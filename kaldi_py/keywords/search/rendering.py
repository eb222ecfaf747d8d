"""Hits and the summary of a search, as text and as JSON."""

from __future__ import annotations

import json
from typing import Any

from kaldi_py.keywords.detection import percent
from kaldi_py.keywords.phrases import describe_outside
from kaldi_py.keywords.search.measures import Evaluation
from kaldi_py.keywords.search.result import KeywordHit, SearchResult
from kaldi_py.recipe.outputs import OutputKind

TEXT_HEADING = "keyword\trecording\tstart\tend\tposterior\twords\n"
JSON_HEADING = '{"format": "kaldi_py.search", "version": 1, "hits": ['
OUTPUT_KINDS = {
    "text": OutputKind("a table of hits", TEXT_HEADING.encode()),
    "json": OutputKind("the JSON of a search", rb'\{"format": "kaldi_py.search"', signed=True),
    "kaldi": OutputKind("a list of hits", rb"\S+ \S+ \d+ \d+ \S+\n"),
}
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def text_line(hit: KeywordHit) -> str:
    times = "-\t-" if hit.start is None else f"{hit.start:.2f}\t{hit.end:.2f}"
    words = " ".join([*hit.before, f"[{' '.join(hit.words)}]", *hit.after])
    return f"{hit.id}\t{hit.recording}\t{times}\t{hit.posterior:.3f}\t{words}\n"


def json_line(hits: list[KeywordHit], is_first: bool) -> str:
    """One utterance's part of the array of hits."""
    return ("\n" if is_first else ",\n") + _encode([hit._asdict() for hit in hits])[1:-1]


def _evaluation_json(evaluation: Evaluation) -> dict[str, Any]:
    rows = [{"threshold": t} | row.as_json() for t, row in evaluation.by_threshold.items()]
    return {
        "utterances": evaluation.utterances,
        "best_path": evaluation.best_path.as_json(),
        "by_threshold": rows,
        "values": evaluation.values and evaluation.values._asdict(),
    }


def json_ending(result: SearchResult) -> str:
    fields = result._asdict()
    del fields["hits"]
    fields["weighting"] = {"lmwt": result.weighting.lm_weight, "wip": result.weighting.penalty}
    fields["evaluation"] = result.evaluation and _evaluation_json(result.evaluation)
    return "\n], " + _encode(fields)[1:] + "\n"


def _evaluation_lines(evaluation: Evaluation) -> list[str]:
    rows = {f"posterior >= {t:g}": row for t, row in evaluation.by_threshold.items()}
    lines = [
        f"The references of {evaluation.utterances} utterances hold the keywords "
        f"{evaluation.best_path.said} times.",
        f"{'':17}{'hits':>8}{'right':>8}{'precision':>11}{'recall':>8}",
    ]
    lines += [
        f"{name:17}{row.found:8}{row.right:8}{percent(row.precision):>11}{percent(row.recall):>8}"
        for name, row in ({"best path": evaluation.best_path} | rows).items()
    ]
    if values := evaluation.values:
        lines.append(
            f"ATWV {values.atwv:.4f}, MTWV {values.mtwv:.4f} at {values.mtwv_threshold:.3f}, "
            f"over {values.keywords} keywords in {values.seconds:.0f} s"
        )
    return lines


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def summary(result: SearchResult) -> str:
    outside = result.outside_vocabulary
    floor = f" with a posterior of {result.min_posterior:g} or more" * (result.min_posterior > 0)
    lines = [
        f"{_counted(result.num_hits, 'hit')}{floor}, for {_counted(result.keywords, 'keyword')} "
        f"in {_counted(result.utterances, 'utterance')}",
        f"At {result.weighting} ({result.weighting_origin})",
        *([describe_outside(outside, "the output of --json")] if outside else ()),
        *(_evaluation_lines(result.evaluation) if result.evaluation else ()),
    ]
    return "".join(f"{line}\n" for line in lines)
