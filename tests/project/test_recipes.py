"""Kaldi's own scripts on our tools, and the lines that docs/recipes.md gives to switch over."""

import re
import sys

import pytest
from recipes import checks, scan
from recipes.tree import Tree
from support import KALDI_BIN, KALDI_SOURCE, ROOT, needs_kaldi_source

needs_kaldi = pytest.mark.skipif(KALDI_BIN is None, reason="needs the reference Kaldi")
LINK, UNBUILT, SCORING_ONLY, EVERYTHING = re.findall(
    r"```sh\n(.*)\n```", (ROOT / "docs/recipes.md").read_text()
)[:4]
COMPARE = f"$ROOT/scripts/compare_recipes.py {KALDI_SOURCE} --kaldi-bin"


@needs_kaldi
@needs_kaldi_source
def test_scripts_leave_the_same_files(ours):
    table = ours.text(f"{COMPARE} $KALDI_BIN 'oracle_wer|voxforge|decode_combine'")
    assert table.count("| Same files") == 3


@needs_kaldi
@needs_kaldi_source
def test_the_comparison_sees_a_difference(ours, tmp_path):
    ours.out("mkdir odd; ln -s $KALDI_BIN/{lattice-copy,compute-wer} odd")
    skewed = tmp_path / "odd/lattice-best-path"
    skewed.write_text(f'#!/bin/sh\nexec {KALDI_BIN}/lattice-best-path --acoustic-scale=9 "$@"\n')
    skewed.chmod(0o755)
    result = ours.run(f"{COMPARE} odd voxforge")
    assert result.returncode == 1 and b"| DIFFERS" in result.stdout


@needs_kaldi_source
@pytest.mark.parametrize(
    "built, line, scoring, decoding",
    [
        (False, UNBUILT, "ours", "ours"),
        (True, UNBUILT, "Kaldi", "Kaldi"),
        (True, SCORING_ONLY, "ours", "Kaldi"),
        (True, EVERYTHING, "ours", "ours"),
    ],
    ids=["unbuilt", "path_alone", "scoring_only", "everything"],
)
def test_switching_over(built, line, scoring, decoding, tmp_path):
    def whose(log):
        return "ours" if "[kaldi_py-" in (recipe / checks.DECODE / log).read_text() else "Kaldi"

    if built and KALDI_BIN is None:
        pytest.skip("needs the reference Kaldi")
    tree = Tree(tmp_path / "kaldi", KALDI_SOURCE)
    if built:
        tree.build(KALDI_BIN)
    recipe = tree.lay_out("aishell/s5")
    link = f"PATH=$PATH:{sys.prefix}/bin {LINK}"
    # A job on a grid gets the caller's PATH and reads path.sh again, under a name of its own.
    (recipe / "job.sh").write_text('. ./path.sh; exec run.pl "$@"\n')
    (recipe / "job.sh").chmod(0o755)
    score = f"local/score.sh --cmd ./job.sh --word-ins-penalty 0 {checks.GRID} {checks.PLACES}"
    result = tree.run(f"{link}; {line}; {score}; steps/oracle_wer.sh {checks.PLACES}", recipe)
    assert result.returncode == 0, result.stdout
    assert whose("scoring_kaldi/penalty_0/log/best_path.11.log") == scoring
    assert whose("log/lattice_depth.1.log") == decoding


def test_the_scan_follows_scripts_and_skips_comments(tmp_path):
    (tmp_path / "local").mkdir()
    (tmp_path / "local/score.sh").write_text(
        "# lattice-copy\necho use lattice-push\n$(dirname $0)/more.sh\nlattice-scale-all\n"
    )
    (tmp_path / "local/more.sh").write_text("echo u | compute-wer; local/score.sh\n")
    known = {"lattice-copy", "lattice-push", "lattice-scale", "compute-wer"}
    assert scan.called_binaries(checks.SCORE, tmp_path, known) == {"compute-wer"}
