"""`kaldi_py.wer` and `kaldi-py wer`: counts, units, normalisation, and what they say."""

import json
import random
import re
import shutil
import subprocess
import sys

import pytest
from support import CORPUS, DEMO, Shell, needs_corpus
from wcwidth import wcswidth

from kaldi_py import KaldiPyError, wer

SCORED = ["aishell-tri", "hakka-chain", "imda-chain-hotword", "indonesian-mono"]
SCLITE = "sctk sclite -r ref trn -h hyp trn -i spu_id -s -o pra stdout | grep -E '^(id|Scores)'"


def split_of(result):
    counts = result.counts
    return counts.words, counts.substitutions, counts.deletions, counts.insertions


def fraction(result):
    return result.counts.errors, result.counts.words


def read(path):
    lines = (line.partition(" ") for line in path.read_text(encoding="utf-8").splitlines())
    return {key: text for key, _, text in lines}


def write(directory, **texts):
    for name, text in texts.items():
        (directory / name).write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options", "expected"),
    [
        ("a b", "b c", {}, (2, 0, 1, 1)),
        ("a b c d e", "d e x y z", {}, (5, 5, 0, 0)),
        ("a b c d e", "d e x y z", {"sclite": True}, (5, 0, 3, 3)),
        (["a", "b c d e f g h i j"], ["x", "b c d e f g h i j"], {}, (10, 1, 0, 0)),
        ({"u1": "", "u2": "a b"}, {"u1": "x", "u2": "a b"}, {}, (2, 0, 0, 1)),
        ({"u1": "a b", "u2": "c d"}, {"u1": "a b"}, {}, (4, 0, 2, 0)),
        ({"u1": "a b", "u2": "c d"}, {"u1": "a b"}, {"mode": "present"}, (2, 0, 0, 0)),
        ("a\tb\r\n", "a b", {}, (2, 0, 0, 0)),
        ("\ufeffa\u3000b", "a b", {}, (2, 0, 0, 0)),
        ("voilà x", "voilà x", {}, (2, 0, 0, 0)),
        ("x^{2} b", "x b", {}, (2, 1, 0, 0)),
        ("今天 天气 好", "今天天 汽好", {}, (3, 2, 1, 0)),
        ("今天 天气 好", "今天天 汽好", {"unit": "char"}, (5, 1, 0, 0)),
        ("我 想 喝 coffee", "我想 喝toffee", {"unit": "mixed"}, (4, 1, 0, 0)),
        ("我 想 喝 coffee", "我想 喝toffee", {"unit": "char"}, (9, 1, 0, 0)),
        ("škoda", "skoda", {"unit": "mixed"}, (1, 1, 0, 0)),
        ("好<unk>好", "好好", {"unit": "char"}, (3, 0, 1, 0)),
        ("\ue000\ue001好", "\ue000\ue002好", {"unit": "mixed"}, (3, 1, 0, 0)),
        ("we { will not / won't } go { uh / @ }", "we won't go", {"sclite": True}, (3, 0, 0, 0)),
        (
            "{十/ten} 个，{嗯/@}",
            "十个",
            {"sclite": True, "unit": "char", "ignore_punctuation": True},
            (2, 0, 0, 0),
        ),
        ("A b", "a b", {"sclite": True}, (2, 0, 0, 0)),
        ("A b", "a b", {"sclite": True, "ignore_case": False}, (2, 1, 0, 0)),
        ("book a flight to shanghai for", "book the flight two shang hai", {}, (6, 4, 0, 0)),
        ("a", "x y z", {}, (1, 1, 0, 2)),
        ([["a", "b"]], [("a", "c")], {}, (2, 1, 0, 0)),
    ],
)
def test_cases_from_the_field(reference, hypothesis, options, expected):
    result = wer(reference, hypothesis, **options)
    assert split_of(result) == expected
    assert result.percent == 100 * sum(expected[1:]) / expected[0]


def test_a_long_recording():
    words = [f"w{n % 5000}" for n in range(130_000)]
    heard = ["x" if n % 10 == 0 else word for n, word in enumerate(words)]
    assert wer(" ".join(words), " ".join(heard)).percent == 10


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options"),
    [
        ("Straße ÉTÉ", "STRASSE été", {"ignore_case": True}),
        ("ＡＢ１ e\u0301", "AB1 é", {"nfkc": True}),
        ("“Well-known,” he’s said.", "Well known he's said", {"ignore_punctuation": True}),
        ("你好，世界。", "你好世界", {"ignore_punctuation": True, "unit": "char"}),
        ("a <UNK> b [noise]", "uh a b", {"ignore": "<unk> [noise] UH", "ignore_case": True}),
        ("嗯好", "好", {"ignore": ["嗯"], "unit": "mixed"}),
        (
            "colour, I will not",
            "color, I won't",
            {"replace": {"colour": "color", "will not": "won't", "will": "x"}},
        ),
        ("傢具", "家具", {"replace": {"傢": "家"}, "unit": "char"}),
        ("21 and 101", "twenty-one and a hundred and one", {"numbers": "en"}),
        ("nineteen ninety nine", "1999", {"numbers": "en"}),
        (
            "1,200 3.10 5% $1",
            "one thousand two hundred three point one zero five percent one dollar",
            {"numbers": "en"},
        ),
        ("the 2nd 007 -4", "the second oh oh seven minus four", {"numbers": "en"}),
        ("2024年有200个", "二零二四年有两百个", {"numbers": "zh", "unit": "char"}),
        (
            "打110涨3.5%到1/3",
            "打幺幺零涨百分之三点五到三分之一",
            {"numbers": "zh", "unit": "mixed"},
        ),
        ("１２ 个", "十二 个", {"numbers": "zh", "nfkc": True}),
    ],
)
def test_normalisation_applies_on_request_to_both_sides(reference, hypothesis, options):
    assert wer(reference, hypothesis, unit=options.get("unit", "word")).counts.errors
    assert wer(reference, hypothesis, **options).counts.errors == 0
    assert wer(hypothesis, reference, **options).counts.errors == 0


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options"),
    [
        ("we're", "were", {"ignore_punctuation": True}),
        ("3.5", "3 5", {"ignore_punctuation": True}),
        ("-5", "5", {"ignore_punctuation": True}),
        ("<unk>", "unk", {"ignore_punctuation": True}),
        ("uh-huh a", "huh a", {"ignore": "uh", "ignore_punctuation": True}),
        ("colours", "colors", {"replace": {"colour": "color"}}),
        ("21", "twenty two", {"numbers": "en"}),
        ("mp3", "mpthree", {"numbers": "en"}),
        ("9" * 5000, "nine", {"numbers": "en"}),
        ("12", "二十", {"numbers": "zh"}),
    ],
    ids=lambda value: str(value)[:12],
)
def test_normalisation_keeps_real_errors(reference, hypothesis, options):
    assert wer(reference, hypothesis, **options).counts.errors


def test_the_alignment_is_one_level_down():
    result = wer({7: "a b", "x y": "c", "gone": "d"}, {"x y": "c e", 7: "a z", None: "f"})
    assert [(u.key, u.steps) for u in result.utterances] == [
        (7, [("C", "a", "a"), ("S", "b", "z")]),
        ("x y", [("C", "c", "c"), ("I", "", "e")]),
        ("gone", [("D", "d", "")]),
    ]
    assert (result.missing, result.unreferenced) == (["gone"], [None])
    assert sum(u.counts for u in result.utterances) == result.counts


def test_long_lists_are_counted_as_short_ones_are():
    rng = random.Random(0)
    words = [
        "a",
        "b",
        "ab",
        "abcdefg",
        "abcdefgh",
        "abcdefghi",
        "好",
        "\x01",
        "\t",
        "\n",
        "\u3000",
        "",
    ]
    openings = [" ".join(rng.choices(words, k=rng.randrange(8))) for _ in range(9000)]
    reference, hypothesis = (
        [" ".join([opening, *rng.choices(words, k=rng.randrange(5))]) for opening in openings]
        for _ in range(2)
    )
    result = wer(reference, hypothesis)
    assert result.counts == wer(dict(enumerate(reference)), dict(enumerate(hypothesis))).counts
    assert sum(u.counts for u in result.utterances) == result.counts


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options", "message"),
    [
        ({"u1": "a b"}, {"v1": "a b"}, {}, "'u1'.*'v1'"),
        (["a", "b"], ["a"], {}, "2 and 1"),
        ("", "a", {}, "no words"),
        ([""] * 5000, ["a"] * 5000, {}, "no words"),
        ("a", "a", {"unit": "phone"}, "word, char or mixed"),
        ("a { b", "a", {"sclite": True}, "braces"),
        ("a", "a", {"replace": {"A": "b", "a": "c"}, "ignore_case": True}, "two different"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_input_is_refused(reference, hypothesis, options, message):
    with pytest.raises(KaldiPyError, match=message):
        wer(reference, hypothesis, **options)


@pytest.mark.parametrize("sides", [({"u": "a"}, ["a"]), ([None], ["a"]), ({"a"}, {"a"})])
def test_what_cannot_be_paired_is_refused(sides):
    with pytest.raises(TypeError):
        wer(*sides)


def test_file_names_are_not_scored_as_sentences(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, **{"ref.txt": "u1 a b\n", "hyp.txt": "u1 a c\n", "yes": ""})
    for names in (("ref.txt", "hyp.txt"), ("ref.txt", "mistyped.txt")):
        with pytest.raises(KaldiPyError, match=r"pathlib.Path\('ref.txt'\)"):
            wer(*names)
    assert wer(tmp_path / "ref.txt", tmp_path / "hyp.txt").percent == 50
    assert (wer("yes", "no").percent, wer("yes", "yes").percent) == (100, 0)


def test_importing_the_package_imports_nothing_else():
    code = "import sys, kaldi_py; print([m for m in sys.modules if m.startswith('kaldi_py.')])"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"[]\n"


def test_mixed_rate_per_script():
    scripts = wer("我 想 喝 coffee", "我要喝 toffee now", unit="mixed").by_script
    assert {name: (n.errors, n.words) for name, n in scripts.items()} == {
        "Han": (1, 3),
        "Latin": (2, 1),
    }


@pytest.mark.parametrize(
    ("reference", "hypothesis", "causes", "left"),
    [
        ("THE CAT SAT", "the cat sit", ("case",), (1, 3)),
        ("Yes.", "yes", ("case", "punctuation"), (0, 1)),
        ("ＯＫ go", "OK go", ("width",), (0, 2)),
        ("今天 天气 好", "今天天 汽好", ("segmentation",), (1, 5)),
        ("今天天气好", "今天天汽好", ("segmentation",), (1, 5)),
        ("وَلَدٌ صَغِيرٌ", "ولد صغير", ("marks",), (0, 2)),
        ("wo\u200brd", "word", ("marks",), (0, 1)),
        ("我們 在 車站 見面", "我们 在 车站 见面", ("traditional",), (0, 4)),
        ("İki Ilık KAPI", "iki ılık kapı", ("turkish-case",), (0, 3)),
        ("打开 ▁MUSIC▁PLAYER", "打开 MUSIC PLAYER", ("pieces",), (0, 3)),
        ("hel@@ lo", "hello", ("pieces",), (0, 1)),
        ("in nineteen o six", "in 1906", ("numbers",), (0, 4)),
        ("uh i do not know", "I don't know.", ("case", "punctuation", "wording"), (0, 4)),
        ("วันนี้อากาศดีมาก", "วันนี้อากาศดีมาข", ("segmentation",), (1, 16)),
        ("my notebook is red", "my note book is bed", ("segmentation",), (1, 4)),
    ],
)
def test_errors_of_writing_are_named(reference, hypothesis, causes, left):
    cause = wer(reference, hypothesis).cause
    assert (cause.causes, (cause.errors, cause.words)) == (causes, left)
    if cause.changes:
        assert fraction(wer(reference, hypothesis, **cause.changes)) == left


def test_a_large_set_is_diagnosed_on_a_sample():
    rng = random.Random(0)
    heard = [rng.choice(["A b c d", "A b c x"]) for _ in range(20_000)]
    result = wer(["a b c d"] * len(heard), heard)
    assert (result.cause.causes, result.cause.is_estimate) == (("case",), True)
    assert result.cause.percent == pytest.approx(12.5, abs=0.7)
    assert "the WER is about 1" in str(result)


def test_a_table_that_matches_nothing_is_remarked_on():
    assert "replace_letters=" in str(wer("всё", "все", replace={"ё": "е"}))
    assert not wer("всё", "все", replace={"всё": "все"}).notes


@pytest.mark.parametrize("unit", ["word", "mixed"])
def test_the_command_and_the_function_agree(ours, tmp_path, unit):
    write(tmp_path, ref='u1 A "b\\ 好\nu2\n好3 c\nu4 d\n', hyp="u1 a 好 \x1b\nu2 x\nu4 d\nu5 e\n")
    result = wer(tmp_path / "ref", tmp_path / "hyp", unit=unit)
    ours.out(f"kaldi-py wer --unit {unit} --json ref hyp -o out.json")
    data = json.loads((tmp_path / "out.json").read_bytes())
    assert data == json.loads(json.dumps(result.as_dict())) and data["version"] == 1
    assert "is not an error rate" in ours.error("cp hyp other; kaldi-py wer ref hyp -o other")


@pytest.mark.parametrize(
    "pair", [("the cat sat", "a hat sit"), ("今天 很好", "今日 很好"), (". ,", "a")]
)
def test_real_errors_are_not_excused(pair):
    assert wer(*pair).cause is None


def sclite_splits(output):
    """Words, substitutions, deletions and insertions for each utterance id."""
    rows = re.findall(r"id: \((.*)\)\nScores: \(.*\) (\d+) (\d+) (\d+) (\d+)", output.decode())
    return {key: (int(c) + int(s) + int(d), int(s), int(d), int(i)) for key, c, s, d, i in rows}


def write_trn(directory, reference, hypothesis):
    for name, texts in (("ref", reference), ("hyp", hypothesis)):
        write(directory, **{name: "".join(f"{text} (s-{n})\n" for n, text in enumerate(texts))})


def our_splits(directory):
    result = wer(directory / "ref", directory / "hyp", sclite=True, ignore_case=False)
    return {u.key: split_of(u) for u in result.utterances}


def test_same_as_sclite_on_random_alternatives(tmp_path, recorded):
    rng = random.Random(1)

    def phrase(length, depth):
        def item():
            if not depth or rng.random() < 0.7:
                return rng.choice("abcd")
            branches = [
                phrase(rng.randrange(3), depth - 1) or "@" for _ in range(rng.randint(2, 3))
            ]
            return "{ " + " / ".join(branches) + " }"

        return " ".join(item() for _ in range(length))

    references = [phrase(rng.randint(1, 8), n % 3) for n in range(1500)]
    write_trn(tmp_path, references, [phrase(rng.randrange(9), 0) for _ in references])
    theirs = recorded(lambda: Shell(tmp_path, []).out(SCLITE), bool(shutil.which("sctk")))
    assert our_splits(tmp_path) == sclite_splits(theirs)


def published(name):
    folder = CORPUS / name / "published/scoring_kaldi"
    return folder / "test_filt.txt", folder / "penalty_0.0/12.txt"


def published_lists(name):
    reference, hypothesis = map(read, published(name))
    keys = [key for key in reference if key in hypothesis]
    return [reference[key] for key in keys], [hypothesis[key] for key in keys]


@needs_corpus
@pytest.mark.parametrize("name", SCORED)
def test_same_as_compute_wer_on_real_decodes(ours, name):
    reference, hypothesis = published(name)
    printed = ours.text(f"kaldi-py wer --mode present {reference} {hypothesis}").splitlines()
    assert printed[:2] == (CORPUS / name / "published/wer_12_0.0").read_text().splitlines()[-3:-1]


@needs_corpus
@pytest.mark.parametrize("name", SCORED)
def test_same_as_jiwer_on_real_decodes(name):
    theirs = pytest.importorskip("jiwer").process_words(*published_lists(name))
    assert wer(*published_lists(name)).rate == theirs.wer


@needs_corpus
@pytest.mark.skipif(not shutil.which("sctk"), reason="needs sclite")
@pytest.mark.parametrize("name", SCORED)
def test_same_as_sclite_on_real_decodes(tmp_path, name):
    write_trn(tmp_path, *published_lists(name))
    assert our_splits(tmp_path) == sclite_splits(Shell(tmp_path, []).out(SCLITE))


def test_the_command_states_its_rules_and_what_was_missing(ours, tmp_path):
    write(tmp_path, ref="u1 A b\nu2 c d\n", hyp="u1 a b\nu3 e\n", table="b\tc\n")
    assert ours.text("kaldi-py wer --ignore-case --replace table ref - < hyp") == (
        "%WER 50.00 [ 2 / 4, 0 ins, 2 del, 0 sub ]\n"
        "%SER 50.00 [ 1 / 2 ]\n"
        "unit: words; normalisation: case ignored, replacement table (1)\n"
        "Utterances with no hypothesis, counted as deletions: 1 (u2).\n"
        "Not scored, for lack of a reference: 1 (u3).\n"
        "read as: kaldi\n"
    )
    partial = ours.text("kaldi-py wer --mode present ref hyp")
    assert partial.startswith("%WER 50.00 [ 1 / 2, 0 ins, 0 del, 1 sub ] [PARTIAL]\n")
    assert "is case. Without that, the WER is 0.00 [ 0 / 2 ]; use --ignore-case." in partial


def test_lower_cased_hypotheses_of_a_real_set(ours):
    swap = "awk '{key = $1; $1 = \"\"; print key, ($0 == tolower($0) ? toupper($0) : tolower($0))}'"
    text = DEMO / "data/dev/text"
    data = json.loads(ours.out(f"{swap} {text} | kaldi-py wer --json {text} -"))
    assert data["percent"] == 100
    assert (data["cause"]["causes"], data["cause"]["errors"]) == (["case"], 0)
    assert sum(len(utterance["steps"]) for utterance in data["utterances"]) == data["words"]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options"),
    [
        ("u1 好 b\nu2 c\n", "u2\nu1 好 x\n", ""),
        ("\ufeffu1\t好 b\r\n\r\nu2 c", "u1 好\u3000x\nu2\n", ""),
        (";; a comment\n好 b (u1)\nc (u2)\n", " (u2)\n好 x (u1)\n", ""),
        ("好 b (u1)\nc (u2)\n", "u1 好 x\nu2\n", ""),
        ("c\n好 b\n\n", "\n好 x\n", "--format lines"),
        ("好 b\n好\n", "好 x\n\n", ""),
        ("u1 好 b\nu2 c\n".encode("gbk"), "u1 好 x\nu2\n".encode("gbk"), ""),
        (
            "u1 好b\nu2 c\n".encode("gbk"),
            "u1 好x\nu2\n".encode("gbk"),
            "--encoding gbk --unit char",
        ),
        ("u1 好 b\nu2 c\n".encode("utf-16"), "u1 好 x\nu2\n".encode("utf-16"), "--encoding utf-16"),
    ],
)
def test_formats(ours, tmp_path, reference, hypothesis, options):
    write(tmp_path, ref=reference, hyp=hypothesis)
    data = json.loads(ours.out(f"kaldi-py wer --json {options} ref hyp"))
    assert [data[n] for n in ("words", "substitutions", "deletions", "sentences")] == [3, 1, 1, 2]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options", "message"),
    [
        ("u1 a b\n", "v1 a b\n", "", "ref has 'u1', hyp has 'v1'"),
        ("a b\nc d\n", "a b\nc e\n", "", "--format kaldi or --format lines"),
        ("alpha a\nbeta b\ngamma c\n", "alpha a\nbeta b\ndelta c\n", "", "--format kaldi or"),
        (
            "我有3个 iPhone\n在2024年 Paris\n",
            "我有3个 iPhone\n在2024年 Pa\n",
            "",
            "--format kaldi or",
        ),
        ("1999 was a good year\n", "1999 was a bad year\n", "", "--format kaldi or"),
        ("1 2 3\n", "1 2 4\n", "", "--format kaldi or --format lines"),
        ("u1 a b\n", "u1 a\n", "--replace ref", "ref: line 1"),
        ("a b\na c\n", "", "", "hyp has 0 and ref has 2"),
        ("a b\na c\n", "a b\n", "", "hyp has 1 and ref has 2"),
        ("a (u1)\nb (u2)\nc\n", "a (u1)\n", "", "ref: line 3"),
        ("u1 a\nu1 b\n", "u1 a\n", "", "occurs twice"),
        ("u1 好\n".encode("gbk"), "u1 好\n", "", "hyp is UTF-8 but ref is not"),
        ("u1 好\n".encode("gbk"), "u1 a\n", "--unit char", "--encoding"),
        ("u1 a\n", "u1 a\n", "--encoding nonesuch", "not a known"),
        ("u1 a\nu2\n", "u1 a\n", "--replace ref", "ref: line 2"),
    ],
)
def test_doubtful_files_are_refused(ours, tmp_path, reference, hypothesis, options, message):
    write(tmp_path, ref=reference, hyp=hypothesis)
    assert message in ours.error(f"kaldi-py wer {options} ref hyp")


def test_alignments_line_up_by_display_width(ours, tmp_path):
    write(tmp_path, ref="u1 咖啡 e\u0301 \ue000 |\nu2 ok\n", hyp="u1 cafe\x1b 好 x |\nu2 ok\n")
    plain = ours.text("kaldi-py wer --alignments ref hyp")
    heading, reference, hypothesis, _, after = plain.splitlines()[:5]
    assert heading.startswith("u1 ") and after.startswith("%WER")
    assert wcswidth(reference) == wcswidth(hypothesis) > 0
    coloured = ours.text("kaldi-py wer --alignments --color always ref hyp")
    assert coloured != plain == re.sub("\x1b\\[\\d+m", "", coloured)
