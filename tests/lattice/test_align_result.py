"""An alignment's result keeps every flaw."""

import pytest
from support.lattices import entry
from support.speech import PLACES, write_language

from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.lattice.align import result as flaws
from kaldi_py.lattice.align.words import WordAligner
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.table.inputs import open_bytes


@pytest.mark.parametrize(
    "lines, expected, has_times",
    [
        ("0 1 2 0,0,6_12 | 1", [], True),
        ("0 1 2 0,0,6_5 | 1", [flaws.ENDS_IN_WORD], True),
        ("0 1 2 0,0,6_5 | 1 2 1 0,0, | 2", [flaws.ENDS_IN_WORD, flaws.WORDS_WITHOUT_FRAMES], False),
        (
            "0 1 2 0,0,6_2_12 | 0 1 2 0,0,6_5_5 | 1",
            [flaws.ENDS_IN_WORD, flaws.MISPLACED_PHONE],
            False,
        ),
        ("0 1 2 0,0,6_12 | 2", [flaws.NO_PATH], False),
    ],
)
def test_a_cut_off_hides_no_other_flaw(tmp_path, lines, expected, has_times):
    write_language(tmp_path)
    aligner = WordAligner(read_transition_model(str(tmp_path / "toy.mdl")), PLACES)
    result = aligner.align(read_lattice(open_bytes(entry("", lines).encode(), "")))
    assert (list(result.flaws), result.has_times) == (expected, has_times)
    assert all(flaw.message in result.reason for flaw in expected)


def test_pronunciations_of_odd_paths(ours, tmp_path):
    write_language(tmp_path)
    archive = entry("bare", "0 1 5 0,0, | 1 2 2 0,0,6_5_12 | 2 0,0,2") + entry("forked", "H")
    done = ours.run("nbest-to-prons --print-lengths-per-phone toy.mdl ark:- -", archive.encode())
    assert done.stdout == b"bare 0 0 5\nbare 0 2,1 2 3 6\n"
    assert b"bare is not word-aligned" in done.stderr and b"1 had errors" in done.stderr
    said = ours.error("nbest-to-prons toy.mdl ark:- -", entry("u", "0 1 2 0,0,99 | 1").encode())
    assert "utterance u: " in said and "no transition-id 99" in said
