"""The commands that look at or convert lattices all take a decode, and name outputs, alike."""

import re

import pytest
from recipes.demo import copy_demo

from kaldi_py import read_lattices

DEV = "exp/tri1/decode_dev"
ONE = "exp/tri1/decode_dev/lat.2.gz"


@pytest.fixture(autouse=True)
def recipe(tmp_path):
    return copy_demo(tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        f"draw {ONE} --format dot -o ",
        f"nbest {ONE} -n 1 -o ",
        f"info {ONE} -o ",
        f"frames {ONE} ",
        f"frames {ONE} ark,scp:/dev/null,",
        "from-slf one.slf --graph exp/tri1/graph ark:",
    ],
)
def test_an_output_replaces_only_an_earlier_one(ours, recipe, command):
    (recipe / "one.slf").write_text("N=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 W=LORD a=-1\n")
    for victim in (f"{DEV}/lat.1.gz", "data/dev/text"):
        before = (recipe / victim).read_bytes()
        assert "exists and is not" in ours.error(f"kaldi-py {command}{victim}")
        assert (recipe / victim).read_bytes() == before
    ours.out(f"kaldi-py {command}out; kaldi-py {command}out; test -s out")


def test_to_slf_replaces_only_its_own_files(ours, recipe):
    ours.out(f"kaldi-py to-slf {ONE} slf; kaldi-py to-slf {DEV} slf; kaldi-py to-slf {ONE} slf")
    files = sorted(recipe.glob("slf/*.lat.gz"))
    assert len(files) == 60
    files[-1].write_text("mine")
    assert "exists" in ours.error(f"kaldi-py to-slf {DEV} slf")
    assert files[-1].read_text() == "mine"


def test_words_are_shown_or_a_line_says_how_to_get_them(ours):
    assert " THE " in ours.text(f"kaldi-py nbest {DEV} -n 1")
    for command in ("nbest -n 1", "draw --format dot"):
        result = ours.run(f"kaldi-py {command} exp/tri2/decode_test")
        assert result.returncode == 0 and b"--graph" in result.stderr
    assert " THE " in ours.text("kaldi-py nbest -n 1 exp/tri2/decode_test --graph exp/tri1/graph")


def test_of_two_graphs_the_one_in_the_decoders_log_is_taken(ours):
    ours.out(
        "cd exp/tri1; mkdir phone_graph; sed 's/^/p_/' graph/words.txt > phone_graph/words.txt"
    )
    assert "phone_graph/words.txt" in ours.error(f"kaldi-py to-slf {DEV} -")
    log = "gmm-latgen-faster --word-symbol-table=exp/tri1/phone_graph/words.txt"
    ours.out(f"mkdir {DEV}/log; echo '{log}' > {DEV}/log/decode.1.log")
    assert "W=p_" in ours.text(f"kaldi-py to-slf {ONE} - --times none")
    assert "<b>p_" in ours.text(f"kaldi-py draw {DEV} --format dot")


def test_a_picture_names_its_cell_and_keeps_mbr(ours, recipe):
    def words(name):
        ours.out(
            f"kaldi-py score {name} --min-lmwt 12 --max-lmwt 12 --word-ins-penalty 0.5"
            f" data/dev exp/tri1/graph {DEV}"
        )
        lines = (recipe / DEV / "scoring_kaldi/penalty_0.5/12.txt").read_text().splitlines()
        return {key: rest for key, *rest in map(str.split, lines)}

    best, mbr = words(""), words("--decode-mbr true")
    key = next(key for key in best if best[key] != mbr[key] and "'" not in "".join(mbr[key]))
    nearest = read_lattices(recipe / DEV)[key].prune(6).oracle(mbr[key]).words
    for options, marked in (("--confusion", mbr[key]), ("", list(nearest))):
        dot = ours.text(f"kaldi-py draw {DEV} {key} --format dot {options}")
        assert f"LM weight 12 and penalty 0.5, with MBR at beam 6 (best WER of {DEV})" in dot
        assert [word for word in re.findall("<b>(.*?)</b>", dot) if word != "ε"] == marked
    dot = ours.text(f"kaldi-py draw {DEV} {key} --format dot --decode-mbr false")
    assert re.findall("<b>(.*?)</b>", dot) == best[key]


def test_a_list_past_the_limit_is_one_line(ours, recipe):
    message = ours.error(f"kaldi-py nbest {DEV} -n 100000000 --utterance dev04-0004 -o out")
    assert message.count("\n") == 1 and "lower --n" in message and not (recipe / "out").exists()
