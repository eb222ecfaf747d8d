"""What a combination's record is asked later: may it be replaced, and what was it tuned to?"""

from __future__ import annotations

import os
from collections.abc import Sequence
from math import inf

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.recipe.decode_dir import COMBINE
from kaldi_py.recipe.filters import recipe_above
from kaldi_py.recipe.lattice_files import is_lattice_file
from kaldi_py.recipe.record import LATTICES, Step, read_record
from kaldi_py.recipe.result_files import MEASURES, figure_files
from kaldi_py.rescoring.second_pass import require_other, tuned_step

# These mark a data directory or a system's, whose other decodes would take our files for theirs.
_OTHER_KINDS = ("text", "utt2spk", "final.mdl")
_FORGOTTEN = "name a new directory as the output, after the decodes"


def note_systems(step: Step, decodes: Sequence[str], shares: list[float], beam: float) -> None:
    step.settings = {"decodes": list(decodes), "weights": shares, "beam": str(beam)}
    for number, decode in enumerate(decodes, 1):
        step.note_place(f"decode {number}", decode)


def _recorded_decodes(step: Step, directory: str) -> list[str]:
    """Their real paths. A second_pass.json has them only as they were typed."""
    found = []
    for number, typed in enumerate(step.settings["decodes"], 1):
        guesses = [os.path.join(root, typed) for root in (recipe_above(directory) or ".", ".")]
        if f"decode {number}" in step.places:
            guesses = [step.place(f"decode {number}") or step.places[f"decode {number}"][-1]]
        found.append(os.path.realpath(next(filter(os.path.exists, guesses), guesses[0])))
    return found


def require_replaceable(output: str, decodes: Sequence[str]) -> None:
    """Refuse an output that holds any decode or results but a combination of the same systems."""
    if not os.path.isdir(output):
        return
    wanted = sorted(map(os.path.realpath, decodes))
    require_other(output, *decodes)
    record = read_record(output)
    step = record.get(LATTICES)
    if step and step.command == COMBINE:
        if sorted(_recorded_decodes(step, output)) != wanted:
            others = " and ".join(step.settings["decodes"])
            raise KaldiPyError(f"{output} is the combination of {others}; {_FORGOTTEN}")
        return
    names = sorted(n for n in os.listdir(output) if is_lattice_file(n) or n in _OTHER_KINDS)
    names += [name for measure in MEASURES for name in figure_files(output, measure)]
    if names or record:
        held = names[0] if names else "results"
        raise KaldiPyError(f"{output} has {held} and is no combination; {_FORGOTTEN}")


def tuned_weights(
    params_from: str,
    decodes: Sequence[str],
    output: str,
    weights: Sequence[float] | None,
    beam: float | None,
) -> tuple[Sequence[float] | None, float | None]:
    """The weights and the beam of a combination, where none are given.

    A weight follows its system's directory if the decodes are named in another order.
    """
    step = tuned_step(COMBINE, params_from, output)
    if step is None:
        return weights, beam
    if beam is None:
        beam = float(step.settings.get("beam", inf))
    if weights is not None:
        return weights, beam
    tuned = step.settings["weights"]
    if len(tuned) != len(decodes):
        raise KaldiPyError(
            f"{params_from} combines {len(tuned)} systems, not {len(decodes)}, so its weights do "
            f"not apply; give {option('weights')}"
        )
    systems = list(map(os.path.dirname, _recorded_decodes(step, params_from)))
    wanted = [os.path.dirname(os.path.realpath(decode)) for decode in decodes]
    if sorted(wanted) == sorted(set(systems)):
        tuned = [tuned[systems.index(system)] for system in wanted]
    return tuned, beam
