"""What release 0.1.0 wrote still opens, and its manual's examples still run.

stored.tar.xz was written by that release, from eight utterances of each of the demo's decodes.
"""

import json
import pickle

import pytest
from support import ROOT
from support.manual import check_console_examples, check_python_examples, copy_of_demo
from support.recipe import DEV, GRAPH_DIR, TEST

RELEASE = ROOT / "tests/data/release_0.1.0"
INTRODUCTION, *PYTHON_PAGES = (RELEASE / "examples.md").read_text().split("\n## ")
MODELS = "data/lm/bigram.G.fst data/lm/trigram.G.carpa"
BOTH, RESCORED = "exp/both/decode_test", "exp/tri1/decode_dev_tg"
COMBINE = f"kaldi-py combine data/test {TEST} exp/tri2/decode_test --graph {GRAPH_DIR}"


def test_the_manuals_commands(ours, tmp_path):
    copy_of_demo(tmp_path)
    (tmp_path / "ref.txt").write_text("u1 打开 music player\n")
    (tmp_path / "hyp.txt").write_text("u1 打开 music layer\n")
    check_console_examples(ours, INTRODUCTION)


@pytest.mark.parametrize("page", PYTHON_PAGES, ids=lambda page: page.split()[0])
def test_the_manuals_python(page, tmp_path, monkeypatch):
    if "pywrapfst" in page:
        pytest.importorskip("pywrapfst")
    monkeypatch.chdir(copy_of_demo(tmp_path))
    check_python_examples(page, page.split()[0])


@pytest.fixture
def stored(ours, tmp_path):
    copy_of_demo(tmp_path)
    ours.out(f"rm -r exp/*/decode_* data/dev data/test; tar -xf {RELEASE}/stored.tar.xz")
    return ours


def holds(new, old):
    """Whether JSON has all that an older form had, with the same values."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old, strict=True))
    return new == (pytest.approx(old) if isinstance(old, float) else old)


@pytest.mark.parametrize(
    "decode, rate", [(DEV, "28.00"), (TEST, "24.64"), (RESCORED, "21.33"), (BOTH, "22.46")]
)
def test_stored_results(decode, rate, stored):
    assert rate in stored.text(f"kaldi-py report {decode}")
    assert rate in stored.text("kaldi-py results exp")


def test_a_calibration_gives_the_same_transcript(stored, tmp_path):
    command = f"kaldi-py transcribe {GRAPH_DIR} {TEST} --calibration calibration.json --format json"
    old = json.loads((tmp_path / "transcript.json").read_text())
    assert holds(json.loads(stored.out(command)), old)


def test_the_reports_json_keeps_its_figures(stored, tmp_path):
    new = json.loads(stored.out(f"kaldi-py report {DEV} --json"))
    old = json.loads((tmp_path / "report.json").read_text())
    for report in (old, new):
        report["findings"].sort(key=lambda finding: finding["title"])
    assert [key for key in old if not holds(new[key], old[key])] == []


def test_a_pickled_lattice(stored, tmp_path):
    lattice = pickle.loads((tmp_path / "lattice.pickle").read_bytes())
    assert lattice.best_path(acoustic_scale=0.1).text.startswith("SHOULD I LIE AGAINST MY RIGHT MY")


def test_a_rescorings_settings_travel_and_its_model_is_known(stored):
    rescore = f"kaldi-py rescore {DEV} {MODELS} --data data/dev --params-from {RESCORED}"
    assert "%WER 21.33" in stored.text(f"{rescore} again")
    assert "trigram.G.carpa" in stored.error(f"kaldi-py rescore {RESCORED} {MODELS} twice")


def test_a_combinations_weights_travel_and_it_can_be_made_again(stored):
    assert "%WER 22.46" in stored.text(f"{COMBINE} again --params-from {BOTH}")
    assert "%WER" in stored.text(f"{COMBINE} {BOTH}")
