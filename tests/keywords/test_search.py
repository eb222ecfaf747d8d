"""Keyword search beside path enumeration, and beside Kaldi's index."""

import json
import math
import random
import shutil
from collections import defaultdict

import pytest
from support import DECODE, DEMO, GRAPH, KALDI_BIN, KALDI_SOURCE, Shell
from support.keywords import occurrences, sausage, timed_paths, word_decode
from support.lattices import random_lattice
from support.long_recordings import make_long_recording
from support.recipe import HAS_KALDI_SCRIPTS, decode_again

import kaldi_py
from kaldi_py import KaldiPyError

ABCD = ["A", "B", "C", "D"]
SEARCH = "kaldi-py search $GRAPH $DECODE keywords"


def enumerated_hits(lines, words, phrases):
    """By phrase, start and end: the posterior after each occurrence has joined its hit."""
    summed = defaultdict(float)
    for probability, path in timed_paths(lines, 1 / 12, 0.5):
        for text, units in phrases.items():
            for first, last in occurrences(units, [words[word - 1] for word, _, _ in path]):
                start = path[first][1]
                summed[text, start, max(path[last][2], start + 1)] += probability
    hits = {}
    for (text, start, end), probability in sorted(summed.items(), key=lambda item: -item[1]):
        shared = {h: min(h[2], end) - max(h[1], start) for h in hits if h[0] == text}
        best = max(shared, key=shared.get, default=None)
        best = best if best and shared[best] > 0 else (text, start, end)
        hits[best] = min(1, hits.get(best, 0) + probability)
    values = sorted(summed.items())
    tied = any(a[0] == b[0] and a < b and math.isclose(p, q, rel_tol=1e-5)
               for a, p in values for b, q in values)  # fmt: skip
    return hits, tied


@pytest.mark.parametrize(
    "words, phrases",
    [
        (ABCD, {text: text.upper().split() for text in ("a", "a b", "b b", "a b a", "c d a b")}),
        (
            ["北京", "大学", "京", "北"],
            {text: text for text in ("北京", "京大", "学", "北京大学北")},
        ),
    ],
    ids=["words", "chinese"],
)
def test_hits_are_those_of_all_paths(words, phrases, tmp_path):
    rng = random.Random(1)
    lattices = [random_lattice(rng, ties=False, max_states=11) for _ in range(600)]
    lattices = [lines for lines in lattices if lines.count("_") > 5]
    decode = word_decode(tmp_path, lattices, words)
    found = defaultdict(dict)
    for hit in kaldi_py.search(decode, list(phrases), lmwt=12, wip=0.5, min_posterior=0).hits:
        frames = round(100 * hit.start), round(100 * hit.end)
        found[hit.utterance][(hit.keyword, *frames)] = hit.posterior
        assert "".join(phrases[hit.keyword]) in "".join(hit.words)
    compared = 0
    for number, lines in enumerate(lattices):
        expected, tied = enumerated_hits(lines, words, phrases)
        if not tied:  # Rounding decides which of two equally likely occurrences gives the times.
            assert found[f"u{number}"] == pytest.approx(expected, rel=1e-4), lines
            compared += len(expected)
    assert compared > 400


def test_a_hit_off_the_best_path_has_its_own_neighbours(tmp_path):
    off = "0 1 1 0,0,1 | 1 4 2 0,0,1_1_1 | 0 2 3 1,0,1 | 2 3 4 0,0,1_1 | 3 4 3 0,0,1 | 4 0,0,"
    (hit,) = kaldi_py.search(word_decode(tmp_path, [off], ABCD), {"KW-7": "d"}).hits
    assert hit._replace(posterior=0) == ("KW-7", "d", "u0", "u0", 0.01, 0.03, 0, *zip("CDC"))
    assert hit.posterior == pytest.approx(1 / (1 + math.e))


@pytest.fixture
def keywords(tmp_path):
    """Words, pairs and triples from the references, with Kaldi's ids."""
    words = [
        w for line in (DEMO / "data/dev/text").read_text().splitlines() for w in line.split()[1:]
    ]
    known = {line.split()[0] for line in (GRAPH / "words.txt").read_text().splitlines()}
    runs = (words[place : place + 1 + place % 3] for place in range(0, len(words), 7))
    texts = sorted({" ".join(run) for run in runs if known.issuperset(run)})
    lines = [f"KW-{number:04} {text}\n" for number, text in enumerate(texts, 1)]
    (tmp_path / "keywords").write_text("".join(lines))
    return tmp_path / "keywords"


def kaldi_hits(text):
    rows = map(str.split, text.splitlines())
    return [(id, key, int(start), int(end), math.exp(-float(c))) for id, key, start, end, c in rows]


def test_kaldis_index_has_the_same_likely_hits(keywords, ours, recorded, tmp_path):
    script = f"""
    ln -s {KALDI_SOURCE}/egs/wsj/s5/{{steps,utils}} .; PATH=$PWD/utils:$PATH; mkdir kws
    awk '{{print $1, NR}}' $DEMO/data/dev/text > kws/utter_id
    sym2int.pl -f 2- $GRAPH/words.txt keywords | transcripts-to-fsts ark:- ark:kws/keywords.fsts
    steps/make_index.sh --acwt 0.0625 kws $GRAPH $DECODE kws/out >&2
    steps/search_index.sh kws kws/out >&2
    gunzip -c kws/out/result.*.gz | int2sym.pl -f 2 kws/utter_id | awk '$5 < 0.693' | sort
    """
    likely = recorded(lambda: Shell(tmp_path, [KALDI_BIN]).out(script), HAS_KALDI_SCRIPTS)
    theirs = kaldi_hits(likely.decode())
    mine = kaldi_hits(ours.text(f"{SEARCH} --lmwt 16 --format kaldi"))
    differences = [
        min((abs(p - q) for *same, first, last, q in mine
             if same == [id, key] and first < end and start < last), default=1)
        for id, key, start, end, p in theirs
    ]  # fmt: skip
    assert len(theirs) > 200 and sum(each < 0.05 for each in differences) > 0.99 * len(theirs)
    assert sum(hit[4] > 0.5 for hit in mine) == pytest.approx(len(theirs), rel=0.01)


def test_the_command_and_the_function_agree(keywords, ours):
    result = kaldi_py.search(DECODE, keywords, data=DEMO / "data/dev")
    printed = ours.text(f"{SEARCH} --data $DEMO/data/dev --json")
    stored = json.loads(printed)
    assert stored["hits"] == json.loads(json.dumps([hit._asdict() for hit in result.hits]))
    assert stored["num_hits"] == len(result.hits) > 200 and stored["version"] == 1
    assert stored["evaluation"]["best_path"]["right"] == result.evaluation.best_path.right > 100
    rows = [line.split("\t") for line in ours.text(SEARCH).splitlines()[1:]]
    assert [(r[0], float(r[2])) for r in rows] == [(hit.id, hit.start) for hit in result.hits]


def test_a_lexicon_gives_the_hits_that_word_boundaries_give(keywords, tmp_path):
    shutil.copytree(GRAPH, tmp_path / "graph")
    (tmp_path / "graph/phones/word_boundary.int").unlink()
    by_lexicon = kaldi_py.search(DECODE, keywords, graph=tmp_path / "graph", min_posterior=0.1)
    expected = kaldi_py.search(DECODE, keywords, min_posterior=0.1)
    assert [hit[:6] for hit in by_lexicon.hits] == [hit[:6] for hit in expected.hits]
    posteriors = [hit.posterior for hit in expected.hits]
    assert [hit.posterior for hit in by_lexicon.hits] == pytest.approx(posteriors, abs=1e-3)


def test_the_weights_are_those_that_the_lattices_give_today(keywords, ours, tmp_path):
    ours.out("cp -rL $DEMO/exp/tri1 .")
    decode = tmp_path / "tri1/decode_dev"
    assert kaldi_py.search(decode, keywords).weighting_origin == "the default"
    ours.out("kaldi-py score $DEMO/data/dev $GRAPH tri1/decode_dev")
    tuned = kaldi_py.search(decode, keywords).weighting
    test = kaldi_py.search(tmp_path / "tri1/decode_test", keywords, params_from=decode)
    assert tuned.lm_weight > 10 and test.weighting == tuned
    decode_again(ours, "tri1/decode_dev")
    assert kaldi_py.search(decode, keywords).weighting.lm_weight == 7


def test_a_long_recording_has_the_hits_of_its_parts(keywords, tmp_path):
    long = make_long_recording(tmp_path / "long", 1) / "exp/tri1/decode_test"
    whole = kaldi_py.search(long, ["the", "and"], min_posterior=0.2).hits
    parts = kaldi_py.search(DEMO / "exp/tri1/decode_test", ["the", "and"], min_posterior=0.2).hits
    posteriors = [hit.posterior for hit in parts[: len(whole)]]
    assert len(whole) > 10 and whole[-1].end > 50
    assert [hit.posterior for hit in whole] == pytest.approx(posteriors, abs=0.01)


def test_a_combination_can_be_searched(ours, tmp_path):
    systems = [DEMO / f"exp/{name}/decode_test" for name in ("tri1", "tri2")]
    ours.out(f"kaldi-py combine $DEMO/data/test {systems[0]} {systems[1]} both --graph $GRAPH")
    sure = [
        {(hit.utterance, round(hit.start)) for hit in kaldi_py.search(
            decode, ["the"], graph=GRAPH, lmwt=14, min_posterior=least).hits}
        for decode, least in ((systems[0], 0.99), (systems[1], 0.99), (tmp_path / "both", 0.9))
    ]  # fmt: skip
    assert len(sure[0] & sure[1]) > 20 and sure[0] & sure[1] <= sure[2]


def test_precision_and_recall_by_threshold(tmp_path):
    lattices = [
        sausage({1: 0.95, 2: 0.05}, 3, {1: 0.6, 2: 0.4}),
        sausage({1: 0.2, 2: 0.8}),
        sausage(1),
    ]
    decode = word_decode(tmp_path, lattices, ABCD, "u0 a c b\nu1 a\nu9 a\n")
    result = kaldi_py.search(decode, ["a"], data=tmp_path / "data", min_posterior=0.9)
    counts = {t: tuple(row) for t, row in result.evaluation.by_threshold.items()}
    assert counts[0.9] == (2, 1, 1) and counts[0.5] == (2, 2, 1) and counts[0.1] == (2, 3, 2)
    assert tuple(result.evaluation.best_path) == (2, 2, 1) and result.evaluation.values is None
    assert result.notes == [
        "the figures leave out 1 with no reference: u2",
        "the figures leave out 1 with a reference but no lattice: u9",
    ]


RTTM = "SPEAKER rec 1 0 9 <NA> <NA> s <NA>\n" + "".join(
    f"LEXEME rec 1 {start} 1 {word} lex s <NA>\n"
    for start, word in ((10, "a"), (12, "b"), (50, "a"))
)


@pytest.mark.parametrize(
    "times, left_out",
    [("rec A 10 1 a\nrec A 12 1 b\nrec A 50 1 a\n", 1), (RTTM, 1), ("u0 1 0 1 A\nu0 1 2 1 B\n", 0)],
)
def test_term_weighted_values_by_hand(times, left_out, tmp_path):
    lattice = sausage({1: 0.999, 3: 0.001}, {1: 0.6, 3: 0.4}, {2: 0.3, 3: 0.7}, *[4] * 27)
    decode = word_decode(tmp_path, [lattice], ABCD)
    (tmp_path / "data/segments").write_text("u0 rec 10 40\n")
    (tmp_path / "times").write_text(times)
    result = kaldi_py.search(
        decode, ["a", "b", "b a"], data=tmp_path / "data", reference_times=tmp_path / "times"
    )
    # In 30 s the thresholds are 0.983 for A and 0.910 for B. So only the sure A is taken, and B's
    # right hit ranks above A's false one once they are put on one scale.
    values = result.evaluation.values
    assert (values.atwv, values.mtwv, values.keywords, values.seconds) == pytest.approx(
        (0.5, 1, 2, 30)
    )
    b_threshold = 0.3 / (30 / 999.9 + 0.3 * 998.9 / 999.9)
    assert values.mtwv_threshold == pytest.approx(0.3 ** math.log(0.5, b_threshold), rel=1e-3)
    assert len(result.notes) == left_out and all("2 occurrences" in note for note in result.notes)


def test_atwv_is_that_of_compute_atwv_at_the_same_decisions(keywords, ours, tmp_path):
    """The references are another weighting's best paths, so that there are misses and alarms."""
    ours.out("kaldi-py transcribe $GRAPH $DECODE --lmwt 4 --format ctm > times")
    result = kaldi_py.search(DECODE, keywords, reference_times=tmp_path / "times", min_posterior=0)
    seconds, numbers = result.evaluation.values.seconds, defaultdict(lambda: len(numbers))
    expected, words = defaultdict(float), defaultdict(list)
    for hit in result.hits:
        expected[hit.id] += hit.posterior
    with open(tmp_path / "hits", "w") as file:
        for hit in sorted(result.hits, key=lambda hit: -hit.posterior):
            taken = hit.posterior * (seconds + 998.9 * expected[hit.id]) >= 999.9 * expected[hit.id]
            print(
                hit.id,
                numbers[hit.utterance],
                100 * hit.start,
                100 * hit.end,
                int(taken),
                file=file,
            )
    for key, _, start, length, word, _ in map(str.split, open(tmp_path / "times")):
        words[key].append(([word], 100 * float(start), 100 * (float(start) + float(length))))
    with open(tmp_path / "said", "w") as file:
        for id, *units in map(str.split, open(keywords)):
            for key, timed in words.items():
                for first, last in occurrences(units, [each[0] for each in timed]):
                    print(id, numbers[key], timed[first][1], timed[last][2], 1, file=file)
    atwv = float(ours.text(f"compute-atwv {seconds} ark:said ark:hits").split()[3])
    assert result.evaluation.values.atwv == pytest.approx(atwv, abs=2e-4) and 0.2 < atwv < 0.99


def test_overlapping_windows_give_each_hit_once(tmp_path):
    decode = word_decode(tmp_path, [sausage(1, 2, 1, 1), sausage(1, 1, 2, 1)], ABCD, "u0 a\nu1 a\n")
    data = tmp_path / "data"
    (data / "segments").write_text("u0 rec 0 4\nu1 rec 2 6\n")
    (data / "utt2spk").write_text("u0 one\nu1 one\n")
    (data / "ctm").write_text("".join(f"rec 1 {n} 1 {word}\n" for n, word in enumerate("abaaba")))
    result = kaldi_py.search(decode, ["a"], data=data, reference_times=data / "ctm")
    assert [(hit.recording, hit.start) for hit in result.hits] == [("rec", t) for t in (0, 2, 3, 5)]
    assert tuple(result.evaluation.best_path) == (4, 4, 4)
    assert result.evaluation.values.seconds == pytest.approx(6)
    (data / "utt2spk").write_text("u0 one\nu1 another\n")
    assert kaldi_py.search(decode, ["a"], data=data).num_hits == 6


def test_without_a_model_there_are_posteriors_but_no_times(keywords, ours, tmp_path):
    ours.out("cp -rL $DECODE decode")
    result = kaldi_py.search(tmp_path / "decode", keywords, graph=GRAPH, min_posterior=0.5)
    assert {hit.start for hit in result.hits} == {None} and "final.mdl" in result.notes[0]
    timed = kaldi_py.search(DECODE, keywords, min_posterior=0.5)
    assert result.num_hits == pytest.approx(timed.num_hits, rel=0.03)
    assert "final.mdl" in ours.error("kaldi-py search $GRAPH decode keywords --format kaldi")


def test_a_name_that_the_lexicon_joins(tmp_path):
    decode = word_decode(tmp_path, [sausage(1, 2), sausage(3)], ["NEW", "YORK", "__New_York"])
    hits = kaldi_py.search(decode, ["new york"]).hits
    assert [hit.words for hit in hits] == [("NEW", "YORK"), ("__New_York",)]


def test_keywords_on_standard_input(ours):
    assert "[ISRAEL]" in ours.text("echo israel | kaldi-py search $DECODE -")


def test_words_that_are_not_utf8(ours, tmp_path):
    word_decode(tmp_path, [sausage(1, 2)], ["北京".encode("gbk"), "大学".encode("gbk")])
    (tmp_path / "utf8").write_text("京大\n")
    (tmp_path / "gbk").write_bytes("北京\n".encode("gbk"))
    assert "--encoding gbk" in ours.error("kaldi-py search decode utf8")
    assert "[北京 大学]" in ours.text("kaldi-py search decode utf8 --encoding gbk")
    assert "[北京] 大学".encode("gbk") in ours.out("kaldi-py search decode gbk")
    assert "--encoding gbk" in ours.error("kaldi-py search decode gbk --json")


@pytest.mark.parametrize("format", ["text", "json", "kaldi"])
def test_an_output_replaces_only_an_earlier_one(format, keywords, ours, tmp_path):
    before = keywords.read_bytes()
    assert "keywords exists" in ours.error(f"{SEARCH} --format {format} -o keywords")
    assert "hits" in ours.text(
        f"{SEARCH} --format {format} -o out; {SEARCH} --format {format} -o out"
    )
    written = (tmp_path / "out").read_bytes()
    assert written == ours.out(f"{SEARCH} --format {format}") and keywords.read_bytes() == before
    keywords.write_text("\n \n")
    assert "keywords is empty" in ours.error(f"{SEARCH} --format {format} -o out")
    assert (tmp_path / "out").read_bytes() == written


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("$GRAPH $DECODE", "the file of keywords"),
        ("$DECODE absent", "absent"),
        ("$DECODE keywords --min-posterior 50", "between 0 and 1"),
        ("$DECODE keywords --data $DEMO/data/test", "covers none of the lattices"),
        ("$DECODE keywords --data $DEMO/data/dev --frame-shift 0.03", "--frame-shift 0.01"),
        ("$DECODE keywords --reference-times keywords", "keywords: line 1"),
        ("shifted $DECODE keywords", "do not spell the words"),
    ],
)
def test_slips_are_refused(arguments, cause, keywords, ours):
    if "shifted" in arguments:
        ours.out(
            "cp -rL $GRAPH shifted; cd shifted/phones; awk '$1{$1++;$2++}1' align_lexicon.int >x"
        )
        ours.out("cd shifted/phones; mv x align_lexicon.int")
    assert cause in ours.error(f"kaldi-py search {arguments}")


def test_a_damaged_lattice_is_named(tmp_path):
    with pytest.raises(KaldiPyError, match="lat.1.gz: utterance u1: .*cycle"):
        kaldi_py.search(word_decode(tmp_path, ["A", "cycle"], ABCD), ["a"])
