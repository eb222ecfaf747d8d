"""kaldi-py rover."""

import json
import random
import re
import shutil

import pytest
from support import DEMO

import kaldi_py


def ctm(words, track="r 1"):
    """A word each half second. `-` is a pause, and `word:0.9` has a confidence."""
    timed = [(n / 2, word) for n, word in enumerate(words.split()) if word != "-"]
    return "".join(f"{track} {start} 0.5 {word.replace(':', ' ')}\n" for start, word in timed)


@pytest.fixture
def vote(tmp_path):
    def run(*texts, **options):
        paths = [tmp_path / f"{n}.ctm" for n in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text if "\n" in text else ctm(text))
        return kaldi_py.rover(paths, **options)

    return run


def words(voted):
    return " ".join(utterance.text for utterance in voted.tracks.values())


@pytest.mark.parametrize(
    ("systems", "options", "expected"),
    [
        (["a x c - e", "a b c d e", "y b - d e"], {}, "a b c d e"),
        (["a x b", "a - b", "a - b"], {}, "a b"),
        (["a x", "a y"], {}, "a x"),
        (["x:0.5", "y:0.9"], {"by": "count"}, "y"),
        (["x:0.4", "x:0.4", "y:0.9"], {}, "y"),
        (["x:0.4", "x:0.4", "y:0.9"], {"by": "count"}, "x"),
        (["a:1 x:0.6", "a:1"], {}, "a"),
        (["a:1 x:0.6", "a:1"], {"null_confidence": 0.5}, "a x"),
        (["x", "Été", "ÉTÉ"], {}, "Été"),
        (["x", "Été", "ÉTÉ"], {"keep_case": True}, "x"),
        (["x:0.9", "y:0.93"], {}, "x"),
        (["x", "Hello,", "HELLO"], {}, "Hello,"),
        (["今天 天汽", "金天 天气", "今天 天气"], {}, "今天 天气"),
        (["今天 天汽", "金 天 天 气", "今天 天气"], {}, "今 天 天 气"),
        (["今天天汽", "今天天气", "金天天气"], {"unit": "char"}, "今 天 天 气"),
    ],
)
def test_votes(systems, options, expected, vote):
    assert words(vote(*systems, **options)) == expected


def test_times_and_confidences_are_means(vote):
    voted = vote("r A 20000.00 0.30 a 0.9\n", "r A 20000.01 0.32 a 0.6\n", "r A 20000 1 b 0.1\n")
    assert voted.ctm() == "r A 20000.005 0.310 a 0.5000\n"
    assert vote("a:0.5", "a:0.7", by="count").ctm() == "r 1 0.000 0.500 a 0.6000\n"
    assert vote("a", "a", "b").ctm() == "r 1 0.000 0.500 a 0.6667\n"


@pytest.mark.parametrize("seed", range(20))
def test_errors_that_no_two_systems_share_are_undone(seed, vote):
    rng = random.Random(seed)
    truth = [f"w{n}" for n in range(200)]
    systems = [[], [], []]
    for number, word in enumerate(truth):
        wrong = rng.randrange(3) if number % 3 == 0 else None
        for system, lines in enumerate(systems):
            heard = rng.choice([[], ["x"], [word, "x"]]) if system == wrong else [word]
            start = number * 0.4 + rng.uniform(0, 0.05)
            lines += [
                f"r 1 {start + 0.2 * n} {0.4 / len(heard)} {w}\n" for n, w in enumerate(heard)
            ]
    for lines in systems:
        rng.shuffle(lines)
    assert words(vote(*map("".join, systems))).split() == truth


def test_files_as_people_have_them(vote):
    plain = vote("a:1 b:0.5", "a:1 c:0.9").ctm()
    saved = "\ufeff;; a comment\r\n\r\nr\t1  0.5 0.5 c 0.9\r\nr 1 0 0.5 a 1"
    typed = "r 1 0 0.5 a 1 lex s\nr 1 * * <ALT_BEGIN>\nr 1 .5 .5 c .9\nr 1 * * <ALT>\n"
    assert vote("a:1 b:0.5", saved).ctm() == plain
    assert vote("a:1 b:0.5", typed + "r 1 .5 .5 d 1\nr 1 * * <ALT_END>\n").ctm() == plain


def test_a_system_that_heard_nothing_has_no_vote(vote):
    shared = ctm("a", "r1 1") + ctm("b", "r2 1")
    voted = vote(shared, shared + ctm("c", "r3 1"), shared)
    assert words(voted) == "a b c" and "r3" in voted.warnings[0]


@pytest.mark.parametrize(
    ("other", "options", "cause"),
    [
        (ctm("a", "s 1"), {}, "not of the same recordings"),
        (ctm("a", "r A"), {}, "not of the same recordings"),
        ("\n", {}, "1.ctm holds no words"),
        ("r 1 0 1 a\nr 1 x 1 a\n", {}, "1.ctm: line 2"),
        ("r 1 0 -1 a\n", {}, "negative"),
        ("r 1 nan 1 a\n", {}, "not a number"),
        ("r 1 1e12 1 a\n", {}, "limit"),
        ("u the red car\n", {}, "1.ctm: line 1"),
        ("a:-3.5", {"by": "confidence"}, "1.ctm: not every word has a confidence"),
    ],
)
def test_refusals(other, options, cause, vote):
    with pytest.raises(kaldi_py.KaldiPyError, match=cause):
        vote("a:1", other, **options)


def test_the_command_agrees_and_replaces_no_input(ours, vote, tmp_path):
    voted = vote("a:1 b:0.5", "a:1 c:0.9")
    assert ours.text("kaldi-py rover 0.ctm 1.ctm -o v.ctm; cat v.ctm") == voted.ctm()
    stored = json.loads(ours.text("kaldi-py rover 0.ctm - --json < 1.ctm"))
    assert [word["word"] for word in stored["tracks"][0]["words"]] == ["a", "c"]
    assert "two or more" in ours.error("kaldi-py rover 0.ctm")
    assert "is an input" in ours.error("kaldi-py rover 0.ctm v.ctm -o v.ctm")
    assert (tmp_path / "v.ctm").read_text() == voted.ctm()


def demo_ctm(system, lmwt, **options):
    decode, graph = DEMO / f"exp/{system}/decode_test", DEMO / "exp/tri1/graph"
    return kaldi_py.transcribe(decode, graph=graph, lmwt=lmwt, **options).ctm()


def test_a_wrong_frame_shift_is_refused(vote):
    with pytest.raises(kaldi_py.KaldiPyError, match="1.ctm are in .*0.ctm at the same time"):
        vote(demo_ctm("tri1", 14), demo_ctm("tri2", 14, frame_shift=0.03))


@pytest.mark.parametrize("names", ["01", "012"])
def test_no_more_errors_than_sctks(names, ours, recorded, tmp_path):
    for name, system in zip(names, [("tri1", 14), ("tri2", 14), ("tri2", 7)], strict=False):
        (tmp_path / name).write_text(demo_ctm(*system))
    lines = sorted((DEMO / "data/test/text").read_text().splitlines())
    (tmp_path / "stm").write_text("".join(f"{x.replace(' ', ' 1 all 0 999 ', 1)}\n" for x in lines))

    def errors_of_sctk(method):
        inputs = " ".join(f"-h {name} ctm" for name in names)
        ours.out(f"sctk rover {inputs} -m {method} -o theirs")
        report = ours.out("sctk sclite -r stm stm -h theirs ctm -o rsum stdout")
        return re.search(rb"\| Sum.*\|.*\|(?: +\d+){4} +(\d+)", report)[1]

    methods = ("meth1", "avgconf -a 0 -c 0.7", "maxconf -a 0 -c 0.7")
    theirs = recorded(lambda: b" ".join(map(errors_of_sctk, methods)), bool(shutil.which("sctk")))
    voted = kaldi_py.rover([tmp_path / name for name in names]).tracks.values()
    references = dict(line.split(" ", 1) for line in lines)
    errors = kaldi_py.wer(references, {u.key: u.text for u in voted}, sclite=True).counts.errors
    assert errors <= min(map(int, theirs.split()))
