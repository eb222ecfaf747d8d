"""A quick share of scripts/fuzz.py, and proof that it would notice a fault."""

import sys

import pytest
from support import ROOT

from kaldi_py.cli import catalog

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the fuzzer reads /proc")


def fuzz_with(ours, change, count=1):
    """The fuzzer's report after a change to its modules."""
    script = (
        f"import os, sys; sys.path.insert(0, '{ROOT}/scripts'); import fuzz\n"
        f"from fuzzing import trial\n{change}\nsys.exit(fuzz.main())"
    )
    return ours.run(f"TMPDIR=$PWD python - --count {count}", script.encode())


def totals(report):
    return tuple(map(int, report.splitlines()[-1].split()[1:]))


def test_damaged_inputs_reach_every_tool_and_cause_no_fault(ours, tmp_path):
    """A tool counts only once it has run to its end, so a line that never works covers nothing."""
    noting_successes = f"""
def run(command):
    status = trial.run(command)
    if status == 0 and command not in fuzz.PREPARE.splitlines():
        with open("{tmp_path}/finished", "a") as finished:
            print(command.split()[0], file=finished)
    return status
fuzz.run = run"""
    result = fuzz_with(ours, noting_successes, 2000)
    assert result.returncode == 0, result.stdout.decode()
    accepted, refused, _ = totals(result.stdout)
    assert accepted > 600 and refused > 600
    assert not set(catalog.names("tools")) - set((tmp_path / "finished").read_text().split())


@pytest.mark.parametrize(
    "fault, sign",
    [
        ("[][0]", b"IndexError"),
        ("os.abort()", b"Aborted"),
        ("sum(range(10**15))", b"timer expired"),
        ("bytearray(3 << 30)", b"MemoryError"),
    ],
)
def test_a_fault_is_reported_and_the_run_goes_on(fault, sign, ours):
    result = fuzz_with(ours, f"fuzz.CPU_SECONDS = 0.2; fuzz._is_accepted = lambda _: {fault}", 2)
    assert result.returncode == 1 and sign in result.stdout
    assert totals(result.stdout) == (0, 0, 2)


def test_no_command_in_an_scp_is_run(ours, tmp_path):
    change = (
        "trial._CHOICES = [c for c in trial._CHOICES if c[0] == 'compact.scp']\n"
        "trial._SHARES = None\n"
        f"trial.damage = lambda *_: b'u-1 echo > {tmp_path}/ran |'"
    )
    assert totals(fuzz_with(ours, change).stdout) == (0, 1, 0)
    assert not (tmp_path / "ran").exists()
