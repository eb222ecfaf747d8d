"""The manual's examples run, and its links lead somewhere."""

import re

import pytest
from support import ROOT
from support.manual import check_console_examples, check_python_examples, copy_of_demo

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A page whose examples need optional packages names them here.
NEEDS = {"interop.md": ["pywrapfst"]}


def pages_with(mark):
    pages = [page for page in PAGES if mark in page.read_text()]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def text(page, tmp_path, monkeypatch):
    for module in NEEDS.get(page.name, ()):
        pytest.importorskip(module)
    monkeypatch.chdir(copy_of_demo(tmp_path))
    return page.read_text()


@pages_with(">>>")
def test_python_examples(page, text):
    check_python_examples(text, page.name)


@pages_with("```console")
def test_console_examples(page, text, ours):
    check_console_examples(ours, text)


@pytest.mark.parametrize("example", ["$ echo 21\n12", "$ false", "$ true\nx: error: y"])
def test_a_wrong_example_is_noticed(example, ours):
    with pytest.raises(AssertionError):
        check_console_examples(ours, f"```console\n$ echo 12\n1...\n{example}\n```")


def test_the_readme_lists_every_page():
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target)
