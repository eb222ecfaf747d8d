"""Each scoring script stands alone, so that a recipe can copy it. They must not drift apart."""

from support import ROOT


def test_the_scoring_scripts_share_their_body():
    scripts = sorted((ROOT / "scripts").glob("score*.sh"))
    bodies = {script.read_text().rpartition("\n\n")[2] for script in scripts}
    assert len(scripts) == 3 and len(bodies) == 1 and "path.sh" in bodies.pop()
