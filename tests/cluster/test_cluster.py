"""Array jobs through `--cmd`. KALDI_PY_TEST_CMD names a real launcher to try as well."""

import gzip
import os
import re
import shutil

import pytest
from support import DEMO, KALDI_SOURCE
from support.lattices import entry
from support.locales import GERMAN, german_locale
from support.recipe import make_up

# Takes the arguments of Kaldi's launchers and, like them, pastes them into shell code.
LAUNCHER = r"""#!/bin/bash
while [[ $1 == --* ]]; do shift 2; done
count=${1#JOB=1:} log=$2; shift 2
echo $count >> submitted
for job in $(seq $count); do
  line="$*"
  [ $job != "${LOSE:-}" ] || line=true
  bash -c "${line//JOB/$job} > ${log//JOB/$job} 2>&1"
done
"""
DEV = "data/dev exp/tri1/graph exp/tri1/decode_dev"
RESCORE = "rescore exp/tri1/decode_dev data/lm/bigram.G.fst data/lm/trigram.arpa.gz exp/out"
COMBINE = "combine data/test exp/tri{1,2}/decode_test exp/out --graph exp/tri1/graph"
COMMANDS = {
    "score": f"score {DEV} --unit both",
    "mbr": f"score {DEV} --decode-mbr true --max-lmwt 8",
    "search": f"score {DEV} --search --max-lmwt 12",
    "rescore": f"{RESCORE} --data data/dev",
    "tune": f"{RESCORE} --data data/dev --tune --min-lmwt 15 --max-lmwt 15",
    "combine": f"{COMBINE} --min-lmwt 13 --max-lmwt 14",
    "transcribe": "transcribe exp/tri1/graph exp/tri1/decode_dev --lmwt 15 --format json",
    "keywords": "search exp/tri1/decode_dev data/dev/keywords.txt --data data/dev --json",
    "boost": "boost exp/tri1/decode_dev data/dev/keywords.txt exp/out --data data/dev",
}
# A combination's lattices are written once its cell has been chosen.
LAST_PASS = {"combine": [2]}
JOB_PER_FILE = ["score", "rescore", "combine", "transcribe"]


def add_launcher(directory):
    (directory / "queue").write_text(LAUNCHER)
    (directory / "queue").chmod(0o755)
    (directory / "path.sh").touch()


def recipe(directory):
    for name in ("data", "exp"):
        shutil.copytree(DEMO / name, directory / name)
    add_launcher(directory)
    return directory


def files(directory):
    found = (path for path in (directory / "exp").rglob("*") if path.is_file())
    return {
        path.relative_to(directory): path.read_bytes().replace(bytes(directory), b"")
        for path in found
    }


def submitted(directory):
    return list(map(int, (directory / "submitted").read_text().split()))


def assert_same_as_in_process(ours, command, launcher, folder="jobs"):
    here, there = recipe(ours.directory / "here"), recipe(ours.directory / folder)
    expected = ours.out(f"cd here; kaldi-py {command} --cmd 'run.pl --mem 2G'")
    ours.environment |= {"THERE": str(there), "CMD": launcher}
    assert ours.out(f'cd "$THERE"; kaldi-py {command} --cmd "$CMD"') == expected
    assert files(there) == files(here)
    return there


@pytest.mark.parametrize("name", COMMANDS)
def test_jobs_leave_the_same_bytes(name, ours):
    there = assert_same_as_in_process(ours, COMMANDS[name], "./queue --mem 2G")
    assert submitted(there) == [2, *LAST_PASS.get(name, [])] or name == "search"


@pytest.mark.parametrize("name", JOB_PER_FILE)
def test_a_real_launcher(name, ours, tmp_path):
    launcher = os.environ.get("KALDI_PY_TEST_CMD")
    if not launcher and not KALDI_SOURCE:
        pytest.skip("needs a launcher or Kaldi's source tree")
    if not launcher:  # Under its own name, run.pl would not be called.
        launcher = shutil.copy(KALDI_SOURCE / "egs/wsj/s5/utils/run.pl", tmp_path / "other.pl")
    assert_same_as_in_process(ours, COMMANDS[name], str(launcher))


def test_no_path_reaches_the_launchers_shell(ours, tmp_path):
    odd = "JOB's $(touch ran) 中"
    recipe(tmp_path)
    (tmp_path / "exp/tri1/decode_dev").rename(tmp_path / "exp/tri1" / odd)
    ours.environment["ODD"] = f"exp/tri1/{odd}"
    said = ours.text('kaldi-py score --cmd ./queue data/dev exp/tri1/graph "$ODD"')
    assert "[ 221 / 1071" in said and submitted(tmp_path) == [2]
    assert not [*tmp_path.rglob("ran"), *tmp_path.rglob("*kaldi-py-*")]


@pytest.mark.parametrize(
    "caller, node",
    [("", "PYTHONIOENCODING=latin-1"), ("", "{latin}"), ("{latin}", "LC_ALL=C"), ("{latin}", "")],
)
def test_a_chinese_path_in_any_locale(caller, node, ours, tmp_path):
    latin = f"LOCPATH={german_locale()} LC_ALL={GERMAN}" if "latin}" in caller + node else ""
    folder = recipe(tmp_path / "语音")
    (folder / "exp/tri1/decode_dev").rename(folder / "exp/tri1/解码")
    launcher = f"env {node.format(latin=latin)} ./queue"
    command = f"kaldi-py score --cmd '{launcher}' data/dev exp/tri1/graph exp/tri1/解码"
    assert b"[ 221 / 1071" in ours.out(f"cd 语音; {caller.format(latin=latin)} {command}")
    assert submitted(folder) == [2]


@pytest.mark.parametrize("name", JOB_PER_FILE)
def test_a_lost_job_is_named_and_alone_redone(name, ours, tmp_path):
    here, there = recipe(tmp_path / "here"), recipe(tmp_path / "jobs")
    before, command = files(there), f"kaldi-py {COMMANDS[name]} --cmd ./queue"
    message = ours.error(f"cd jobs; LOSE=2 {command}")
    assert "1 of 2 jobs did not finish" in message and "lat.2.gz was lost" in message
    assert (there / re.search(r"its log is (\S+)", message)[1]).is_file()
    assert {p: c for p, c in files(there).items() if "kaldi-py-jobs" not in str(p)} == before
    assert ours.out(f"cd jobs; {command}") == ours.out(f"cd here; kaldi-py {COMMANDS[name]}")
    assert submitted(there) == [2, 1, *LAST_PASS.get(name, [])]
    assert files(there) == files(here)


@pytest.mark.parametrize(
    "change, options",
    [
        ("touch exp/tri1/decode_dev/lat.1.gz", ""),
        ("touch exp/tri1/graph/words.txt", ""),
        ("truncate -s -1 exp/tri1/decode_dev/kaldi-py-jobs.score/*/value", ""),
        ("true", "--max-lmwt 9"),
    ],
    ids=["lattices", "words", "damaged", "options"],
)
def test_a_stale_part_is_not_reused(change, options, ours, tmp_path):
    recipe(tmp_path)
    ours.error(f"LOSE=2 kaldi-py score {DEV} --cmd ./queue")
    ours.out(f"{change}; kaldi-py score {DEV} --cmd ./queue {options}")
    assert submitted(tmp_path) == [2, 2]


@pytest.mark.parametrize(
    "second, cause",
    [
        (gzip.compress(entry("v", "A").encode())[:-9], "lat.2.gz failed: "),
        (gzip.compress(entry("u", "A").encode()), "utterance u: it occurs twice"),
    ],
    ids=["cut", "repeated"],
)
def test_bad_lattices_stop_the_run(second, cause, ours, tmp_path):
    add_launcher(make_up(tmp_path, b"u a\nv a\n", [entry("u", "A")], [b"a", b"b", b"c", b"d"]))
    (tmp_path / "decode/lat.2.gz").write_bytes(second)
    assert cause in ours.error("kaldi-py score --cmd ./queue data graph decode")
    assert not list(tmp_path.glob("decode/wer_*"))


@pytest.mark.parametrize(
    "launcher, cause",
    [("no-such.pl --mem 2G", "cannot find the program no-such.pl"), ("false", "never began")],
)
def test_a_launcher_that_starts_nothing(launcher, cause, ours, tmp_path):
    recipe(tmp_path)
    assert cause in ours.error(f"kaldi-py score {DEV} --cmd '{launcher}'")


def test_systems_that_split_their_utterances_differently(ours, tmp_path):
    lattices = {key: entry(key, f"0 1 {n} 1,0,1 | 1 0,0,") for n, key in enumerate("uvw", 1)}
    archives = [lattices["v"], lattices["u"]]
    add_launcher(make_up(tmp_path, b"u a\nv b\nw c\n", archives, [b"a", b"b", b"c"]))
    (tmp_path / "other").mkdir()
    (tmp_path / "other/lat.1.gz").write_bytes(gzip.compress("".join(lattices.values()).encode()))
    said = ours.text("kaldi-py combine --cmd ./queue --graph graph data decode other out")
    assert "[ 0 / 3," in said and submitted(tmp_path) == [2, 2]
