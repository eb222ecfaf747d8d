"""The report's figures, through its JSON."""

import json
import re
import string

import pytest
from support import DECODE, DEMO, GRAPH, needs_corpus
from support.recipe import add_filter, lay_out, make_up, replace

from kaldi_py.reporting.render.wording import ASSETS


@pytest.fixture
def report(ours):
    def run(arguments):
        return json.loads(
            ours.out(f"kaldi-py report --json {arguments}"), parse_constant=pytest.fail
        )

    return run


@pytest.fixture
def of_texts(report, tmp_path):
    def run(reference, hypothesis, options="", **files):
        for name, text in {"ref": reference, "hyp": hypothesis, **files}.items():
            replace(tmp_path / name, text)
        return report(f"ref hyp {options}")

    return run


def notes(result):
    return {note["kind"]: note["evidence"] for note in result["notes"]}


def groups(result, name):
    (breakdown,) = (each for each in result["breakdowns"] if each["name"] == name)
    return [(group["label"], group["errors"], group["words"]) for group in breakdown["groups"]]


def test_totals_mistakes_and_positions(of_texts):
    result = of_texts("u1 a b c d e\nu2 a b\nu3 f\n", "u1 x b c d\nu2 x b y\nu3 f\n")
    assert (result["percent"], result["errors"], result["wrong_sentences"]) == (50, 4, 2)
    assert {kind: [list(m.values()) for m in ms] for kind, ms in result["commonest"].items()} == {
        "substitutions": [["a", "x", 2, 2]],
        "deletions": [["e", "", 1, 1]],
        "insertions": [["", "y", 1, 1]],
    }
    assert [list(place.values()) for place in result["positions"]] == [
        ["first", 3, 2, 0, 0],
        ["early", 1, 0, 0, 0],
        ["middle", 1, 0, 0, 0],
        ["late", 1, 0, 0, 0],
        ["last", 2, 0, 1, 1],
    ]


def test_worst_utterances_come_first_and_are_marked(of_texts):
    result = of_texts("u1 a\nu2 a b c d\nu3 a b\nu4\nu5 a\n", "u1 w x y z\nu2 a\nu4 x\nu5 a\n")
    assert [(u["key"], u["mark"], u["steps"]) for u in result["utterances"]] == [
        ("u1", "runaway", "SIII"),
        ("u2", "swallowed", "CDDD"),
        ("u3", "missing", "DD"),
        ("u4", "runaway", "I"),
        ("u5", None, "C"),
    ]
    bands = {band: count for band, count in result["distribution"]["bands"].items() if count}
    assert bands == {"0": 1, "≤80": 1, "≤100": 1, ">100": 2}
    assert notes(result)["missing"] == {"count": 1, "out_of": 5, "keys": ["u3"], "percent": 400 / 3}


def test_a_data_directory_gives_every_kind_of_group(of_texts, tmp_path):
    (tmp_path / "data").mkdir()
    files = {
        "data/utt2spk": "\ufeffu1 10\r\nu2 10\r\n\r\nu3 9\r\n",
        "data/spk2gender": "10 f\n9 m\n",
        "data/segments": "u1 r 0 1.5\nu2 r 2 3.5\nu3 r 4 -1\n",
        "data/utt2snr": "u1 10\nu2 -5\nu3 NA\n",
        "data/utt2snr.bak": "u1 1\nu1 2\n",
        "rooms": "u1 big hall\nu2 car\n",
    }
    texts = "u1 a b\nu2 a b\nu3 a b\n", "u1 a b\nu2 a x\nu3 x x\n"
    result = of_texts(*texts, "--data data --by rooms", **files)
    assert groups(result, "speaker") == [("9", 2, 2), ("10", 1, 4)]
    assert groups(result, "gender") == [("m", 2, 2), ("f", 1, 4)]
    assert groups(result, "duration") == [("1.5", 1, 4), (None, 2, 2)]
    assert groups(result, "snr") == [("-5", 1, 2), ("10", 0, 2), (None, 2, 2)]
    assert groups(result, "rooms") == [("car", 1, 2), ("big hall", 0, 2), (None, 2, 2)]


def test_many_numbers_fall_into_ranges(of_texts):
    text = "".join(f"u{n} a\n" for n in range(20))
    values = "".join(f"u{n} {n * n / 3}\n" for n in range(20))
    result = of_texts(text, text.replace("u19 a", "u19"), "--by utt2x", utt2x=values)
    assert groups(result, "x")[::4] == [("0 – 3", 0, 4), ("85.33 – 120.33", 1, 4)]


def test_keywords_and_phrases(of_texts):
    reference = "u1 not new york\nu2 new york is not\nu3 Not\n"
    hypothesis = "u1 not new york not\nu2 new big york is now\nu3 not\n"
    result = of_texts(reference, hypothesis, "--keywords k --ignore-case", k="NOT\r\n\nnew york\nz")
    assert sorted(tuple(each.values()) for each in result["keywords"]["each"]) == [
        ("new york", 2, 1, 1, 100, 50, "new york"),
        ("not", 3, 3, 2, 200 / 3, 200 / 3, "NOT"),
        ("z", 0, 0, 0, None, None, "z"),
    ]
    assert result["keywords"]["total"]["recall"] == 60


def test_chinese_in_gbk_by_mixed_units(of_texts):
    texts = (text.encode("gbk") for text in ("u1 我 想 喝 coffee\n", "u1 我想 喝toffee\n"))
    options = "--unit mixed --encoding gbk --keywords k --lang zh"
    result = of_texts(*texts, options, k="想喝".encode("gbk"))
    assert (result["errors"], result["words"], result["interval"]) == (1, 4, None)
    assert result["by_script"]["Latin"]["percent"] == 100
    assert result["keywords"]["total"]["correct"] == 1


def test_bytes_that_are_no_text_and_terminal_codes_stay_harmless(of_texts, ours):
    texts = b"u\xff1 a\xff \x1b[2J\n", b"u\xff1 b\xff c\n"
    assert of_texts(*texts, "--format kaldi")["errors"] == 2
    assert "\\x1b[2J → c" in ours.text("kaldi-py report ref hyp --format kaldi --html page.html")


def test_a_decode_has_the_figures_of_scoring(report, ours, tmp_path):
    lay_out(tmp_path)
    afresh = report("data graph decode")
    assert not list(tmp_path.glob("decode/*_*_*"))
    line = ours.text("kaldi-py score data graph decode").splitlines()[0]
    assert ours.text("kaldi-py report decode").startswith(line[: line.index("]")])
    chosen = afresh["grid"]["chosen"]
    assert line.endswith(f"wer_{chosen['lm_weight']}_{chosen['penalty']}")
    for cell in afresh["grid"]["cells"]:
        stored = (tmp_path / f"decode/wer_{cell['lm_weight']}_{cell['penalty']}").read_text()
        assert f"%WER {cell['percent']:.2f}" in stored
    kaldi_interval = (tmp_path / "decode/scoring_kaldi/wer_details/wer_bootci").read_text()
    ends = map(float, re.findall(r"[\d.]+", kaldi_interval)[-2:])
    assert afresh["interval"] == pytest.approx(list(ends), abs=0.4)

    as_scored = report("decode --data data --graph graph")
    assert as_scored | {"sources": afresh["sources"]} == afresh
    ours.out("rm -r graph decode/lat.*.gz")
    alone = report("decode")
    assert groups(alone, "speaker") == groups(afresh, "speaker")
    assert "no_graph" in notes(alone) and alone["lattices"] is None


def test_the_places_of_a_recipe_are_found(report):
    result = report("$DECODE")
    assert result["sources"]["graph"] == str(GRAPH)
    assert result["sources"]["reference"] == str(DEMO / "data/dev/text")
    assert [b["name"] for b in result["breakdowns"]] == ["speaker", "duration", "length"]


def test_oracle_and_depth_are_those_of_kaldi(report, kaldi, tmp_path):
    lattices = report("$DECODE")["lattices"]
    # No id stands for an unknown word, since <UNK> in its place is an error too.
    ids = dict(line.split() for line in (GRAPH / "words.txt").read_text().splitlines())
    rows = map(str.split, (DECODE / "../../../data/dev/text").read_text().splitlines())
    lines = (" ".join([key, *(ids.get(word, "99999") for word in words)]) for key, *words in rows)
    replace(tmp_path / "ref.int", "\n".join(lines) + "\n")
    log = kaldi(
        "gunzip -c $DECODE/lat.*.gz > lat; (lattice-oracle ark:lat ark:ref.int ark:/dev/null;"
        "lattice-depth ark:lat) 2>&1 | grep -o 'Overall.*'"
    ).decode()
    assert f"[ {lattices['oracle']['errors']} / {lattices['words']}," in log
    depth = re.search(r"density is ([\d.]+)", log)[1]
    assert lattices["depth"] == pytest.approx(float(depth), abs=1e-3)


# At LM weight 10 the paths are, best first: 天气 好, 天汽 好, 天 好.
LATTICE = "{}\n0 1 1 0,0,1\n0 1 2 0,10,1\n0 1 3 0,20,1\n1 2 4 0,0,1\n2 3 5 0,0,1\n3\n\n"
WORDS = [word.encode() for word in ("天气", "天汽", "天", "好", "<SIL>")]


@pytest.fixture
def toy(tmp_path):
    text = "u1 天气 好\nu2 天汽 好\nu3 天 好\nu4 天空 好\n".encode()
    make_up(tmp_path, text, ["".join(LATTICE.format(f"u{n}") for n in (1, 2, 3, 4))], WORDS)
    add_filter(tmp_path, "wer_hyp_filter", "#!/bin/sh\nsed 's/<SIL>//'\n")
    return tmp_path


def test_nbest_runner_up_confidence_and_unknown_words(report, toy):
    result = report("data graph decode --lmwt 10")
    lattices = result["lattices"]
    assert [choice["errors"] for choice in lattices["nbest"][:3]] == [3, 2, 1]
    assert (lattices["oracle"]["errors"], lattices["depth"]) == (1, pytest.approx(5 / 3))
    assert lattices["runner_up"] == {"wrong": 3, "right": 1, "better": 1}
    assert [list(each.values()) for each in lattices["confidence"]["bins"]] == [
        [4, pytest.approx(0.665, abs=1e-3), 0.25],
        [4, pytest.approx(1), 1],
    ]
    unknown = result["out_of_vocabulary"]
    assert unknown["commonest"] == [{"word": "天空", "count": 1, "heard_as": "天气"}]
    assert groups(result, "frames") == [("3", 3, 8)]
    assert not result["notes"]


def test_lattices_are_measured_in_the_units_of_the_report(report, toy):
    lattices = report("data graph decode --unit char")["lattices"]
    assert (lattices["words"], lattices["confidence"]["words"]) == (11, 12)
    assert (lattices["nbest"][0]["errors"], lattices["oracle"]["errors"]) == (3, 1)


def test_results_of_a_filter_that_is_gone_are_told_from_the_lattices(report, ours, toy):
    ours.out("kaldi-py score data graph decode; rm local/*")
    result = report("decode")
    assert (result["percent"], notes(result)["stale"]["changed"]) == (87.5, ["filters"])
    ours.out("rm decode/kaldi_py.json")
    result = report("decode --data data --graph graph")
    assert (result["percent"], notes(result)["other_hypotheses"]) == (37.5, {"percent": 87.5})
    assert notes(report("data graph decode"))["differs"] == {"file": "wer_7_0.0", "percent": 37.5}


def test_a_partial_decode_is_marked(report, ours, toy):
    ours.out("echo u5 a b >> data/text")
    assert "[ 3 / 8, 0 ins, 0 del, 3 sub ] [PARTIAL]" in ours.text(
        "kaldi-py report data graph decode"
    )
    assert notes(report("data graph decode"))["partial"]["percent"] == 50
    assert report("data graph decode --mode all")["percent"] == 50


def test_a_lattice_with_no_consistent_times_is_left_out_by_name(report, tmp_path):
    make_up(
        tmp_path, b"u1 a\nu2 a\n", ["u1\n0 1 1 0,0,1\n0 1 1 1,0,1_1\n1\n\nu2\n0 1 1\n1\n\n"], [b"a"]
    )
    result = report("data graph decode")
    assert notes(result)["refused_lattices"]["key"] == "u1"
    assert (result["lattices"]["utterances"], result["lattices"]["depth"]) == (1, None)


def test_a_cell_chosen_on_dev_is_kept(report, ours, tmp_path):
    lay_out(tmp_path)
    ours.out("mkdir dev; echo '%WER 1.00 [ 1 / 100, 0 ins, 0 del, 1 sub ]' > dev/wer_20_2.0")
    grid = report("data graph decode --params-from dev")["grid"]
    assert (grid["chosen"]["lm_weight"], grid["chosen_on"], len(grid["cells"])) == (20, "dev", 34)
    ours.out("kaldi-py score --params-from dev data graph decode")
    recorded = report("decode")["grid"]
    assert recorded["chosen"] == grid["chosen"] and recorded["chosen_on"].endswith("/dev")


def test_real_time_factor_weighs_the_jobs_by_their_audio(report, tmp_path):
    lay_out(tmp_path)
    (tmp_path / "decode/log").mkdir()
    logs = (
        "LOG Time taken 10s: real-time factor assuming 100 frames/sec is 0.1",
        "Timing stats: real-time factor for offline decoding was 0.3 = 90 seconds  / 300 seconds.",
        "LOG Time taken 99s: real-time factor assuming 100 frames/sec is 9",
    )
    for job, line in enumerate(logs, 1):
        (tmp_path / f"decode/log/decode.{job}.log").write_text(line)
    assert report("data graph decode")["real_time_factor"] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("kaldi-py report decode", "name its data and graph directories"),
        ("kaldi-py report data/text", "give the hypotheses too"),
        ("kaldi-py report data", "data is no decode directory"),
        ("kaldi-py report data graph decode --format trn", "--format is for text files"),
        ("kaldi-py report data graph decode -o page.html", "different files"),
        ("kaldi-py report data decode", "give DECODE, or"),
        ("kaldi-py report data/text absent", "absent"),
        ("kaldi-py report data/text data/text --graph graph", "for a decode directory"),
        ("kaldi-py report data/text data/text --keywords /dev/null", "has no keywords"),
        ("kaldi-py report data graph decode --params-from data", "data has not been scored"),
        ("echo u1 x >> data/utt2spk; kaldi-py report data graph decode", "listed twice"),
        ("sed -i '$d' graph/words.txt; kaldi-py report data graph decode", "word id 5"),
        ("truncate -s 40 decode/lat.1.gz; kaldi-py report data graph decode", "lat.1.gz"),
    ],
)
def test_bad_input(ours, toy, script, message):
    assert message in ours.error(script + " --html page.html")
    assert not (toy / "page.html").exists()


def test_both_languages_have_the_same_sentences_and_fields():
    def outline(entry):
        if isinstance(entry, dict):
            return {key: outline(value) for key, value in entry.items()}
        sentence = "".join(entry)
        return {name for _, name, _, _ in string.Formatter().parse(sentence)} - {None, "units"}

    english, chinese = (json.loads((ASSETS / f"{name}.json").read_bytes()) for name in ("en", "zh"))
    del english["scripts"], chinese["scripts"]
    assert outline(english) == outline(chinese)


@needs_corpus
def test_the_published_result_of_a_decode_with_logs(report):
    result = report("$CORPUS/kjv/data/test $CORPUS/kjv/lang $CORPUS/kjv/exp/tri1/decode_test")
    assert (result["errors"], result["grid"]["chosen"]["lm_weight"]) == (1129, 14)
    assert result["lattices"]["nbest"][0]["errors"] == 1129
    assert result["real_time_factor"] == pytest.approx(0.092, abs=0.001)
