"""What is said of a name that is no tool of ours."""

import pytest
from support import KALDI_SOURCE, needs_kaldi_source

from kaldi_py.cli import catalog


@pytest.mark.parametrize("name", ["lattice-expand", "gmm-latgen-faster", "compute-mfcc-feats"])
def test_kaldis_other_tools_are_not_taken_for_slips(ours, name):
    assert "this Kaldi tool is not provided" in ours.error(f"kaldi-py {name}")


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("lattice-prun", "lattice-prune"),
        ("compute-wre", "compute-wer"),
        ("ali-to-phone", "ali-to-phones"),
    ],
)
def test_slips_get_a_suggestion(typed, meant):
    assert catalog.suggestion(typed) == f"did you mean '{meant}'?"


@needs_kaldi_source
def test_every_lattice_tool_of_kaldis_is_provided_or_named():
    theirs = {path.stem for path in KALDI_SOURCE.glob("src/*bin/lattice-*.cc")}
    lacking = theirs - set(catalog.names("tools"))
    assert lacking and not [
        name for name in lacking if "not provided" not in catalog.suggestion(name)
    ]
