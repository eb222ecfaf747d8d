"""The shell scripts that users run."""

from support import ROOT
from support.manual import copy_of_demo


def test_the_scoring_scripts_share_their_body():
    """Each stands alone, so that a recipe can copy it."""
    scripts = sorted((ROOT / "scripts").glob("score*.sh"))
    bodies = {script.read_text().rpartition("\n\n")[2] for script in scripts}
    assert len(scripts) == 3 and len(bodies) == 1 and "path.sh" in bodies.pop()


def test_the_demo_runs_twice_with_the_same_output(ours, tmp_path):
    copy_of_demo(tmp_path)
    ours.out("cp $ROOT/egs/kjv/s5/run.sh .")
    first = ours.text("./run.sh")
    assert "[ 221 / 1071" in first and "[JESUS CHRIST]" in first
    assert (tmp_path / "exp/both/test.ctm").stat().st_size
    assert ours.text("./run.sh") == first
