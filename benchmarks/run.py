#!/usr/bin/env python3
"""Time kaldi_py beside the real Kaldi and other peers, and print Markdown tables.

Each module of `cases/` has a `HEADING` and lists its `CASES`. Every figure is a whole process or
pipeline.
"""

import argparse
import importlib
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from cases import Case

ROOT = Path(__file__).resolve().parent.parent
METHOD = "[performance.md](../docs/performance.md) gives the method and the machine."
MOST_RUNS = 15
SECONDS_PER_SIDE = 1.5
HEADLINE = [f"`score.sh`, {name}" for name in ("kjv", "imda", "vctk", "teamlab")]


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Measure:
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, arguments: argparse.Namespace, directory: Path) -> None:
        self.directory = directory
        self.prepared: set[str] = set()
        self.ratios: dict[str, float] = {}
        python_bin = Path(sys.executable).parent
        subprocess.run([python_bin / "kaldi-py", "link", directory / "bin"], capture_output=True)
        places = {"ROOT": ROOT, "CORPUS": arguments.corpus, "KALDI_SOURCE": arguments.kaldi_source}
        shared = os.environ | {name: str(Path(place).absolute()) for name, place in places.items()}
        shared["LC_ALL"] = "C"
        rest = f"{python_bin}:{os.environ['PATH']}"
        self.ours = shared | {"PATH": f"{directory / 'bin'}:{rest}"}
        # Kaldi's folder may hold another Python, which must not win.
        (directory / "python").mkdir()
        (directory / "python/python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
        (directory / "python/python").chmod(0o755)
        kaldi_bin = Path(arguments.kaldi_bin).absolute()
        self.peer = shared | {"PATH": f"{directory / 'python'}:{kaldi_bin}:{rest}"}
        # Starting bash and time costs both sides the same, and is no part of the work.
        self.overhead = 0.0
        self.overhead = self.best(":", self.ours).seconds

    def run(self, script: str, environment: dict[str, str]) -> Measure:
        usage, log = self.directory / "usage", self.directory / "log"
        command = ["/usr/bin/time", "-f", "%M", "-o", str(usage)]
        command += ["bash", "-e", "-o", "pipefail", "-c", script]
        with log.open("wb") as output:
            started = time.perf_counter()
            status = subprocess.call(
                command, cwd=self.directory, env=environment, stdout=output, stderr=output
            )
            seconds = time.perf_counter() - started
        if status:
            raise Failure(f"failed: {script}\n{log.read_text(errors='replace')[-2000:]}")
        return Measure(seconds - self.overhead, float(usage.read_text()) / 1024)

    def best(self, script: str, environment: dict[str, str]) -> Measure:
        runs = [self.run(script, environment)]
        while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < SECONDS_PER_SIDE:
            runs.append(self.run(script, environment))
        return min(runs, key=lambda run: run.seconds)

    def row(self, case: Case) -> str:
        for step in case.prepare:
            if step not in self.prepared:
                self.run(step, self.peer)
                self.prepared.add(step)
        peer = self.best(case.peer or case.command, self.peer)
        ours = self.best(case.command, self.ours)
        ratio = self.ratios[case.name] = peer.seconds / max(ours.seconds, 0.001)
        return (
            f"| {case.name} | {case.peer_name} | {peer.seconds:.3f} | {ours.seconds:.3f} "
            f"| {ratio:.{1 if ratio >= 2 else 2}f}x | {peer.megabytes:.0f} | {ours.megabytes:.0f} |"
        )


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("pattern", nargs="?", default="", help="only cases whose name matches")
    parser.add_argument("--kaldi-bin", default=os.environ.get("KALDI_BIN", ROOT / ".kaldi/bin"))
    parser.add_argument("--kaldi-source", default=os.environ.get("KALDI_SOURCE", ""))
    parser.add_argument(
        "--corpus", default=os.environ.get("KALDI_PY_CORPUS", ROOT.parent / "shared/data")
    )
    arguments = parser.parse_args()
    if not shutil.which("lattice-copy", path=arguments.kaldi_bin):
        sys.exit(f"no Kaldi in {arguments.kaldi_bin}; give --kaldi-bin")
    return arguments


def main() -> None:
    arguments = parse_arguments(__doc__)
    with tempfile.TemporaryDirectory() as directory:
        bench, failures = Bench(arguments, Path(directory)), []
        print(f"# Timings\n\nMade by `run.py`. {METHOD}")
        for found in pkgutil.iter_modules([str(ROOT / "benchmarks/cases")]):
            module = importlib.import_module(f"cases.{found.name}")
            if cases := [case for case in module.CASES if re.search(arguments.pattern, case.name)]:
                print(f"\n## {module.HEADING}\n")
                print("| Work | Peer | Peer, s | Ours, s | Ratio | Peer, MB | Ours, MB |")
                print("|---|---|--:|--:|--:|--:|--:|")
            for case in cases:
                try:
                    print(bench.row(case), flush=True)
                except Failure as failure:
                    failures.append(str(failure))
        if set(HEADLINE) <= bench.ratios.keys():
            mean = geometric_mean(bench.ratios[name] for name in HEADLINE)
            print("\n## The headline\n")
            print(
                f"The geometric mean of `score.sh` on kjv, imda, vctk and teamlab is {mean:.0f}x."
            )
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
