"""`kaldi-py combine`."""

import os
import re

import pytest
from support import needs_corpus
from support.language_models import fst_bytes
from support.lattices import entry
from support.recipe import make_up

SYSTEMS = "$DEMO/exp/tri1/decode_test $DEMO/exp/tri2/decode_test"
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


def test_combine_gives_kaldis_hypotheses(ours, kaldi, tmp_path):
    ours.out(f"kaldi-py combine $DEMO/data/test {SYSTEMS} out --graph $GRAPH --weights 3,2")
    inputs = " ".join(f'"ark:gunzip -c {system}/lat.*.gz|"' for system in SYSTEMS.split())
    expected = kaldi(
        f"lattice-combine --inv-acoustic-scale=12 --lat-weights=3:2 {inputs} ark:- |"
        " lattice-mbr-decode ark:- ark,t:- |"
        " awk 'NR == FNR {w[$2] = $1; next} {for (i = 2; i <= NF; i++) $i = w[$i]} 1'"
        " $GRAPH/words.txt -"
    )
    assert (
        tmp_path / "out/scoring_kaldi/penalty_0.0/12.txt"
    ).read_bytes().split() == expected.split()


@needs_corpus
def test_combine_kjv_test(ours):
    shown = ours.text(
        "k=$CORPUS/kjv; kaldi-py combine $k/data/test $k/exp/tri[12]/decode_test out"
        f" --graph $k/lang {ONE_CELL}"
    )
    assert errors(shown, "") == 1007


def test_combine_matches_words_by_spelling(ours, tiny):
    """In the other system b is 1 and a is 2, and v is missing."""
    archive = entry("u", "0 1 1 0,0,1 | 0 1 3 9,0,1 | 1 0,0,")
    make_up(tiny / "other", b"u b\n", [archive], [b"b", b"a", b"new"])
    command = "kaldi-py combine data decode other/decode out"
    shown = ours.text(command)
    assert errors(shown, "") == 0 and "other/decode has no usable lattice for 1 (v)" in shown
    assert errors(ours.text(f"{command} --weights 1,0"), "") == 1
    assert "2 systems need 2 weights" in ours.error(f"{command} --weights 1,2,3")
    ours.out("sed -i /new/d other/graph/words.txt")
    assert "utterance u: word id 3 is not in" in ours.error(command)
    assert "scoring_kaldi" in os.listdir(tiny / "out")
