"""`kaldi-py rescore` and `kaldi_py.rescore`."""

import gzip
import json
import math
import re

import pytest
from support import DECODE, DEMO, needs_corpus
from support.language_models import LMS, assert_same_paths, fst_bytes, write_models
from support.lattices import entry, paths, random_archive
from support.recipe import make_up

import kaldi_py
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.scoring.current import current_result

RESCORE = "kaldi-py rescore --graph graph --data data decode old.fst"
DEMO_RESCORE = f"kaldi-py rescore $DECODE {LMS}/bigram.G.fst"
ONE_CELL = "--min-lmwt 14 --max-lmwt 14 --word-ins-penalty 0.0"


def errors(text, label):
    return int(re.search(rf"^{label} *%WER \S+ \[ (\d+) /", text, re.MULTILINE)[1])


def unigrams(**log10_probabilities):
    lines = "".join(f"{value} {word}\n" for word, value in log10_probabilities.items())
    return f"\\data\\\nngram 1=9\n\\1-grams:\n-99 <s>\n-1 </s>\n{lines}\\end\\\n"


@pytest.fixture
def tiny(tmp_path):
    """u says b but prefers a; v can only say c. The old LM charges 1 a word."""
    archives = [
        entry("u", "0 1 1 1,0,1 | 0 1 2 1,5,2 | 1 0,0,"),
        entry("v", "0 1 3 1,0,1 | 1 0,0,"),
    ]
    make_up(tmp_path, b"u b\nv c\n", archives, [b"a", b"b", b"c"])
    (tmp_path / "old.fst").write_bytes(fst_bytes([(0, 0, w, w, 1) for w in (1, 2, 3)], {0: 0}))
    (tmp_path / "new.arpa").write_text(unigrams(a=-3, b=-1, c=-1))
    (tmp_path / "judge.py").write_text("def likes_b(words):\n    return -2.0 * ('a' in words)\n")
    return tmp_path


@pytest.mark.parametrize("old, new", [("old.fst", "new.carpa"), ("old.arpa", "new.fst")])
def test_same_paths_as_kaldis_two_steps(old, new, ours, kaldi, tmp_path):
    write_models(tmp_path, kaldi, "old", 1, 3)
    write_models(tmp_path, kaldi, "new", 2, 4)
    archive = random_archive(1, 40, ties=False, max_states=6).encode()
    blocks = ours.text("lattice-determinize ark:- ark,t:-", archive).split("\n\n")
    (tmp_path / "decode").mkdir()
    usable = "".join(f"{block}\n\n" for block in blocks if "\n" in block)
    (tmp_path / "decode/lat.1.gz").write_bytes(gzip.compress(usable.encode()))
    ours.out(f"kaldi-py rescore --graph . decode {old} {new} out")
    add = 'lattice-lmrescore ark:- "fstproject --project_type=output new.fst|"'
    expected = kaldi(
        'gunzip -c decode/lat.1.gz | lattice-lmrescore --lm-scale=-1 ark:- "fstproject'
        ' --project_type=output old.fst|" ark:- | '
        f"{add if new == 'new.fst' else 'lattice-lmrescore-const-arpa ark:- new.carpa'} ark,t:-"
    )
    assert_same_paths(ours.out("lattice-copy ark:out/lat.1.gz ark,t:-"), expected)


def test_the_demo_gains_and_the_output_can_be_scored(ours):
    shown = ours.text(f"{DEMO_RESCORE} {LMS}/trigram.arpa.gz out --data $DEMO/data/dev")
    assert errors(shown, "oracle") < errors(shown, "after") < errors(shown, "before")
    assert errors(ours.text("kaldi-py score $DEMO/data/dev $GRAPH out"), "") == errors(
        shown, "after"
    )


@needs_corpus
@pytest.mark.parametrize("new", ["trigram.G.carpa", "trigram.arpa.gz"])
def test_kjv_dev(new, ours):
    shown = ours.text(
        "k=$CORPUS/kjv; kaldi-py rescore --graph $k/lang --data $k/data/dev --min-lmwt 17"
        f" $k/exp/tri1/decode_dev $k/lm/bigram.G.fst $k/lm/{new} out"
    )
    assert (errors(shown, "before"), errors(shown, "after")) == (2497, 2203)


def test_words_that_the_new_model_lacks_veto_no_path(ours, tiny):
    (tiny / "new.arpa").write_text(unigrams(b=-1, z=-1))
    shown = ours.text(f"{RESCORE} new.arpa out --weight 0.1")
    assert "lacks 2 of the lattices' words, which make 66.67% of all uses: a (1), c (1)" in shown
    found = paths(ours.out("cat out/lat.*.gz | gunzip | lattice-copy ark:- ark,t:-"))
    assert [path[0] for key in "uv" for path in found[key]] == [(1,), (2,), (3,)]
    assert found["v"][0][2] == pytest.approx(1 + 0.1 * math.log(10), abs=1e-4)


def test_an_utterance_with_no_path_left_keeps_its_lattice(ours, tiny):
    (tiny / "veto.py").write_text("f = lambda words: float('-inf') if 'c' in words else 0")
    shown = ours.text(f"{RESCORE} veto.py:f out")
    assert "v: no path was found that both LMs accept" in shown and "PARTIAL" not in shown
    assert list(DecodeDir(tiny / "out").lattice_step.outcome["unchanged"]) == ["v"]


@pytest.mark.parametrize(
    "fault, new, cause",
    [
        ("sed -i 's/ [abc]$/\\U&/' new.arpa", "new.arpa", "lacks 100% of the words"),
        ("echo 'f = lambda words: -1e999' > bad.py", "bad.py:f", "can rescore no utterance"),
        ("sed -i 's/ a$/ <unk>/; s/ [bc]$/\\U&/' new.arpa", "new.arpa", "lacks 100% of the words"),
        ("sed -i '/ c$/d' new.arpa; cp new.arpa old.fst", "new.arpa", "utterance v: the old LM"),
        ("truncate -s 30 decode/lat.2.gz", "new.arpa", "lat.2.gz: the gzip file is cut short"),
        ("cp decode/lat.{1,2}.gz", "new.arpa", "occurs twice"),
        ("echo 'f = lambda words: 1 / 0' > bad.py", "bad.py:f", "raised ZeroDivisionError"),
        ("echo 'f = lambda words: [0.0]' > bad.py", "bad:f", "not a log-probability"),
        ("true", "judge.py:absent", "nothing named 'absent'"),
        ("true", "judge.py", "judge.py:NAME"),
        ("true", "judge.py:likes_b --mix new.arpa", "cannot be mixed"),
        ("true", "new.arpa --weight nan", "weight must be"),
        ("true", "new.arpa --tune --weight 1", "--tune chooses"),
    ],
)
def test_a_failed_run_leaves_nothing(fault, new, cause, ours, tiny):
    ours.out(fault)
    assert cause in ours.error(f"{RESCORE} {new} out".replace("--data data ", "", "--" not in new))
    assert not (tiny / "out").exists()


def test_only_our_own_results_are_replaced(ours, tiny):
    assert "is an input" in ours.error(f"{RESCORE} new.arpa decode/")
    assert "is not as kaldi-py rescore left it" in ours.error(
        f"cp -r decode kaldi; {RESCORE} new.arpa kaldi"
    )
    ours.out(f"{RESCORE} new.arpa out; echo mine > out/notes")
    listing = "find out -type f | sort | xargs md5sum"
    earlier = ours.out(listing)
    # This filter fails only on the new lattices' words.
    (tiny / "local/wer_hyp_filter").write_text("#!/bin/sh\nawk '/u b/ {exit 1} 1'\n")
    (tiny / "local/wer_hyp_filter").chmod(0o755)
    assert "wer_hyp_filter failed" in ours.error(f"{RESCORE} judge.py:likes_b out")
    assert ours.out(listing) == earlier
    ours.out(f"rm local/*; {RESCORE} new.arpa out {ONE_CELL}")
    assert [path.name for path in tiny.glob("out/wer_*")] == ["wer_14_0.0"]
    assert (tiny / "out/notes").exists()


def test_a_function_is_interpolated(ours, tiny):
    ours.out(f"{RESCORE} judge.py:likes_b out --weight 0.25")
    found = paths(ours.out("lattice-copy ark:out/lat.1.gz ark,t:-"))["u"]
    assert found == [((1,), (1,), 1.25, 0.0), ((2,), (2,), 0.75, 5.0)]


def test_the_weight_is_tuned_and_then_frozen(ours, tiny):
    shown = ours.text(f"{RESCORE} judge.py:likes_b dev --tune {ONE_CELL}")
    assert "0.1: 50.00, 0.2: 0.00" in shown and "at weight 0.2." in shown
    shown = ours.text(f"echo 'u a' > data/text; {RESCORE} judge.py:likes_b test --params-from dev")
    assert "at weight 0.2." in shown and (errors(shown, "before"), errors(shown, "after")) == (0, 1)


def test_each_distinct_sentence_is_scored_once_while_tuning(tmp_path):
    class Batched:
        seen = []

        def score_batch(self, sentences):
            self.seen += map(tuple, sentences)
            return [-5.0 * len(words) for words in sentences]

    places = DECODE, LMS / "bigram.G.fst", Batched(), tmp_path / "out"
    result = kaldi_py.rescore(*places, data=DEMO / "data/dev", nbest=3, tune=True)
    assert 60 < len(Batched.seen) == len(set(Batched.seen)) <= 180
    assert result.after[0].counts.percent == min(result.trials.values())


def graph_costs(ours, decode):
    return ours.out(f"cat {decode}/lat.*.gz | gunzip | lattice-to-nbest --n=5 ark:- ark,t:-")


@pytest.mark.parametrize("old", ["bigram.G.fst", "bigram.arpa.gz"])
def test_a_model_cannot_be_taken_out_twice(old, ours):
    ours.out(f"{DEMO_RESCORE} {LMS}/trigram.G.carpa first; cp -r first copy")
    again = f"kaldi-py rescore copy {LMS}/{old} {LMS}/trigram.arpa.gz out"
    assert "no longer in them" in ours.error(again)
    assert "give the old LM first" in ours.error(f"rm copy/kaldi_py.json; {again}")


def test_what_is_left_of_a_model_can_be_taken_out(ours):
    new = f"{LMS}/trigram.G.carpa"
    ours.out(f"{DEMO_RESCORE} {new} whole; {DEMO_RESCORE} {new} part --weight 0.75")
    again = f"kaldi-py rescore part {LMS}/bigram.G.fst {new} out"
    assert "only 0.25 of it is left" in ours.error(again)
    ours.out(f"{again} --weight 0.25")
    assert_same_paths(graph_costs(ours, "out"), graph_costs(ours, "whole"))


def test_swapped_models_are_refused(ours):
    swapped = f"kaldi-py rescore $DECODE {LMS}/trigram.G.carpa {LMS}/bigram.G.fst out"
    assert "give the old LM first" in ours.error(swapped)


@pytest.mark.parametrize("forget", ["true", "rm first/kaldi_py.json"])
def test_swapping_an_arpa_file_for_itself_changes_nothing(forget, ours):
    model = f"{LMS}/trigram.arpa.gz"
    ours.out(f"{DEMO_RESCORE} {model} first; {forget}; kaldi-py rescore first {model} {model} out")
    assert_same_paths(graph_costs(ours, "out"), graph_costs(ours, "first"))


@needs_corpus
@pytest.mark.parametrize("name", ["hakka-chain", "indonesian-mono", "weather-tri1"])
def test_the_right_model_is_never_refused(name, ours):
    places = f"c=$CORPUS/{name}; kaldi-py rescore --graph $c/graph $c/decode"
    for old in ("G.fst", "lm.arpa*"):
        assert "Rescored" in ours.text(f"{places} $c/lm/{old} $c/lm/lm.arpa* out")


def test_an_added_score_of_zero_changes_nothing(ours):
    ours.out(f"echo 'f = lambda words: 0' > zero.py; {DEMO_RESCORE} zero.py:f out --add")
    counts = "| gunzip | lattice-depth ark:- ark,t:-"
    assert ours.out(f"cat out/lat.*.gz {counts}") == ours.out(f"cat $DECODE/lat.*.gz {counts}")
    assert_same_paths(graph_costs(ours, "out"), graph_costs(ours, "$DECODE"))


def test_added_scores_leave_the_old_costs_and_every_path(ours, tiny):
    """The list has only a. The path that was not scored gets the lowest score of the list."""
    for options, costs in ("", [3, 1]), ("--nbest 1", [3, 3]):
        ours.out(f"{RESCORE} judge.py:likes_b out --add --weight 1 {options}")
        found = paths(ours.out("lattice-copy ark:out/lat.1.gz ark,t:-"))["u"]
        assert [path[2] for path in found] == costs


def test_the_users_files_outlive_a_rerun(ours, tiny):
    mine = "out/{wer_10_notes.txt,lat.1.backup.gz,scoring_kaldi/notes.txt}"
    ours.out(f"{RESCORE} new.arpa out; echo mine | tee {mine}; {RESCORE} judge.py:likes_b out")
    assert ours.text(f"cat {mine}") == "mine\n" * 3


def test_a_combination_is_neither_rescored_nor_replaced(ours, tiny):
    ours.out("kaldi-py combine data decode decode both")
    assert "result of kaldi-py combine" in ours.error(f"{RESCORE} new.arpa both")
    assert "is a combination" in ours.error("kaldi-py rescore both old.fst new.arpa out")


def test_the_lattices_are_kept_if_there_is_no_oracle(tiny, monkeypatch):
    def refuse(*arguments):
        raise kaldi_py.KaldiPyError("too long")

    monkeypatch.setattr("kaldi_py.rescoring.oracle.find_oracle", refuse)
    monkeypatch.chdir(tiny)
    result = kaldi_py.rescore("decode", "old.fst", "new.arpa", "out", data="data")
    assert "There is no oracle rate: too long" in str(result) and (tiny / "out/lat.2.gz").exists()


def test_all_that_was_tuned_travels(ours, tiny):
    ours.out(f"{RESCORE} judge.py:likes_b dev --tune --add --nbest 7 --decode-mbr true --beam 9")
    ours.out(f"{RESCORE} judge.py:likes_b test --params-from dev")
    dev, test = (DecodeDir(tiny / name) for name in ("dev", "test"))
    assert dev.lattice_step.settings == test.lattice_step.settings
    assert current_result(test).mbr_beam == 9
    assert "is for judge.py:likes_b" in ours.error(f"{RESCORE} new.arpa test --params-from dev")


def test_the_first_releases_directory_opens(ours, tiny):
    record = {"decode": "decode", "old_lm": "old.fst", "new_lm": "new.arpa", "weight": 0.75}
    record |= {"trials": {}, "first_pass_cells": ["wer_9_0.0"], "lacking": {}, "unchanged": {}}
    ours.out(f"{RESCORE} new.arpa dev --weight 0.75; rm dev/kaldi_py.json")
    (tiny / "dev/second_pass.json").write_text(json.dumps(record))
    shown = ours.text(f"{RESCORE} new.arpa test --params-from dev")
    assert "at weight 0.75." in shown and "at wer_9_0.0" in shown
    assert "only 0.25 of it" in ours.error("kaldi-py rescore dev old.fst new.arpa out")
    assert "at weight 1." in ours.text(f"{RESCORE} new.arpa dev")
    assert not (tiny / "dev/second_pass.json").exists()


@pytest.mark.parametrize("new", ["new.arpa", "judge.py:likes_b"])
def test_the_command_the_function_and_the_rescorer_agree(new, ours, tiny, monkeypatch):
    monkeypatch.chdir(tiny)
    shown = ours.text(f"{RESCORE} {new} out")
    expected = {key: x.to_text() for key, x in kaldi_py.read_lattices("out")}
    result = kaldi_py.rescore("decode", "old.fst", new, "out", data="data")
    assert f"{result}\n".replace("search=True", "--search") == shown
    rescorer = kaldi_py.Rescorer("old.fst", new, "graph")
    found = {key: x.rescore(rescorer).to_text() for key, x in kaldi_py.read_lattices("decode")}
    assert found == expected == {key: x.to_text() for key, x in kaldi_py.read_lattices("out")}


def test_the_previous_utterance_of_a_recording_is_the_context(tiny, monkeypatch):
    class Echo:
        """Says b after c, and otherwise a."""

        def start(self, contexts):
            return ["b" if words == ["c"] else "a" for words in contexts]

        def extend(self, states, words):
            return states, [-20.0 * (s != w) for s, w in zip(states, words, strict=True)]

        def end(self, states):
            return [0.0] * len(states)

    def errors_with(segments):
        (tiny / "data/segments").write_text(segments)
        result = kaldi_py.rescore("decode", "old.fst", Echo, "out", data="data", context=True)
        return result.after[0].counts.errors

    monkeypatch.chdir(tiny)
    with pytest.raises(kaldi_py.KaldiPyError, match="each utterance's recording"):
        kaldi_py.rescore("decode", "old.fst", Echo, "out", context=True)
    assert errors_with("u r 10 11\nv r 9 10\n") == 0
    assert errors_with("u r 1 2\nv r 2 3\n") == errors_with("u r 2 3\nv q 1 2\n") == 1


def test_the_unit_follows_the_first_pass_and_then_dev(ours, tiny):
    ours.out("kaldi-py score data graph decode --unit char")
    assert "at cer_" in ours.text(f"{RESCORE} new.arpa dev --tune")
    assert "at wer_" in ours.text(f"{RESCORE} new.arpa words --unit word")
    assert "at wer_" in ours.text(f"{RESCORE} new.arpa test --params-from words")
    assert [path.name for path in tiny.glob("dev/scoring_kaldi/best_*")] == ["best_cer"]
