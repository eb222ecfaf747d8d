"""`kaldi-py compare` and its paired test."""

import json
import random
import re
import shutil

import pytest
from support import DEMO, KALDI_SOURCE, needs_kaldi_source
from support.recipe import DEV, GRAPH_DIR, decode_again, lay_out

from kaldi_py import compare, results
from kaldi_py.metrics.comparison import Block, paired_test
from kaldi_py.metrics.render.error_rate_json import as_json

OTHER = "exp/tri1/decode_other_dev"


def systems(directory, errors_a, errors_b):
    """Utterances of ten words, two to a speaker, with so many errors each."""
    for name, errors in (("ref", [0] * len(errors_a)), ("a", errors_a), ("b", errors_b)):
        lines = (f"u{n} {'x ' * count}{'w ' * (10 - count)}\n" for n, count in enumerate(errors))
        (directory / name).write_text("".join(lines))
    (directory / "spk").write_text("".join(f"u{n} s{n // 2}\n" for n in range(len(errors_a))))


def test_two_real_decodes(ours, kaldi, tmp_path):
    for name in ("tri1", "tri2"):
        lay_out(tmp_path / name, DEMO / "data/test", decode=DEMO / f"exp/{name}/decode_test")
        ours.out(f"kaldi-py score {name}/data {name}/graph {name}/decode")
    data = json.loads(ours.out("kaldi-py compare --json tri1/decode tri2/decode"))
    for side, name in (("a", "tri1"), ("b", "tri2")):
        best = (tmp_path / name / "decode/scoring_kaldi/best_wer").read_text()
        assert f"[ {data[side]['errors']} / {data[side]['words']}," in best
    assert (
        sum(u["errors_b"] - u["errors_a"] for u in data["changed"])
        == data["b"]["errors"] - data["a"]["errors"]
    )
    assert data["by_speaker"]["blocks"] == 20

    files = " ".join(
        "{}/scoring_kaldi/penalty_{penalty}/{lm_weight}.txt".format(side["name"], **side["origin"])
        for side in (data["a"], data["b"])
    )
    of_files = json.loads(ours.out(f"kaldi-py compare --json --ref tri1/data/text {files}"))
    assert of_files | {"a": data["a"], "b": data["b"]} == data
    printed = kaldi(f"compute-wer-bootci ark:tri1/data/text ark:{files.replace(' ', ' ark:')}")
    chance = float(re.search(rb"improving Set1: (\S+)", printed)[1]) / 100
    assert data["by_utterance"]["p_value"] == pytest.approx(2 * min(chance, 1 - chance), abs=0.08)


@pytest.mark.parametrize(
    ("errors_a", "errors_b", "verdict"),
    [
        ([3] * 40, [1, 2] * 20, "B is better."),
        ([1, 2] * 20, [3] * 40, "A is better."),
        ([3] * 12, [1] * 12, "B is better on these speakers, but they are too few"),
        ([9] * 3, [0] * 3, "too small to tell: the systems differ on 3"),
        ([2] * 41, [1, 3] * 20 + [1], "too small to tell the systems apart"),
        ([2] * 40, [2] * 40, "equally many errors"),
    ],
)
def test_verdicts(ours, tmp_path, errors_a, errors_b, verdict):
    systems(tmp_path, errors_a, errors_b)
    assert verdict in ours.text("kaldi-py compare --ref ref --utt2spk spk a b")


def test_the_largest_change_is_shown_first(ours, tmp_path):
    systems(tmp_path, [1, 1, 1], [2, 7, 0])
    printed = ours.text("kaldi-py compare --ref ref --top 1 a b")
    assert re.findall(r"^u\d.*", printed, re.MULTILINE) == ["u1  1 -> 7 errors"]


def test_different_utterance_sets(ours, tmp_path):
    systems(tmp_path, [1, 1, 9], [2, 2])
    assert "b lacks 1 of 3 utterances (u2)" in ours.error("kaldi-py compare --ref ref a b")
    shared = json.loads(ours.out("kaldi-py compare --json --mode present --ref ref a b"))
    assert (shared["left_out"], shared["a"]["percent"], shared["b"]["percent"]) == (["u2"], 10, 20)
    whole = json.loads(ours.out("kaldi-py compare --json --mode all --ref ref a b"))
    assert (whole["b"]["missing"], whole["b"]["errors"]) == (["u2"], 14)


def test_decodes_must_have_and_share_a_reference(ours, tmp_path):
    for name in "ab":
        lay_out(tmp_path / name, DEMO / "data/test", decode=DEMO / "exp/tri1/decode_test")
    assert "B - A: +0.00" in ours.text("kaldi-py compare a/decode b/decode")
    ours.out("mkdir -p x/y/z; cp -r a/decode x/y/z")
    assert "first run kaldi-py score" in ours.error("kaldi-py compare x/y/z/decode b/decode")
    ours.out("sed -i '1s/$/ more/' b/data/text")
    ours.out("for d in a b; do kaldi-py score $d/{data,graph,decode}; done")
    assert "its words differ" in ours.error("kaldi-py compare a/decode b/decode")


def test_equal_systems_seldom_look_different():
    rng = random.Random(0)

    def false_alarm():
        errors = (rng.choices([0, 1, 2, 5], [8, 4, 2, 1], k=2) for _ in range(30))
        return paired_test([Block("", a, 10, b, 10) for a, b in errors]).significant

    assert sum(false_alarm() for _ in range(200)) <= 20


@pytest.fixture
def demo(tmp_path, monkeypatch):
    shutil.copytree(DEMO, tmp_path, dirs_exist_ok=True)
    shutil.copytree(tmp_path / DEV, tmp_path / OTHER)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("then", ["", "--unit char"], ids=["as_it_is", "scored_by_characters"])
def test_a_decode_is_taken_as_it_is_today(ours, demo, then):
    ours.out(f"kaldi-py score --unit both data/dev {GRAPH_DIR} {DEV}")
    decode_again(ours, DEV)
    if then:
        ours.out(f"kaldi-py score {then} data/dev {GRAPH_DIR} {DEV}")
    result = compare(DEV, OTHER)
    assert (round(result.a.percent, 2), round(result.b.percent, 2)) == (25.30, 20.63)
    assert ours.text(f"kaldi-py compare --top 0 {DEV} {OTHER}") == f"{result}\n"
    assert ours.out(f"kaldi-py compare --json {DEV} {OTHER}") == as_json(result.as_dict()) + b"\n"


@needs_kaldi_source
def test_decodes_that_a_recipes_own_script_has_scored(ours, demo):
    script = KALDI_SOURCE / "egs/librispeech/s5/local/score.sh"
    ours.out(f"ln -s {KALDI_SOURCE}/egs/wsj/s5/utils")
    grid = "--min-lmwt 9 --max-lmwt 10 --word-ins-penalty 0.5"
    ours.out(f"PATH=utils:$PATH {script} {grid} data/dev {GRAPH_DIR} {DEV}")
    best = ours.text(f"grep WER {DEV}/wer_* | utils/best_wer.sh")
    for counts in (compare(DEV, OTHER).a.counts, results("exp/tri1")["tri1", "dev"].counts):
        assert f"[ {counts.errors} / {counts.words}," in best
    decode_again(ours, DEV)
    assert "lattices have changed" in ours.error(f"kaldi-py compare {DEV} {OTHER}")
