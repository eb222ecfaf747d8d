"""Boosting beside path enumeration, and as a new decode."""

import random

import pytest
from support import DECODE, DEMO, GRAPH
from support.keywords import occurrences, sausage, word_decode
from support.lattices import paths, random_archive

import kaldi_py
from kaldi_py import KaldiPyError

ABCD = ["A", "B", "C", "D"]
NAMES = "Israel\nthe LORD\njudah\nMoses\nZebedee's sons\nOkonkwo\n"
BOOST = "kaldi-py boost $DECODE names out --graph $GRAPH"


def as_text(ours, decode):
    return ours.text(f"gunzip -c {decode}/lat.*.gz | lattice-copy ark:- ark,t:-")


@pytest.mark.parametrize("words", [ABCD, ["北京", "大学", "京", "北"]], ids=["words", "chinese"])
@pytest.mark.parametrize("seed", range(3))
def test_each_path_gains_its_phrases_and_nothing_else_changes(words, seed, ours, tmp_path):
    rng, units = random.Random(seed), sorted(set("".join(words)))
    listed = {tuple(rng.choices(units, k=rng.randint(1, 4))) for _ in range(12)}
    bonuses = {phrase: rng.randint(-4, 12) / 4 for phrase in sorted(listed)}
    archive = random_archive(seed, max_states=11)
    gap = " " if words is ABCD else ""
    phrases = {gap.join(phrase).lower(): bonus for phrase, bonus in bonuses.items()}
    result = kaldi_py.boost(word_decode(tmp_path, archive, words), phrases, tmp_path / "out")

    def boosted(labels, ids, graph, acoustic):
        said = [words[label - 1] for label in labels]
        gain = sum(bonus * len(occurrences(phrase, said)) for phrase, bonus in bonuses.items())
        return labels, ids, graph - gain, acoustic

    expected = {
        key: sorted(boosted(*path) for path in each) for key, each in paths(archive).items()
    }
    assert paths(as_text(ours, "out")) == expected != paths(archive)
    assert result.bonus is None and result.utterances == 200


def test_a_bonus_of_nothing_changes_no_figure_and_no_time(ours, tmp_path):
    (tmp_path / "names").write_text(NAMES + "of the\nand the\n")
    result = kaldi_py.boost(
        DECODE, tmp_path / "names", tmp_path / "out", bonus=0, data=DEMO / "data/dev"
    )
    assert result.after[0].grid == result.before[0].grid and result.changed > 20
    assert result.phrases_after == result.phrases_before
    words = "kaldi-py transcribe $GRAPH {} --lmwt 12 --wip 0 --format ctm | cut -d' ' -f1-5"
    assert ours.out(words.format("out")) == ours.out(words.format("$DECODE"))
    lines = (DEMO / "data/dev/text").read_text().splitlines()
    said = dict(line.split(" ", 1) for line in lines)
    old, new = (
        [each.oracle(said[key]).errors for key, each in kaldi_py.read_lattices(decode)]
        for decode in (DECODE, tmp_path / "out")
    )
    assert new == old


def test_lattices_without_a_phrase_keep_their_bytes(tmp_path):
    result = kaldi_py.boost(DECODE, ["moses moses moses"], tmp_path / "out")
    assert (result.changed, result.absent) == (0, ["moses moses moses"])
    old, new = (kaldi_py.read_lattices(decode) for decode in (DECODE, tmp_path / "out"))
    assert [(k, each.to_text()) for k, each in new] == [(k, each.to_text()) for k, each in old]


@pytest.fixture
def close_calls(tmp_path):
    """A needs a bonus above 1.39 to be right in u0, and one above 2.94 makes it wrong in u1."""
    lattices = [sausage({1: 0.2, 2: 0.8}, 3), sausage({1: 0.05, 2: 0.95}, 3)]
    (tmp_path / "names").write_text("a\nd\nzed\n")
    return word_decode(tmp_path, lattices, ABCD, "u0 A C\nu1 B C\n")


def test_tuning_and_its_summary(close_calls, ours, tmp_path):
    printed = ours.text("kaldi-py boost decode names out --data data --tune")
    result = kaldi_py.boost(
        close_calls, tmp_path / "names", tmp_path / "py", data=tmp_path / "data", tune=True
    )
    assert result.bonus == 2 and [result.trials[bonus] for bonus in (1, 2, 3)] == [25, 0, 25]
    assert (result.outside_vocabulary, result.absent) == (["zed"], ["d"])
    assert printed.splitlines()[:5] == str(result).splitlines()[:5]
    assert "phrases before  recall 0.0% [ 0 / 1 ], precision - [ 0 / 0 ]" in printed
    assert "phrases after   recall 100.0% [ 1 / 1 ], precision 100.0% [ 1 / 1 ]" in printed
    assert ours.text("cat out/scoring_kaldi/best_wer").startswith("%WER 0.00 ")


def test_the_bonus_travels_to_the_test_set(close_calls, ours, tmp_path):
    ours.out("kaldi-py boost decode names dev --data data --bonus 3.5")
    for data in (None, tmp_path / "data"):
        test = kaldi_py.boost(
            close_calls, ["a"], tmp_path / "test", params_from=tmp_path / "dev", data=data
        )
        assert test.bonus == 3.5
    assert tuple(test.phrases_after) == (1, 2, 1)
    ours.out("kaldi-py score data graph decode")
    assert "not boosted" in ours.error("kaldi-py boost decode names other --params-from decode")


def test_a_line_keeps_its_own_bonus(close_calls, ours, tmp_path):
    (tmp_path / "names").write_text("a 0.5\nc\n")
    ours.out("kaldi-py boost decode names out --bonus 4")
    old, new = (paths(as_text(ours, decode))["u0"] for decode in ("decode", "out"))
    assert [a[2] - b[2] for a, b in zip(old, new, strict=True)] == pytest.approx([4.5, 4], abs=1e-4)


def test_a_boosted_decode_can_be_searched_and_rescored(ours, tmp_path):
    (tmp_path / "names").write_text(NAMES + "of the\nand\n")
    ours.out(f"{BOOST} --bonus 6")
    old, new = (kaldi_py.search(decode, ["judah"]).hits for decode in (DECODE, tmp_path / "out"))
    assert sum(hit.posterior for hit in new) > sum(hit.posterior for hit in old) and new[0].start
    ours.out("kaldi-py rescore out $DEMO/data/lm/{bigram.G.fst,trigram.G.carpa} rescored")


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("decode names decode", "is an input"),
        ("decode names theirs", "theirs"),
        ("decode names names", "names"),
        ("decode empty out", "empty is empty"),
        ("decode unknown out", "no phrase is in the vocabulary"),
        ("decode names out --bonus nan", "--bonus lies within"),
        ("decode names out --tune", "--data"),
        ("decode names out --tune --bonus 1 --data data", "--tune chooses"),
    ],
)
def test_slips_are_refused_and_lose_nothing(arguments, cause, close_calls, ours):
    ours.out("cp -r decode theirs; touch empty; echo zed > unknown")
    listing = "find . -type f | sort | xargs cksum"
    before = ours.out(listing)
    assert cause in ours.error(f"kaldi-py boost {arguments}")
    assert ours.out(listing) == before


def test_a_combination_is_refused(ours, tmp_path):
    ours.out("kaldi-py combine $DEMO/data/test $DEMO/exp/tri[12]/decode_test both --graph $GRAPH")
    with pytest.raises(KaldiPyError, match="boost each system"):
        kaldi_py.boost(tmp_path / "both", ["moses"], tmp_path / "out", graph=GRAPH)
