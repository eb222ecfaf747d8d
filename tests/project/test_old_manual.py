"""The examples of release 0.1.0's manual still run."""

import pytest
from support import ROOT
from support.manual import check_console_examples, check_python_examples, copy_of_demo

RELEASE = ROOT / "tests/data/release_0.1.0"
INTRODUCTION, *PYTHON_PAGES = (RELEASE / "examples.md").read_text().split("\n## ")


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
