"""Minimum Bayes risk decoding and confidences, against the real Kaldi and by enumeration."""

import math
import random
import re

import pytest
from support import CORPUS, needs_corpus
from support.lattices import entry, paths, random_archive

MBR = "lattice-mbr-decode {options} {lattices} ark{t}:w ark{t}:r ark{t}:s ark{t}:t; cat w r s t"
LOG_TEXT = " 2>&1 | sed 1d | sed 's/^LOG ([^ ]* //; s/-nan/nan/'"
SCRIPTS = {
    "binary": MBR.format(options="--acoustic-scale=0.08", t="", lattices="{0}"),
    "text": MBR.format(options="--lm-scale=0.7 --acoustic-scale=0.1", t=",t", lattices="{0}"),
    "word_times": MBR.format(options="--one-best-times", t=",t", lattices="{0}"),
    "log": "lattice-mbr-decode --acoustic-scale=0.1 {0} ark:w" + LOG_TEXT,
    "ctm": "lattice-to-ctm-conf --inv-acoustic-scale=12 {0} -",
    "ctm_log": "lattice-to-ctm-conf --acoustic-scale=0.1 {0} ctm" + LOG_TEXT,
    "ctm_silence": "lattice-to-ctm-conf --acoustic-scale=0.1 --print-silence --frame-shift=0.03"
    " --confidence-digits=7 {0} -",
    "ctm_map": "lattice-to-ctm-conf --acoustic-scale=0.1 --decode-mbr=false {0} -",
    "ctm_given": "lattice-best-path --lm-scale=30 {0} ark,t:- | sed 2d > words;"
    " lattice-to-ctm-conf --acoustic-scale=0.1 --decode-mbr=false {0} ark:words -",
    "margins": "lattice-confidence --acoustic-scale=0.1 {0} ark,t:- || echo failed",
    "ctm_times": "lattice-mbr-decode --lm-scale=9 {0} ark:words '' '' 'ark,t:|sed 3d > times';"
    " lattice-to-ctm-conf --acoustic-scale=0.1 {0} ark:words ark:times -",
}
scripts = pytest.mark.parametrize("name", SCRIPTS)


def connected_archive(seed, count):
    """Random lattices with every state on a complete path, which Kaldi's MBR assumes."""
    rng = random.Random(seed)
    archive = ""
    for number in range(count):
        size, ties = rng.randint(2, 10), number % 2
        names = list(range(size))
        if rng.random() < 0.5:
            rng.shuffle(names)
        lines = []
        for state in range(size):
            onward = [rng.randrange(state, size) for _ in range(rng.randint(0, 3))]
            for target in [state + 1, *(target + 1 for target in onward)]:
                costs = [rng.randint(0, 3) / 2 if ties else rng.uniform(0, 4) for _ in "ga"]
                weight = "{:.3f},{:.3f},".format(*costs) + "_".join("1" * (target - state))
                if target < size:
                    lines.append(f"{names[state]} {names[target]} {rng.randint(0, 4)} {weight}")
                elif state < size - 1 and rng.random() < 0.3:
                    lines.append(f"{names[state]} {weight}")
        lines.append(f"{names[-1]} {rng.choice(['0,0,', '0.5,1,1'])}")
        archive += entry(f"u{number:04}", " | ".join(lines))
    return archive


@scripts
def test_real_lattices(name, same_as_kaldi):
    same_as_kaldi(SCRIPTS[name].format('"ark:gunzip -c $DECODE/lat.2.gz|"'))


@scripts
def test_random_lattices_full_of_ties(name, same_as_kaldi, tmp_path):
    (tmp_path / "in").write_text(connected_archive(1, 400) + entry("e", "epsilons"))
    same_as_kaldi(SCRIPTS[name].format("ark:in"))


@needs_corpus
@pytest.mark.parametrize(
    "archive",
    [
        "weather-tri1/decode/lat.1.gz",
        "teamlab-en-mono/decode_tri1/lat.1.gz",
        "indonesian-mono/decode/lat.1.gz",
        "imda-chain-hotword/decode/lat.1.gz",
        "odd/chain-with-model/decode/lat.1.gz",
        "odd/word-aligned-2016/lat_aligned.1.gz",
        "odd/long-recordings/lat.gz",
    ],
)
def test_corpus(archive, ours, live_kaldi):
    for name in ("binary", "ctm"):
        script = SCRIPTS[name].format(f'"ark:gunzip -c {CORPUS / archive}|"')
        assert ours.out(script) == live_kaldi.out(script), name


def ctm(ours, case, options=""):
    return ours.text(f"lattice-to-ctm-conf {options} ark:- -", entry("u", case).encode())


def test_confidences_depend_on_the_acoustic_scale(ours):
    assert ctm(ours, "A").startswith("u 1 0.00 0.03 1 1.00\n")
    assert ctm(ours, "A", "--acoustic-scale=0.1").startswith("u 1 0.00 0.03 1 0.73\n")


def test_confidences_belong_to_their_words(ours):
    def words(options):
        return [line.split()[4:] for line in ctm(ours, "B", options).splitlines()]

    assert words("") == [["3", "0.60"], ["2", "0.40"]]
    assert words("--decode-mbr=false") == [["1", "0.40"], ["2", "0.40"]]


def test_frame_shift(ours):
    assert ctm(ours, "A", "--frame-shift=0.03") == "u 1 0.00 0.09 1 1.00\nu 1 0.09 0.06 3 1.00\n"


def edit_distance(one, other):
    row = list(range(len(other) + 1))
    for word in one:
        above, row = row, [row[0] + 1]
        for column, rival in enumerate(other):
            row.append(min(above[column] + (word != rival), above[column + 1] + 1, row[-1] + 1))
    return row[-1]


def test_risk_bounds_the_expected_errors_even_with_dead_ends(ours, tmp_path):
    archive = random_archive(5)
    ours.out("lattice-mbr-decode ark:- ark,t:w ark,t:r ark,t:s", archive.encode())
    columns = ((tmp_path / name).read_text().splitlines() for name in "wrs")
    exact = 0
    for options, words, risk, slots in zip(paths(archive).values(), *columns, strict=True):
        chosen = [int(word) for word in words.split()[1:]]
        masses = [math.exp(-graph - acoustic) for _, _, graph, acoustic in options]
        errors = [edit_distance(path[0], chosen) for path in options]
        expected = sum(m * e for m, e in zip(masses, errors, strict=True)) / (sum(masses) or 1)
        assert float(risk.split()[1]) >= expected - 1e-4
        exact += float(risk.split()[1]) <= expected + 1e-4
        for slot in re.findall(r"\[(.*?)\]", slots):
            assert sum(map(float, slot.split()[1::2])) == pytest.approx(1, abs=1e-5)
    assert exact > 100


@pytest.mark.parametrize("case", ["empty", "no_path"])
def test_no_path_gives_no_words_and_a_warning(case, ours):
    result = ours.run("lattice-mbr-decode ark:- ark,t:-", entry("u", case).encode())
    assert result.stdout == b"u \n" and b"utterance u has no complete path" in result.stderr


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("cycle", "cycle"),
        ("nan", "NaN"),
        ("0 1 1 1e30,0,1 | 0 1 2 1e30,0,1 | 1 0,0,", "too large"),
        ("0 1 1 0,0,1 | 0 1 2 0,0,1_1 | 1 2 1 0,0,1 | 2 0,0,", "no consistent times"),
    ],
)
def test_unusable_lattices_are_refused(case, cause, ours):
    message = ours.error("lattice-to-ctm-conf ark:- -", entry("u", case).encode())
    assert "utterance u" in message and cause in message


def test_margin_between_sentences_of_a_raw_lattice(ours):
    script, lattices = "lattice-confidence {} ark:- ark,t:-", entry("u", "H") + entry("v", "F")
    assert "same words" in ours.error(script.format(""), lattices.encode())
    raw = script.format("--read-compact-lattice=false")
    assert ours.text(raw, lattices.encode()) == "u 2 \nv 1e+10 \n"


def test_the_short_form_shows_words(ours):
    script = "python -m kaldi_py.lattice to-ctm-conf --word-symbol-table=$GRAPH/words.txt ark:-"
    assert ours.text(script, entry("u", "F").encode()) == "u 1 0.00 0.01 A 1.00\n"


def test_the_ctm_is_not_a_table(ours):
    assert "file name" in ours.error("lattice-to-ctm-conf ark:- ark:-", entry("u", "A").encode())
