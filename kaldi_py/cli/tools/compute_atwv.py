"""Score keyword hits against reference occurrences by their term-weighted values.

Both tables have lines of a keyword's id, an utterance's number, the first and the end frame, and a
score, which is a probability and not a cost. The trials are usually the seconds of speech.
"""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.errors import KaldiPyError
from kaldi_py.keywords.atwv import MIN_SWEEP_STEP, TermAlignment
from kaldi_py.native.numbers import to_float32
from kaldi_py.table.outputs import Output, print_text

GROUP = "Kaldi tools: error rates"
EXAMPLE = "compute-atwv 32485.4 ark:references.txt ark:hits.txt alignment.csv"
OPTIONS = {
    "cost-fa": "The cost of a false alarm",
    "value-corr": "The value of a right hit",
    "prior-kw-probability": "The prior probability of a keyword in a trial",
    "score-threshold": "The lowest score that ATWV takes as a hit",
    "sweep-step": "The step between the thresholds that MTWV and OTWV try",
    "max-distance": "The most frames between the middles of a hit and its reference",
    "frames-per-sec": "The frame rate, for the times in the alignment",
}


def _trials(text: str) -> float:
    try:
        if 0 < float(text) < 1e30:
            return float(text)
    except ValueError:
        pass
    raise KaldiPyError(f"the number of trials must be a positive number, not '{text}'")


def run(
    nof_trials: str,
    ref_rspecifier: str,
    hyp_rspecifier: str,
    alignment_csv_filename: str = "",
    *,
    cost_fa: float = 0.1,
    value_corr: float = 1.0,
    prior_kw_probability: float = 1e-4,
    score_threshold: float = 0.5,
    sweep_step: float = 0.05,
    max_distance: int = 50,
    frames_per_sec: int = 100,
) -> int:
    trials, prior = _trials(nof_trials), to_float32(prior_kw_probability)
    if not sweep_step >= MIN_SWEEP_STEP:
        raise KaldiPyError(f"--sweep-step must be at least {MIN_SWEEP_STEP:g}")
    if not (to_float32(value_corr) > 0 and prior > 0 and frames_per_sec > 0):
        raise KaldiPyError(
            "--value-corr, --prior-kw-probability and --frames-per-sec must be positive"
        )
    beta = to_float32(to_float32(cost_fa) / to_float32(value_corr)) * (1 / prior - 1)
    alignment = TermAlignment(ref_rspecifier, hyp_rspecifier, max_distance)
    references, hits = alignment.sizes()
    log.info(f"Read {hits} hypotheses")
    log.info(f"Read {references} references")
    values = alignment.values(trials, beta, score_threshold, sweep_step)
    if alignment_csv_filename:
        with Output(alignment_csv_filename, literal=True) as output:
            alignment.write_csv(output.sink, frames_per_sec)
    # The spelling is Kaldi's, and scripts look for it.
    print_text("".join([f"aproximate {name} = {value:.4f}\n" for name, value in values.items()]))
    return 0
