"""What the tools that apply a language model share."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_writer, map_lattices
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.weights import scale
from kaldi_py.lm.apply import apply_model, count_lacking, is_deterministic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kaldi_py.lm.ngram import NgramModel

_NAMED_WORDS = 10


def best_of_each_sentence(lattice: Lattice, lm_scale: float) -> Lattice:
    """Kaldi ranks a word sequence's paths with their graph costs divided by the LM scale."""
    from kaldi_py.lattice.determinize.determinize import determinize

    scale(lattice, 1 / lm_scale, 1)
    lattice = determinize(lattice)
    scale(lattice, lm_scale, 1)
    return lattice


def add_model(lattice: Lattice, model: NgramModel, lm_scale: float) -> Lattice:
    """A model charges for words alone, so the smaller lattice can be determinized: the input."""
    if lm_scale == 0:
        return lattice
    if not is_deterministic(lattice):
        lattice = best_of_each_sentence(lattice, lm_scale)
    return apply_model(lattice, model, lm_scale)


def _why_empty(lattice: Lattice, models: list[NgramModel]) -> str:
    for model in models:
        if model.unknown < 0 and (words := sorted(count_lacking(lattice, model))):
            named = ", ".join(map(str, words[:_NAMED_WORDS]))
            return f"{model.name} lacks word id {named}{', ...' * (len(words) > _NAMED_WORDS)}"
    return "it has no complete path that the LM accepts"


def rescore_table(
    rspecifier: str,
    wspecifier: str,
    rescore: Callable[[Lattice], Lattice],
    models: list[NgramModel],
) -> tuple[int, int]:
    """The numbers of lattices written and emptied."""

    def attempt(lattice: Lattice) -> Lattice | str:
        rescored = rescore(lattice)
        return (
            rescored if rescored.start >= 0 or rescored is lattice else _why_empty(lattice, models)
        )

    done = failed = 0
    results = map_lattices(rspecifier, attempt, threaded=True)
    with lattice_writer(wspecifier) as writer:
        for key, result in results:
            if isinstance(result, str):
                log.warn(f"Empty lattice for utterance {key} (incompatible LM?): {result}")
                failed += 1
            else:
                writer.write(key, result)
                done += 1
    return done, failed
