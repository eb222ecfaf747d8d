"""The decoder's speed, from the logs of a decode directory."""

from __future__ import annotations

import os
import re

from kaldi_py.table.inputs import open_file

_NUMBER = rb"(\d+(?:\.\d+)?(?:e[-+]\d+)?)"
_OFFLINE = re.compile(rb"Time taken %s ?s: real-time factor [a-z\d/ ]+ is %s" % (_NUMBER, _NUMBER))
_ONLINE = re.compile(
    rb"real-time factor for offline decoding was \S+ = %s seconds +/ %s seconds"
    % (_NUMBER, _NUMBER)
)


def _job_seconds(path: str) -> tuple[float, float] | None:
    """The time taken and the length of the audio."""
    with open_file(path) as source:
        log = source.read_all()
    if (match := _OFFLINE.search(log)) and float(match[2]):
        return float(match[1]), float(match[1]) / float(match[2])
    if match := _ONLINE.search(log):
        return float(match[1]), float(match[2])
    return None


def real_time_factor(decode: str) -> float | None:
    """Decoding time over audio time, for the jobs whose logs give it."""
    # An earlier decode with more jobs leaves logs behind, so the lattice files say which count.
    numbers = (re.fullmatch(r"lat\.(\d+)\.gz", name) for name in sorted(os.listdir(decode)))
    paths = [f"{decode}/log/decode.{number[1]}.log" for number in numbers if number]
    jobs = [job for path in paths if os.path.isfile(path) and (job := _job_seconds(path))]
    audio = sum(seconds for _, seconds in jobs)
    return sum(taken for taken, _ in jobs) / audio if audio else None
