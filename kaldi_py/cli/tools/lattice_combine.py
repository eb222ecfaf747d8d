"""Join several systems' lattices, each with a set total probability, for MBR decoding.

The scales stay applied, so decode the result without any.
"""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_groups import driver_of_first, warn_missing
from kaldi_py.cli.tool_support.lattice_io import (
    chosen_acoustic_scale,
    lattice_writer,
)
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.combine.merging import combine, system_shares

GROUP = "Kaldi tools: merging"
EXAMPLE = "lattice-combine --inv-acoustic-scale=14 ark:a/lat.1.gz ark:b/lat.1.gz ark:both.lats"
SYNOPSIS = "<first-rspecifier> <second-rspecifier> [<rspecifier>...] <lattice-wspecifier>"
OPTIONS = {"lat-weights": "A weight for each system, as in 0.2:0.8; equal by default"}


def _parse_weights(text: str, count: int) -> list[float]:
    try:
        weights = [float(field) for field in text.split(":") if field]
    except ValueError:
        raise KaldiPyError(f"--lat-weights takes numbers between colons, not '{text}'") from None
    return system_shares(count, weights or None)


def run(
    first_rspecifier: str,
    second_rspecifier: str,
    lattice_wspecifier: str,
    *more: str,
    acoustic_scale: float = 1.0,
    inv_acoustic_scale: float = 1.0,
    lm_scale: float = 1.0,
    lat_weights: str = "",
) -> int:
    # With over two inputs, the output is the last of `more`.
    *inputs, output = [first_rspecifier, second_rspecifier, lattice_wspecifier] + list(more)
    acoustic = chosen_acoustic_scale(acoustic_scale, inv_acoustic_scale)
    weights = _parse_weights(lat_weights, len(inputs))
    driver = driver_of_first(inputs)
    results = driver.map(lambda *group: (group, combine(list(group), weights, lm_scale, acoustic)))
    written = missed = failed = 0
    with lattice_writer(output) as writer:
        for key, (group, (combined, pathless)) in results:
            missing = [place for place, lattice in enumerate(group) if lattice is None]
            for place in missing:
                warn_missing(key, inputs[place], "the other systems are used")
            for place in pathless:
                log.warn(f"System {place + 1} has no complete path for utterance {printable(key)}")
            missed += len(missing)
            failed += len(pathless)
            if combined.start >= 0:
                writer.write(key, combined)
                written += 1
    log.info(
        f"Produced output for {written} utterances from {len(inputs)} systems; "
        f"{missed} lattices were missing and {failed} had no complete path."
    )
    return 0 if 2 * missed < written else 1
