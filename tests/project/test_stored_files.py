"""What each earlier release wrote still opens.

A stored.tar.xz was written by its release, from eight utterances of each of the demo's decodes.
"""

import json
import pickle

import pytest
from support import ROOT
from support.manual import copy_of_demo
from support.recipe import DEV, GRAPH_DIR, TEST

MODELS = "data/lm/bigram.G.fst data/lm/trigram.G.carpa"
BOTH, RESCORED = "exp/both/decode_test", "exp/tri1/decode_dev_tg"
COMBINE = f"kaldi-py combine data/test {TEST} exp/tri2/decode_test --graph {GRAPH_DIR}"
COMBINED_RATES = {"0.1.0": "22.46", "0.2.0": "15.22"}


@pytest.fixture(params=COMBINED_RATES)
def release(request):
    return request.param


@pytest.fixture
def stored(release, ours, tmp_path):
    copy_of_demo(tmp_path)
    archive = ROOT / f"tests/data/release_{release}/stored.tar.xz"
    ours.out(f"rm -r exp/*/decode_* data/dev data/test; tar -xf {archive}")
    return ours


def holds(new, old):
    """Whether JSON has all that an older form had, with the same values."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old, strict=True))
    return new == (pytest.approx(old) if isinstance(old, float) else old)


def test_stored_results(release, stored):
    rates = {DEV: "28.00", TEST: "24.64", RESCORED: "21.33", BOTH: COMBINED_RATES[release]}
    table = stored.text("kaldi-py results exp")
    for decode, rate in rates.items():
        assert rate in stored.text(f"kaldi-py report {decode}")
        assert rate in table


@pytest.mark.parametrize("release", ["0.2.0"])
def test_stored_nist_results(stored):
    assert "89.60" in stored.text("kaldi-py results exp")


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


def test_a_combinations_weights_travel_and_it_can_be_made_again(release, stored):
    again = stored.text(f"{COMBINE} again --params-from {BOTH}")
    assert f"%WER {COMBINED_RATES[release]}" in again
    assert "%WER" in stored.text(f"{COMBINE} {BOTH}")
