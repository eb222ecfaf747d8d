"""The one function behind `kaldi-py score` and `kaldi_py.score`."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.scoring.score import score_decode
from kaldi_py.scoring.summary import summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from kaldi_py.recipe.decode_dir import DecodeDir
    from kaldi_py.scoring.measure import Outcome
    from kaldi_py.scoring.nist.score import NistOutcome
    from kaldi_py.scoring.settings import ScoreSettings


def score_and_summarise(
    decode: DecodeDir,
    settings: ScoreSettings,
    nist: bool,
    ignore: str | Iterable[str] | None,
    subsets: Mapping[str, str] | None,
    frame_shift: float | None,
) -> tuple[Sequence[Outcome | NistOutcome], str]:
    """Score Kaldi's way or NIST's, and return an outcome per measure and the text to show."""
    if nist:
        from kaldi_py.scoring.nist.score import score_nist
        from kaldi_py.scoring.nist.settings import NistSettings

        found = score_nist(decode, settings, NistSettings(ignore or (), subsets, frame_shift))
        return found, "".join(outcome.summary for outcome in found)
    for name, value in (("ignore", ignore), ("subsets", subsets), ("frame_shift", frame_shift)):
        if value:
            raise KaldiPyError(f"{option(name)} goes with {option('nist', True)}")
    if (data := decode.data()).file("stm") and not data.file("text"):
        raise KaldiPyError(
            f"{data.path} has no text; to score against its stm, give {option('nist', True)}"
        )
    outcomes = score_decode(decode, settings)
    return outcomes, summary(outcomes, settings)
