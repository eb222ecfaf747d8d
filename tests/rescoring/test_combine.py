"""`kaldi-py combine` and `kaldi_py.combine`."""

import json
import math
import os
import re
import shutil

import pytest
from support import DEMO, needs_corpus
from support.lattices import entry
from support.recipe import GRAPH_DIR, TEST, add_filter, make_up

import kaldi_py

OTHER = "exp/tri2/decode_test"
ONE_CELL = "--min-lmwt 14 --max-lmwt 14 --word-ins-penalty 0.0"
COMBINE = f"kaldi-py combine --graph {GRAPH_DIR} data/test {TEST} {OTHER}"
TINY = "kaldi-py combine data decode other/decode"
LISTING = "find . -type f | sort | xargs md5sum"


def errors(text):
    return int(re.search(r"%WER \S+ \[ (\d+) /", text)[1])


def words_by_key(text):
    return {key: words for key, *words in map(str.split, text.splitlines())}


def timed_words(ctm):
    return {(f[0], f[4], round(float(f[2]), 2)) for f in map(str.split, ctm.splitlines())}


@pytest.fixture
def demo(tmp_path):
    for name in ("data", "exp"):
        shutil.copytree(DEMO / name, tmp_path / name)
    return tmp_path


@pytest.fixture
def tiny(tmp_path):
    """u says b. The first system prefers a. The other, where b is 1 and a is 2, lacks v."""
    archives = [
        entry("u", "0 1 1 1,0,1 | 0 1 2 1,5,2 | 1 0,0,"),
        entry("v", "0 1 3 1,0,1 | 1 0,0,"),
    ]
    make_up(tmp_path, b"u b\nv c\n", archives, [b"a", b"b", b"c"])
    archive = entry("u", "0 1 1 0,0,1 | 0 1 3 9,0,1 | 1 0,0,")
    make_up(tmp_path / "other", b"u b\n", [archive], [b"b", b"a", b"new"])
    return tmp_path


def test_each_cell_has_kaldis_hypotheses(ours, kaldi, demo):
    ours.out(f"{COMBINE} out --weights 3,2 --min-lmwt 12 --max-lmwt 13")
    inputs = " ".join(f'"ark:gunzip -c {system}/lat.*.gz|"' for system in (TEST, OTHER))
    expected = kaldi(
        f"lattice-combine --inv-acoustic-scale=12 --lat-weights=3:2 {inputs} ark:- |"
        " lattice-mbr-decode ark:- ark,t:- |"
        " awk 'NR == FNR {w[$2] = $1; next} {for (i = 2; i <= NF; i++) $i = w[$i]} 1'"
        " $GRAPH/words.txt -"
    )
    assert (demo / "out/scoring_kaldi/penalty_0.0/12.txt").read_bytes().split() == expected.split()


@needs_corpus
def test_a_ctm_of_the_whole_kjv_test_set_has_the_errors_that_were_scored(ours):
    shown = ours.text(
        "k=$CORPUS/kjv; kaldi-py combine $k/data/test $k/exp/tri[12]/decode_test out"
        f" --graph $k/lang {ONE_CELL}"
    )
    again = (
        "text=$CORPUS/kjv/data/test/text; sed 's/ / 1 speaker 0 999 /' $text > ref.stm;"
        " kaldi-py transcribe out -o out.ctm; kaldi-py wer ref.stm out.ctm"
    )
    assert errors(shown) == errors(ours.text(again)) == 1007


@pytest.mark.parametrize("options", ["--word-ins-penalty 0.5", f"{ONE_CELL} --beam 3"])
def test_the_lattices_give_the_words_that_were_scored(options, ours, demo):
    said = json.loads(ours.out(f"{COMBINE} out --weights 3,2 --json {options}"))
    weight, penalty, count = said["lm_weight"], said["penalty"], said["scores"]["wer"]["errors"]
    scored = (demo / f"out/scoring_kaldi/penalty_{penalty}/{weight}.txt").read_text()
    assert words_by_key(ours.text("kaldi-py transcribe out")) == words_by_key(scored)
    report = ours.text("kaldi-py report out")
    assert ours.out("kaldi-py to-slf out -").count(b"UTTERANCE=") == said["utterances"]
    assert errors(report) == count and "Lattice oracle" in report
    cell = f"--min-lmwt {weight} --max-lmwt {weight} --word-ins-penalty {penalty}"
    assert errors(ours.text(f"kaldi-py score data/test {GRAPH_DIR} out {cell}")) == count


@pytest.mark.parametrize("weights, system", [("1,0", TEST), ("0,1", OTHER)])
def test_each_system_is_timed_by_its_own_model_and_frames(weights, system, ours, demo):
    (demo / "exp/tri2/frame_subsampling_factor").write_text("3\n")
    ours.out(f"{COMBINE} out {ONE_CELL} --weights {weights} --beam 6")
    ours.out(f"kaldi-py score data/test {GRAPH_DIR} {system} {ONE_CELL} --decode-mbr true")
    alone, combined = (
        timed_words(ours.text(f"kaldi-py transcribe {GRAPH_DIR} {decode} --format ctm"))
        for decode in (system, "out")
    )
    assert len(alone & combined) > 0.97 * len(alone) > 800


def test_search_weighs_each_systems_hits_by_its_share(ours, demo):
    (demo / "keywords").write_text("".join(f"{word}\n" for word in ("ISRAEL", "FATHERS", "LORD")))

    def expected_count(decode):
        options = "--format kaldi --lmwt 14 --wip 0"
        hits = ours.text(f"kaldi-py search {GRAPH_DIR} {decode} keywords {options}")
        return sum(math.exp(-float(line.split()[-1])) for line in hits.splitlines())

    ours.out(f"{COMBINE} out {ONE_CELL} --weights 3,1")
    mixed = 0.75 * expected_count(TEST) + 0.25 * expected_count(OTHER)
    assert mixed > 5 and expected_count("out") == pytest.approx(mixed, abs=0.02)


def test_python_agrees_with_the_command(ours, demo, monkeypatch):
    said = json.loads(ours.out(f"{COMBINE} out --json --max-lmwt 8"))
    lattices = (demo / "out/lat.1.gz").read_bytes()
    monkeypatch.chdir(demo)
    result = kaldi_py.combine("data/test", [TEST, OTHER], "out", graph=GRAPH_DIR, max_lmwt=8)
    assert result.as_dict() == said and result.counts.errors == said["scores"]["wer"]["errors"]
    assert (demo / "out/lat.1.gz").read_bytes() == lattices
    with pytest.raises(kaldi_py.KaldiPyError, match="params_from="):
        kaldi_py.combine(None, [TEST, OTHER], "new", graph=GRAPH_DIR)


def test_words_are_matched_by_spelling(ours, tiny):
    shown = ours.text(f"{TINY} out")
    assert errors(shown) == 0 and "other/decode has no usable lattice for 1 (v)" in shown
    assert ours.text("kaldi-py transcribe out").split() == ["u", "b", "v", "c"]
    assert re.search(r" new$", ours.text("kaldi-py nbest out"), re.MULTILINE)
    assert errors(ours.text(f"{TINY} out --weights 1,0")) == 1


def test_two_ids_with_one_spelling_vote_together(ours, tmp_path):
    archive = entry("u", "0 1 1 0.9,0,1 | 0 1 2 1,0,1 | 0 1 3 1,0,1 | 1 0,0,")
    make_up(tmp_path, b"u b\n", [archive], [b"a", b"b", b"b"])
    make_up(tmp_path / "other", b"u b\n", [archive], [b"a", b"b", b"b"])
    assert errors(ours.text(f"{TINY} out")) == 0


def test_all_that_was_tuned_travels(ours, tiny):
    options = "--weights 9,1 --beam 4 --min-lmwt 3 --max-lmwt 3 --word-ins-penalty 0.5"
    dev = json.loads(ours.out(f"{TINY} dev --json {options}"))
    test = json.loads(ours.out(f"{TINY} test --json --params-from dev"))
    assert test | {"output": "dev", "params_from": None} == dev
    assert dev["scores"]["wer"]["errors"] == 1
    # A weight follows its system, and no references are needed.
    shown = ours.text("kaldi-py combine other/decode decode bare --params-from dev")
    assert "not scored" in shown and "0.1 for other/decode, 0.9 for decode" in shown
    assert ours.text("kaldi-py transcribe bare").split() == ["u", "a", "v", "c"]
    assert "combines 2 systems, not 3" in ours.error(f"{TINY} decode three --params-from dev")


def test_a_combination_of_the_first_release_opens(ours, tiny):
    """It had the files of scoring, no lattices, and this record."""
    ours.out(f"{TINY} old --weights 9,1 {ONE_CELL}")
    ours.out("cd old; rm lat.*.gz num_jobs words.txt kaldi_py.json")
    record = {"decodes": ["decode", "other/decode"], "weights": [0.9, 0.1]}
    (tiny / "old/second_pass.json").write_text(json.dumps(record))
    assert errors(ours.text("kaldi-py report old")) == 1
    assert errors(ours.text(f"{TINY} test --params-from old")) == 1
    assert "is the combination of" in ours.error("kaldi-py combine data decode decode old")
    assert errors(ours.text(f"{TINY} old")) == 0
    assert not (tiny / "old/second_pass.json").exists()


@pytest.mark.parametrize(
    "setup, arguments, cause",
    [
        ("cp -r decode third", "third", "third has lat.1.gz and is no combination"),
        ("kaldi-py combine data decode decode out", "out", "is the combination of decode and"),
        (":", "decode/", "is an input"),
        (":", "data", "data is a data directory"),
        ("mkdir tri; touch tri/final.mdl", "tri", "has final.mdl"),
        (":", "graph", "words.txt exists"),
        (f"{TINY} out", "out new", "out is a combination itself"),
        (f"{TINY} out", "out --weights 1,2,3", "2 systems need 2 weights"),
        (f"{TINY} out", "out --params-from out", "must name another decode"),
        (f"{TINY} out; sed -i /new/d other/graph/words.txt", "out", "u: word id 3 is not in"),
        (f"{TINY} out; truncate -s 30 decode/lat.2.gz", "out", "lat.2.gz"),
        ("sed -i 's/^[a-z]* /\\U&/' other/graph/words.txt", "out", "Do their case"),
        ("cp decode/lat.2.gz other/decode/lat.1.gz", "out --weights 0,0", "one must be positive"),
        ("gzip < /dev/null > other/decode/lat.1.gz", "out", "other/decode"),
    ],
)
def test_a_refusal_changes_nothing(setup, arguments, cause, ours, tiny):
    ours.out(setup)
    before = ours.out(LISTING)
    assert cause in ours.error(f"{TINY} {arguments}")
    assert ours.out(LISTING) == before


def test_a_combination_is_not_rescored(ours, tiny):
    (tiny / "judge.py").write_text("def f(words):\n    return 0.0\n")
    ours.out(f"{TINY} out")
    message = ours.error("kaldi-py rescore out $DEMO/data/lm/bigram.G.fst judge.py:f new")
    assert "rescore each system" in message


def test_a_kill_in_mid_run_leaves_the_earlier_result_and_a_rerun_tidies(ours, tiny):
    ours.out(f"{TINY} out {ONE_CELL} --weights 1,0; echo mine > out/wer_10_notes.txt")
    names = set(os.listdir(tiny / "out"))
    add_filter(tiny, "wer_hyp_filter", '#!/bin/sh\nkill -9 "$(cat pid)"\n')
    assert ours.run(f"sh -c 'echo $$ > pid; exec {TINY} out {ONE_CELL}' || exit").returncode == 137
    (tiny / "local/wer_hyp_filter").unlink()
    assert errors(ours.text("kaldi-py report out")) == 1
    assert set(os.listdir(tiny / "out")) > names
    assert errors(ours.text(f"{TINY} out {ONE_CELL}")) == 0
    assert set(os.listdir(tiny / "out")) == names
