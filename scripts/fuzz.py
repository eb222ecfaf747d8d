#!/usr/bin/env python3
"""Run the tools and commands on damaged inputs, on Linux.

A fault is a crash, an exception other than KaldiPyError, or an input that takes more than its cap
of time or memory. The status is 1 if there was one. Inputs are numbered, and `--first N --count 1`
repeats one.
"""

import argparse
import multiprocessing
import os
import resource
import shutil
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from fuzzing.targets import PREPARE
from fuzzing.trial import Trial, lines, run

from kaldi_py import log
from kaldi_py.errors import KaldiPyError

SAMPLES = Path(__file__).resolve().parent.parent / "tests/data/fuzz"
CPU_SECONDS = 5
WALL_SECONDS = 120
MEMORY_BYTES = 2 << 30

_LEAVING_EVENTS = ("os.posix_spawn", "os.system", "os.exec", "subprocess.Popen", "socket.connect")


class Outcome(NamedTuple):
    number: int
    file: str
    verdict: str
    details: str = ""


def _refuse_to_leave(event: str, arguments: object) -> None:
    """Damage can turn a line of an scp into a command, which must never run."""
    if event in _LEAVING_EVENTS:
        raise KaldiPyError("commands are not run while fuzzing")


def _confine() -> None:
    sys.addaudithook(_refuse_to_leave)
    os.environ.update(PATH="", KALDI_PY_THREADS="1", OPENBLAS_NUM_THREADS="1")
    # AddressSanitizer has reserved terabytes already, so the cap is on growth.
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + MEMORY_BYTES, -1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    os.dup2(os.open("stderr", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)


def _is_accepted(trial: Trial) -> bool:
    """Whether any command took the input. Two refusals in a row are taken for the parser's."""
    accepted = []
    for command in trial.commands:
        log.flush()
        os.ftruncate(2, 0)
        os.write(2, f"$ kaldi-py {command}\n".encode())
        try:
            accepted.append(run(command) == 0)
        except KaldiPyError:
            accepted.append(False)
        if accepted == [False, False]:
            break
    return any(accepted)


def _work(numbers: range, outcomes: Connection) -> None:
    """Any fault ends this process; the timers' signals do so even inside a kernel."""
    _confine()
    for command in lines(PREPARE):
        run(command)
    for number in numbers:
        trial = Trial(number)
        outcomes.send(Outcome(number, str(trial.path), "started"))
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        signal.alarm(WALL_SECONDS)
        with trial.in_place():
            verdict = "accepted" if _is_accepted(trial) else "refused"
        outcomes.send(Outcome(number, str(trial.path), verdict))


def _until_fault(numbers: range, directory: Path) -> Iterator[Outcome]:
    """After a fault the directory stays, with the damaged file in its place."""
    shutil.copytree(SAMPLES, directory)
    (directory / "decode").mkdir()
    os.chdir(directory)
    receiver, sender = multiprocessing.Pipe(duplex=False)
    worker = multiprocessing.get_context("fork").Process(target=_work, args=(numbers, sender))
    worker.start()
    sender.close()
    outcome = None
    try:
        while True:
            outcome = receiver.recv()
            if outcome.verdict != "started":
                yield outcome
    except EOFError:
        worker.join()
    if not worker.exitcode:
        shutil.rmtree(directory)
        return
    ending = signal.strsignal(-worker.exitcode) if worker.exitcode < 0 else "failed"
    details = f"{ending}, in {directory}\n{Path('stderr').read_text(errors='replace')[:6000]}"
    if outcome is None or outcome.verdict != "started":
        sys.exit(f"the fuzzer itself {details}")
    yield outcome._replace(verdict="faults", details=details)


def fuzz(numbers: range, scratch: Path) -> Iterator[Outcome]:
    while numbers:
        for outcome in _until_fault(numbers, scratch / f"from-{numbers.start}"):
            yield outcome
            numbers = numbers[1:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000, help="how many inputs to try")
    parser.add_argument("--first", type=int, default=0, help="the number of the first one")
    arguments = parser.parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="kaldi-py-fuzz-"))
    counts: dict[str, Counter[str]] = {}
    for outcome in fuzz(range(arguments.first, arguments.first + arguments.count), scratch):
        counts.setdefault(outcome.file, Counter())[outcome.verdict] += 1
        if outcome.details:
            print(f"input {outcome.number}, {outcome.file}: {outcome.details}", flush=True)
    total = sum(counts.values(), Counter())
    print(f"{'':32}{'accepted':>10}{'refused':>10}{'faults':>10}")
    for file, count in [*sorted(counts.items()), ("all", total)]:
        print(f"{file:32}{count['accepted']:10}{count['refused']:10}{count['faults']:10}")
    if not total["faults"]:
        scratch.rmdir()
    return int(total["faults"] > 0)


if __name__ == "__main__":
    sys.exit(main())
