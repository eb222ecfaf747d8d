"""kaldi-py calibrate, and the figures that it reports."""

import json
import math
import random
import re
import shutil

import pytest
from support import CORPUS, DEMO, ROOT, needs_corpus
from support.lattices import entry
from support.recipe import add_filter, make_up

import kaldi_py
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.recipe.data_dir import DataDir
from kaldi_py.recipe.filters import Filters
from kaldi_py.recipe.tuning import Decoding
from kaldi_py.transcription.calibration import fit_calibration, load_calibration
from kaldi_py.transcription.correctness import mark_words
from kaldi_py.transcription.quality import measure_quality
from kaldi_py.transcription.utterance import TranscribedUtterance
from kaldi_py.transcription.words import Word

VERSION_1 = ROOT / "tests/data/calibration_v1.json"
needs_sclite = pytest.mark.skipif(not shutil.which("sctk"), reason="needs sclite")


def utterance(texts, posteriors=None, key="u"):
    pairs = zip(texts, posteriors or [1.0] * len(texts), strict=True)
    return TranscribedUtterance(key, [Word(text, confidence=p) for text, p in pairs])


def figures(table, name):
    """The raw and the calibrated one."""
    return [float(cell.rstrip("%")) for cell in re.search(f"{name}(.*)", table)[1].split()]


def fit_then_evaluate(ours, recipe, graph):
    fit = f"{recipe}/data/dev {graph} {recipe}/exp/tri1/decode_dev fitted.json --lmwt 17"
    ours.out(f"kaldi-py calibrate {fit}")
    return ours.text(f"kaldi-py calibrate {fit.replace('dev', 'test')} --evaluate")


def test_a_fit_on_dev_helps_on_test(ours):
    table = fit_then_evaluate(ours, DEMO, "$GRAPH")
    raw, calibrated = figures(table, "cross entropy")
    assert calibrated > raw + 0.05
    raw, calibrated = figures(table, "Calibration error")
    assert calibrated < raw


@needs_corpus
@needs_sclite
def test_cross_entropy_agrees_with_sclite(ours, tmp_path):
    kjv = CORPUS / "kjv"
    entropies = figures(fit_then_evaluate(ours, kjv, kjv / "lang"), "cross entropy")
    lines = sorted((kjv / "data/test/text").read_text().splitlines())
    stm = (f"{key} 1 all 0 999 {text}\n" for key, text in (line.split(" ", 1) for line in lines))
    (tmp_path / "stm").write_text("".join(stm))
    command = f"kaldi-py transcribe {kjv}/lang {kjv}/exp/tri1/decode_test --lmwt 17 --format ctm"
    for options, entropy in zip(("", "--calibration fitted.json"), entropies, strict=True):
        report = ours.text(
            f"{command} {options} > ctm; sctk sclite -r stm stm -h ctm ctm -o sum stdout"
        )
        theirs = float(re.search(r"Sum/Avg.*\| *(\S+) *\|", report)[1])
        print(entropy, theirs)
        assert entropy == pytest.approx(theirs, abs=0.01)
    assert entropies[1] > entropies[0] + 0.1


def test_an_unscored_decode_is_measured_at_the_files_weights(ours):
    command = "kaldi-py calibrate $DEMO/data/dev $GRAPH $DECODE fitted.json"
    table = ours.text(f"{command} --lmwt 11 --wip 2").partition("Wrote")[0]
    assert ours.text(f"{command} --evaluate") == table
    assert ours.text(f"{command} --evaluate --lmwt 11") == table


def test_a_stored_version_1_file_keeps_its_meaning():
    said = utterance("abc", [1.0, 0.5, 0.0])
    load_calibration(str(VERSION_1)).apply([said])
    bias, log_odds, posterior, neighbours = json.loads(VERSION_1.read_text())[
        "coefficients"
    ].values()
    surest = math.log(999_999)
    scores = [
        bias + log_odds * surest + posterior + neighbours * 0.75,
        bias + posterior * 0.5 + neighbours * 0.5,
        bias - log_odds * surest + neighbours * 0.25,
    ]
    expected = [1 / (1 + math.exp(-score)) for score in scores]
    assert [word.confidence for word in said.words] == pytest.approx(expected, abs=1e-4)


def test_calibration_changes_confidences_and_nothing_else(ours):
    command = "kaldi-py transcribe $GRAPH $DECODE --lmwt 9 --format ctm"
    raw, calibrated = (
        [line.rsplit(" ", 1) for line in ours.text(command + options).splitlines()]
        for options in ("", f" --calibration {VERSION_1}")
    )
    assert [line[0] for line in raw] == [line[0] for line in calibrated] and raw != calibrated


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ('"bias"', '"other"', "not a file that"),
        ("17.0", "0", "LM weight of 0"),
        ("{", "", "not a file that"),
    ],
)
def test_other_files_are_neither_used_nor_overwritten(old, new, cause, ours, tmp_path):
    (tmp_path / "file").write_text(content := VERSION_1.read_text().replace(old, new))
    assert cause in ours.error("kaldi-py transcribe $GRAPH $DECODE --calibration file")
    assert cause in ours.error("kaldi-py calibrate $DEMO/data/dev $GRAPH $DECODE file --lmwt 9")
    assert (tmp_path / "file").read_text() == content


def test_the_fit_undoes_overconfidence():
    rng = random.Random(0)
    truths = [rng.uniform(0.05, 0.95) for _ in range(20_000)]
    words = utterance("w" * len(truths), [p**3 / (p**3 + (1 - p) ** 3) for p in truths])
    marks = b"".join(b"C" if rng.random() < p else b"S" for p in truths)
    fit_calibration([words], marks, Decoding(Weighting())).apply([words])
    found = [word.confidence for word in words.words]
    assert found == pytest.approx(truths, abs=0.03)


def test_a_fit_needs_errors():
    with pytest.raises(KaldiPyError, match="has 100 and 0"):
        fit_calibration([utterance("w" * 100)], b"C" * 100, Decoding(Weighting()))


def test_quality_by_hand():
    quality = measure_quality([0.25] * 4 + [0.75] * 16, [False] * 4 + [True] * 16)
    baseline = 0.2 * math.log(0.2) + 0.8 * math.log(0.8)
    assert quality.normalised_cross_entropy == pytest.approx(1 - math.log(0.75) / baseline)
    assert quality.calibration_error == pytest.approx(0.25)
    assert quality.caught == {5: 0.25, 10: 0.5, 20: 1.0}


def test_equal_confidences_catch_no_more_than_chance():
    quality = measure_quality([0.8] * 100, [False] * 20 + [True] * 80)
    assert quality.normalised_cross_entropy == pytest.approx(0)
    assert quality.caught == pytest.approx({5: 0.05, 10: 0.1, 20: 0.2})
    assert measure_quality([0.8], [True]).normalised_cross_entropy is None


def test_marks_follow_the_unit_and_the_recipes_filter(tmp_path):
    (tmp_path / "text").write_text("\ufeffu 今天 天气 好 啊\r\n")
    decoded = [utterance(["今天天", "<UNK>", "汽好", "啊"]), utterance(["好"], key="v")]
    assert mark_words(decoded, DataDir(tmp_path), Filters(None)) == b"SSSC-"
    (tmp_path / "local").mkdir()
    add_filter(tmp_path, "wer_hyp_filter", "#!/bin/sh\nsed 's/<UNK>//'\n")
    assert mark_words(decoded, DataDir(tmp_path), Filters(str(tmp_path)), "char") == b"C-SC-"


@pytest.mark.parametrize(
    ("reference", "unit"),
    [("今天 天气 很好", "word"), ("今 天 天 气 很 好", "char"), ("今天天气很好", "char")],
)
def test_references_that_are_cut_otherwise_match_by_characters(reference, unit, tmp_path):
    text = "".join(f"u{n} {reference}\n" for n in range(30)).encode()
    archive = "".join(entry(f"u{n}", "0 1 1 0,0, | 1 2 2 0,0, | 2 3 3 0,0, | 3") for n in range(30))
    make_up(tmp_path, text, [archive], map(str.encode, ["今天", "天汽", "很好"]))
    places = {name: tmp_path / name for name in ("data", "graph")}
    result = kaldi_py.calibrate(tmp_path / "decode", **places, lmwt=10)
    assert (result.unit, result.raw.words, result.raw.wrong) == (unit, 90, 30)
