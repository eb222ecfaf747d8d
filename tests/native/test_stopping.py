"""Signals end a kernel, on whichever thread it runs."""

import os
import random
import signal
import subprocess
import sys
import threading
import time

import pytest
from support.lattices import entry
from support.long_recordings import make_long_recording
from support.recipe import make_up

import kaldi_py
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.native.parallel import Cancelled, ordered_map

# The work takes minutes, so a generous limit still tells a deaf kernel from a slow machine.
PATIENCE = 30
ENDLESS_GRID = "--min-lmwt 1 --max-lmwt 600"


def long_sausage(words=20_000):
    rng = random.Random(0)
    arcs = (
        f"{state} {state + 1} {word} {rng.random():.2f},0,1"
        for state in range(words)
        for word in rng.sample(range(1, 50), 3)
    )
    return " | ".join([*arcs, f"{words} 0,0,"])


def cpu_seconds(pid):
    with open(f"/proc/{pid}/stat") as file:
        return sum(map(int, file.read().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def stop_when_busy(command, directory, number, threads):
    """Return the status and stderr."""
    environment = os.environ | {"KALDI_PY_THREADS": str(threads)}
    process = subprocess.Popen(
        command,
        cwd=directory,
        env=environment,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process:
        try:
            while process.poll() is None and cpu_seconds(process.pid) < 0.8:
                time.sleep(0.02)
            process.send_signal(number)
            return process.wait(PATIENCE), process.stderr.read()
        finally:
            process.kill()


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    archives = [entry(key, long_sausage()) for key in "uv"]
    words = [b"w%d" % number for number in range(50)]
    return make_up(tmp_path_factory.mktemp("long"), b"u w1\nv w1\n", archives, words)


needs_proc = pytest.mark.skipif(not os.path.exists("/proc/self/stat"), reason="needs Linux")


@needs_proc
@pytest.mark.parametrize("number, threads", [(signal.SIGINT, 1), (signal.SIGTERM, 2)])
@pytest.mark.parametrize(
    "command",
    [
        f"score data graph decode --decode-mbr true {ENDLESS_GRID}",
        f"combine data decode decode out --graph graph {ENDLESS_GRID}",
    ],
)
def test_a_command_dies_by_the_signal_and_leaves_nothing(
    command, number, threads, recipe, tools_dir
):
    before = sorted(recipe.rglob("*"))
    command = [tools_dir / "kaldi-py", *command.split()]
    assert stop_when_busy(command, recipe, number, threads) == (-number, b"")
    assert sorted(recipe.rglob("*")) == before


@needs_proc
def test_python_gets_a_keyboard_interrupt_and_no_thread_works_on(recipe):
    program = (
        "import kaldi_py, sys, _thread, time\n"
        "try:\n"
        "    kaldi_py.score('data', 'graph', 'decode', decode_mbr=True, min_lmwt=1, max_lmwt=600)\n"
        "except KeyboardInterrupt:\n"
        "    while _thread._count():\n"
        "        time.sleep(0.01)\n"
        "    sys.exit(7)\n"
    )
    assert stop_when_busy([sys.executable, "-c", program], recipe, signal.SIGINT, 2) == (7, b"")


def test_a_failure_cancels_the_kernels_of_its_own_map_alone():
    lattice = kaldi_py.Lattice.from_text(long_sausage(2000).replace(" | ", "\n"))._core
    started, cancelled = threading.Event(), threading.Event()

    def work(fails):
        if fails:
            started.wait()
            raise ValueError
        started.set()
        try:
            while True:
                confusion_network(lattice)
        except Cancelled:
            cancelled.set()

    with pytest.raises(ValueError):
        list(ordered_map(work, [True, False], 2))
    assert cancelled.wait(PATIENCE)
    assert all(ordered_map(lambda _: confusion_network(lattice).has_path, range(20), 2))


@needs_proc
def test_merge_short_of_memory_says_so_and_leaves_no_draft(ours, tmp_path):
    """Each limit is met at another allocation, and some of those cannot raise."""
    make_long_recording(tmp_path, 20)
    failures = 0
    for megabytes in range(70, 200, 10):
        merge = "KALDI_PY_THREADS=1 kaldi-py merge exp/tri?/decode_test -o out"
        result = ours.run(f"ulimit -v {megabytes}000; {merge}; rm out")
        if result.returncode:
            failures += 1
            assert (result.returncode, result.stderr) == (
                1,
                b"kaldi-py merge: error: out of memory\n",
            )
        assert sorted(os.listdir(tmp_path)) == ["data", "exp"]
    assert failures
