"""Taking over what was tuned on a development set, or on the decode itself."""

from __future__ import annotations

import os
from math import inf

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.record import LATTICES
from kaldi_py.recipe.tuning import Decoding, chosen_beam
from kaldi_py.scoring.current import current_result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.scoring.result import ScoredDecode
    from kaldi_py.scoring.settings import ScoreSettings


def tuned_on(dev: str | os.PathLike[str], measure: str = "wer") -> ScoredDecode:
    """The result of the decode that `params_from` names."""
    if result := current_result(DecodeDir(dev), measure):
        return result
    raise KaldiPyError(f"{dev} has not been scored, so it has no best cell")


def frozen_settings(settings: ScoreSettings, decode: str) -> ScoreSettings:
    dev = str(settings.params_from)
    if os.path.isdir(dev) and os.path.isdir(decode) and os.path.samefile(dev, decode):
        raise KaldiPyError(f"{option('params_from')} must name another decode than this one")
    results = {measure: tuned_on(dev, measure) for measure in settings.measures}
    tuned_beam = results[settings.measures[0]].mbr_beam
    return settings.replace(
        frozen_cells={measure: result.cell for measure, result in results.items()},
        mbr_beam=chosen_beam(settings.decode_mbr, settings.beam, tuned_beam),
    )


def choose_decoding(
    decode: DecodeDir | None,
    *,
    lmwt: float | None = None,
    wip: float | None = None,
    params_from: str | os.PathLike[str] | None = None,
    decode_mbr: bool | None = None,
    beam: float | None = None,
    measure: str = "wer",
    default: Weighting | None = None,
) -> Decoding:
    """How to take words from lattices. What is not given is as it was tuned.

    That is on `params_from`, or else on the decode itself, which is None for a bare archive. If
    neither has been scored the weighting is `default`, and without one `lmwt` is needed.
    """
    result = None
    if params_from:
        result = tuned_on(params_from, measure)
    elif decode and (lmwt is None or wip is None):
        # Data that is given for its segments or its references must not tune it anew.
        result = current_result(decode.as_scored(), measure)
    tuned_beam = result.mbr_beam if result else None
    if decode and decode.is_combination and result is None:
        default, tuned_beam = Cell(*decode.record[LATTICES].outcome["cell"]).weighting, inf
    base = result.cell.weighting if result else default
    if base is None and lmwt is None:
        raise KaldiPyError(
            f"{decode.path if decode else 'the archive'} has not been scored, so its LM weight is "
            f"unknown; score it, or give {option('lmwt')} or {option('params_from')}"
        )
    base = base or Weighting()
    weighting = Weighting(
        base.lm_weight if lmwt is None else lmwt, base.penalty if wip is None else wip
    )
    origin = "as given" if (lmwt, wip) != (None, None) else "the default"
    if result and weighting == base:
        origin = f"best {result.measure.upper()} of {result.chosen_on or result.decode.path}"
    return Decoding(weighting, chosen_beam(decode_mbr, beam, tuned_beam), origin)
