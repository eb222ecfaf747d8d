"""Each writing command is killed at every rename and deletion, and run twice at once."""

import gzip
import re
import shutil
from itertools import count

import pytest
from support.manual import copy_of_demo
from support.recipe import DEV, GRAPH_DIR, TEST

CELLS = "--word-ins-penalty 0 --min-lmwt {} --max-lmwt {}"
FIRST, SECOND, ONE = CELLS.format(8, 8), CELLS.format(14, 15), CELLS.format(9, 9)
SCORE = f"score data/dev {GRAPH_DIR} out"
NIST = f"score --nist data/dev_nist {GRAPH_DIR} out --model exp/tri1/final.mdl --stats false"
RESCORE = f"rescore {DEV} data/lm/bigram.G.fst data/lm/trigram.G.carpa out --data data/dev {ONE}"
BOOST = f"boost {DEV} data/dev/keywords.txt out --data data/dev {ONE}"
COMBINE = f"combine data/test {TEST} exp/tri2/decode_test out --graph {GRAPH_DIR} {ONE}"
SELECT = f"select {DEV} data/dev out --lmwt 10 --min-confidence 0.8"
RATE = "kaldi-py report out | grep -m1 -o '[0-9]* */ *[0-9]*'"
WORDS = f"kaldi-py transcribe {GRAPH_DIR} out --lmwt 10 | cksum"
BYTES = "cat out | cksum"

# An earlier run, the run that replaces its output, and ways to read that output.
RUNS = {
    "score": (f"{SCORE} {FIRST}", f"{SCORE} {SECOND}", [RATE]),
    "score_held_out": (f"{SCORE} {FIRST}", f"{SCORE} --params-from {TEST}", [RATE]),
    "score_nist": (f"{NIST} {FIRST}", f"{NIST} {ONE}", [RATE]),
    "rescore": (f"{RESCORE} --weight 0.2", RESCORE, [RATE, WORDS]),
    "boost": (f"{BOOST} --bonus 1", f"{BOOST} --bonus 30", [RATE, WORDS]),
    "combine": (f"{COMBINE} --weights 0.1,0.9", f"{COMBINE} --weights 0.9,0.1", [RATE, WORDS]),
    **{
        command.split()[0]: (f"{command} --lmwt 7", f"{command} --lmwt 17", [BYTES])
        for command in (
            f"calibrate data/dev {DEV} out",
            f"transcribe {DEV} -o out",
            f"search {DEV} data/dev/keywords.txt -o out",
            f"nbest {DEV} -o out",
        )
    },
}


def files(path):
    """What a rerun must reproduce. It may drop the earlier cell, or set it aside."""
    if path.is_file():
        return path.read_bytes()
    found = {str(p.relative_to(path)): p for p in path.rglob("*") if p.is_file()}
    return {
        name: gzip.decompress(file.read_bytes()) if name.endswith(".gz") else file.read_bytes()
        for name, file in found.items()
        if not re.search(r"superseded|kaldi_py.json|wer_8_|/8.txt", name)
    }


class Runs:
    def __init__(self, name, shell):
        self.earlier, self.later, self._readers = RUNS[name]
        self.shell, self.out = shell, shell.directory / "out"
        copy_of_demo(shell.directory)
        if name.startswith("score"):
            shutil.copytree(shell.directory / DEV, self.out)
            shell.out(f"kaldi-py score data/test {GRAPH_DIR} {TEST} {SECOND}")
        shell.out(f"kaldi-py {self.earlier}; cp -a out earlier")
        self.before = self.read()
        shell.out(f"kaldi-py {self.later}")
        self.after, self.files = self.read(), files(self.out)
        assert all(self.before + self.after) and self.before != self.after

    def restore(self):
        self.shell.out("rm -r out; cp -a earlier out")

    def read(self):
        """None stands for a reader's refusal."""
        results = map(self.shell.run, self._readers)
        return [None if result.returncode == 1 else result.stdout for result in results]


@pytest.mark.parametrize("name", RUNS)
def test_a_kill_leaves_no_mixture_and_a_rerun_succeeds(name, ours):
    runs = Runs(name, ours)
    for fatal in count(1):
        runs.restore()
        if not ours.run(
            f"python $ROOT/tests/support/interrupted.py {fatal} {runs.later}"
        ).returncode:
            break
        for seen, before, after in zip(runs.read(), runs.before, runs.after, strict=True):
            assert seen in (before, after) or (seen is None and runs.out.is_dir()), fatal
        ours.out(f"kaldi-py {runs.later}")
        assert files(runs.out) == runs.files, fatal
    assert fatal > 1


def test_a_rerun_finishes_a_killed_selection(ours, tmp_path):
    copy_of_demo(tmp_path)
    ours.out(f"kaldi-py {SELECT} & kaldi-py {SELECT} || true; wait; mv out whole")
    for fatal in count(1):
        killed = ours.run(f"python $ROOT/tests/support/interrupted.py {fatal} {SELECT}").returncode
        if killed and ours.run("diff -r -x '.kaldi-py-*' out whole").returncode:
            ours.out(f"kaldi-py {SELECT}")
        ours.out("diff -r -x '.kaldi-py-*' out whole; rm -r out")
        if not killed:
            break
    assert fatal > 1


@pytest.mark.parametrize("name", RUNS)
def test_two_runs_at_once_leave_one_result(name, ours):
    runs = Runs(name, ours)
    for _ in range(3):
        runs.restore()
        ours.out(f"kaldi-py {runs.earlier} & kaldi-py {runs.later}; wait $!")
        assert runs.read() in (runs.before, runs.after)


@pytest.mark.parametrize("command", [RESCORE, BOOST, COMBINE], ids=lambda text: text.split()[0])
@pytest.mark.parametrize("other, kind", [("data/dev", "data"), ("exp/tri1", "system's")])
def test_no_decode_is_written_into_another_kind_of_directory(command, other, kind, ours, tmp_path):
    copy_of_demo(tmp_path)
    ours.out(f"cp -r {other} out")
    assert f"out is a {kind} directory" in ours.error(f"kaldi-py {command}")
    ours.out(f"diff -r {other} out")
