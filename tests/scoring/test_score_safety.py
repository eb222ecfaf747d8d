"""What scoring says, what it refuses, and what it leaves when it fails."""

import gzip
import os
import pty
import subprocess
import sys

import pytest
from support import DECODE, DEMO, ROOT
from support.lattices import entry
from support.recipe import PLACES, add_filter, lay_out, make_up, replace, results

SCORE = f"kaldi-py score {PLACES}"
SECOND = (DECODE / "lat.2.gz").read_bytes()


def with_entry(key, case):
    return SECOND + gzip.compress(entry(key, case).encode())


FAULTS = {
    "cut": ("decode/lat.2.gz", SECOND[:100_000], "decode/lat.2.gz: the gzip file is cut short"),
    "no_trailer": ("decode/lat.2.gz", SECOND[:-4], "decode/lat.2.gz: the gzip file is cut short"),
    "cut_inside": (
        "decode/lat.2.gz",
        gzip.compress(gzip.decompress(SECOND)[:-9], 1),
        "decode/lat.2.gz: utterance dev19-0419: the lattice is cut short",
    ),
    "zero_bytes": ("decode/lat.2.gz", b"", "decode/lat.2.gz: the file has zero bytes"),
    "missing": ("decode/num_jobs", "3\n", "decode/lat.3.gz: no such file"),
    "surplus": ("decode/lat.10.gz", SECOND, "decode/lat.10.gz: a surplus file"),
    "twice": ("decode/lat.2.gz", with_entry("dev00-0000", "A"), "also in decode/lat.1.gz"),
    "cycle": ("decode/lat.2.gz", with_entry("x", "cycle"), "utterance x: the lattice has a cycle"),
    "nan": ("decode/lat.2.gz", with_entry("x", "nan"), "utterance x: the lattice has a cost"),
    "unknown_word": (
        "decode/lat.2.gz",
        with_entry("x", "0 1 999999 | 1"),
        "lat.2.gz: utterance x: word id 999999 is not in graph/words.txt",
    ),
    "other_ids": ("data/text", "v1 A\n", "data/text has 'v1', the decode in decode has 'dev00"),
    "reference_twice": ("data/text", "\nv A\nv B\n", "data/text: line 3: utterance v"),
    "no_words": ("data/text", "dev00-0000\n", "no words"),
    "utf16": ("data/text", "v A\n".encode("utf-16"), "data/text: the text is UTF-16"),
    "speakers": ("data/utt2spk", "a b c\n", "data/utt2spk: line 1"),
    "symbols": ("graph/words.txt", "<eps> 0\nA\n", "graph/words.txt: line 2"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_stops_scoring_and_changes_nothing(fault, ours, tmp_path):
    lay_out(tmp_path)
    ours.out(SCORE + " --max-lmwt 8")
    before = results(tmp_path)
    name, content, cause = FAULTS[fault]
    replace(tmp_path / name, content)
    message = ours.error(SCORE)
    assert cause in message and message.count("\n") == 1
    assert results(tmp_path) == before


@pytest.mark.parametrize(
    "script, status",
    [
        ("exit 3", 1),
        ("kill $PPID; cat", 143),
        ("p=$PPID; for n in $(seq 9999); do kill $p || break; done >&- 2>&- & cat", 143),
    ],
)
def test_a_failed_or_killed_run_leaves_nothing(script, status, ours, tmp_path):
    lay_out(tmp_path)
    add_filter(tmp_path, "wer_hyp_filter", f"#!/bin/sh\n{script}\n")
    assert ours.run(f"{SCORE} || exit $?").returncode == status
    assert sorted(os.listdir(tmp_path / "decode")) == ["lat.1.gz", "lat.2.gz", "num_jobs"]


@pytest.mark.parametrize(
    "options",
    [
        "--min-lmwt 0",
        "--min-lmwt 20",
        "--max-lmwt 99999999",
        "--word-ins-penalty ../x",
        "--stats 1",
    ],
)
def test_bad_options(options, ours, tmp_path):
    lay_out(tmp_path)
    assert ours.error(f"{SCORE} {options}").count("\n") == 1


def test_files_as_people_save_them(ours, tmp_path):
    lay_out(tmp_path)
    ours.out(SCORE)
    clean = results(tmp_path)
    for name in ("data/text", "data/utt2spk", "graph/words.txt", "decode/num_jobs"):
        text = (tmp_path / name).read_text().strip().replace("\n", "\r\n\r\n")
        if name == "data/text":
            text = text.replace(" THE ", "\u3000THE\u00a0")
        replace(tmp_path / name, "\ufeff" + text)
    ours.out(SCORE)
    assert results(tmp_path) == clean


def test_text_lattices_and_any_number_of_threads(ours, tmp_path):
    lay_out(tmp_path)
    ours.out("lattice-copy ark:decode/lat.2.gz ark,t:t.gz; mv t.gz decode/lat.2.gz")
    ours.out(f"KALDI_PY_THREADS=1 {SCORE}")
    alone = results(tmp_path)
    ours.out(SCORE)
    assert results(tmp_path) == alone
    assert b"Scored 60 sentences" in alone["wer_7_0.0"]


def test_summary_of_a_partial_result(ours, tmp_path):
    archive = entry("u1", "F") + entry("u2", "empty") + entry("extra", "F")
    make_up(tmp_path, b"u1 b\nu2 a b\nu3 a\n", [archive], [b"a", b"b"])
    (tmp_path / "data/utt2spk").unlink()
    result = ours.run(SCORE)
    assert result.stderr == b""
    assert result.stdout.decode().splitlines() == [
        "%WER 0.00 [ 0 / 1, 0 ins, 0 del, 0 sub ] [PARTIAL] decode/wer_7_0.0",
        "  wer_10_0.0 ties with it, and comes first in a list of the files.",
        "  The best cell is on the edge of the grid (LM weight 7 of 7..17, penalty 0 of 0..1);"
        " --search looks beyond it.",
        "  The result is partial: no usable lattice for 2 of 3 utterances (u2, u3)."
        " With those as deletions the rate is 75.00 [ 3 / 4 ].",
        "  Not scored, for lack of a reference: 1 (extra).",
        "  Utterances with no speaker in utt2spk: 1 (u1).",
    ]


def test_a_terminal_gets_a_progress_bar():
    script = "import time; from kaldi_py.progress import Progress\n"
    script += "with Progress('Scoring', 9) as step: time.sleep(0.1); step(3)"
    screen, terminal = pty.openpty()
    subprocess.run(["stty", "cols", "80", "rows", "24"], stdin=terminal, check=True)
    subprocess.run([sys.executable, "-c", script], stderr=terminal, check=True)
    os.close(terminal)
    assert b"3/9" in os.read(screen, 4096)
    os.close(screen)


def test_linked_into_a_recipe_whose_kaldi_is_absent(ours, tmp_path):
    recipe = lay_out(tmp_path / 'it\'s a "recipe" $(x)')
    (recipe / "local/score.sh").symlink_to(ROOT / "scripts/score.sh")
    (recipe / "path.sh").write_text("export WORD=THE\n[ ! -f kaldi ] && exit 1\n. kaldi\n")
    add_filter(recipe, "wer_hyp_filter", '#!/bin/sh\nsed "s/ $WORD / X /g"\n')
    ours.out('cd it*; local/score.sh --cmd "run.pl --mem 2G" "$PWD/data" graph "$PWD/decode"')
    assert b" X " in results(recipe)["scoring_kaldi/penalty_0.0/7.txt"]


def test_params_from_leaves_one_result(ours, tmp_path):
    lay_out(tmp_path, DEMO / "data/test", decode=DEMO / "exp/tri1/decode_test")
    lay_out(tmp_path / "dev")
    assert "has not been scored" in ours.error(f"{SCORE} --params-from dev/decode")
    ours.out(f"{SCORE}; cd dev; {SCORE} --min-lmwt 8 --max-lmwt 8 --word-ins-penalty 0.5")
    tuned_on_test = results(tmp_path)
    assert "chosen on dev/decode" in ours.text(f"{SCORE} --params-from dev/decode")
    found = results(tmp_path)
    assert [name for name in found if name.startswith("wer_")] == ["wer_8_0.5", "wer_held_out"]
    assert found["wer_8_0.5"] == tuned_on_test["wer_8_0.5"]
    assert found["scoring_kaldi/best_wer"].endswith(b"decode/wer_8_0.5\n")
    assert found["scoring_kaldi/wer_params_from"].endswith(b"/dev/decode\n")
    assert found["scoring_kaldi/superseded/wer_17_0.0"] == tuned_on_test["wer_17_0.0"]
    ours.out(SCORE)
    assert "scoring_kaldi/wer_params_from" not in results(tmp_path)


def test_search_goes_past_the_edge(ours, tmp_path):
    lay_out(tmp_path)
    lay_out(tmp_path / "wide")
    ours.out(f"cd wide; {SCORE} --min-lmwt 1 --max-lmwt 40 --word-ins-penalty -1,-0.5,0,0.5,1,2")
    said = ours.text(f"kaldi-py score --search --min-lmwt 4 --max-lmwt 6 {PLACES}")
    assert "edge" not in said
    assert float(said.split()[1]) <= float(ours.out("cat wide/decode/*/best_wer").split()[1])
