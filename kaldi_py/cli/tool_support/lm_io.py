"""What the tools that apply a language model share."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.weights import scale
from kaldi_py.lm.apply import apply_model, count_lacking, is_deterministic
from kaldi_py.table.driver import Skip, TableDriver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kaldi_py.lm.ngram import NgramModel

_NAMED_WORDS = 10


def best_of_each_sentence(lattice: Lattice, lm_scale: float) -> Lattice:
    """Determinize, ranking paths as Kaldi does: with graph costs divided by the LM scale."""
    from kaldi_py.lattice.determinize.determinize import determinize

    scale(lattice, 1 / lm_scale, 1)
    lattice = determinize(lattice)
    scale(lattice, lm_scale, 1)
    return lattice


def add_model(lattice: Lattice, model: NgramModel, lm_scale: float) -> Lattice:
    """Add a model's costs. It charges for words alone, so the small input is determinized."""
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
) -> TableDriver:
    """Write each lattice that keeps a path, and return the finished driver."""

    def work(lattice: Lattice) -> Lattice:
        rescored = rescore(lattice)
        if rescored.start < 0 and rescored is not lattice:
            cause = _why_empty(lattice, models)
            raise Skip("Empty lattice for utterance {key} (incompatible LM?): " + cause)
        return rescored

    driver = lattice_driver(rspecifier)
    driver.write(work, lattice_writer(wspecifier), threaded=True)
    return driver
