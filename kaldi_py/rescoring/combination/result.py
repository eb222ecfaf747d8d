"""The result of combining decodes, and its text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from kaldi_py.errors import some_keys

if TYPE_CHECKING:
    from kaldi_py.metrics.counts import ErrorCounts
    from kaldi_py.scoring.measure import Outcome

_JSON_VERSION = 1


class CombinedSystem(NamedTuple):
    """`weight` is its share of the probability. `absent` are the utterances it has no path for."""

    decode: str
    weight: float
    absent: list[str]


class Combination(NamedTuple):
    """The lattices in `output` are made for `lm_weight` and `penalty`. `beam` may be infinite.

    `outcomes` has the scores by each measure, and is empty if there were no references.
    """

    output: str
    systems: list[CombinedSystem]
    utterances: int
    lm_weight: int
    penalty: float
    beam: float
    params_from: str | None
    outcomes: list[Outcome]
    score_summary: str

    @property
    def counts(self) -> ErrorCounts | None:
        """At the chosen cell, by the first measure."""
        return self.outcomes[0].counts if self.outcomes else None

    @property
    def percent(self) -> float | None:
        return self.counts.percent if self.counts else None

    def as_dict(self) -> dict[str, Any]:
        scores = {
            outcome.name: {
                "lm_weight": outcome.best.lm_weight,
                "penalty": outcome.best.penalty,
                "percent": outcome.counts.percent,
                "errors": outcome.counts.errors,
                **{name: getattr(outcome.counts, name) for name in outcome.counts.__slots__},
            }
            for outcome in self.outcomes
        }
        return {
            "version": _JSON_VERSION,
            "output": self.output,
            "systems": [
                each._asdict() | {"weight": round(each.weight, 7)} for each in self.systems
            ],
            "utterances": self.utterances,
            "lm_weight": self.lm_weight,
            "penalty": self.penalty,
            "beam": self.beam if self.beam < float("inf") else None,
            "params_from": self.params_from,
            "scores": scores,
        }

    def __str__(self) -> str:
        lines = self.score_summary.splitlines() or [
            f"Combined {self.utterances} utterances into {self.output}, which is not scored.",
            f"  LM weight {self.lm_weight} and penalty {self.penalty:g} "
            f"were chosen on {self.params_from}.",
        ]
        if self.params_from:
            weights = ", ".join(f"{each.weight:.3g} for {each.decode}" for each in self.systems)
            beam = f", and the beam is {self.beam:g}" if self.beam < float("inf") else ""
            lines.append(f"  The weights are {weights}{beam}.")
        lines += [
            f"  {each.decode} has no usable lattice for {len(each.absent)} "
            f"({some_keys(each.absent)})."
            for each in self.systems
            if each.absent
        ]
        return "\n".join(lines)
