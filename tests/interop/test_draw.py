import importlib.util
import math
import random
import re
import shutil
import sys
from xml.etree import ElementTree

import pytest
from support import DECODE, GRAPH
from support.lattices import CASES, entry, paths, random_lattice

from kaldi_py import KaldiPyError, Lattice, read_lattices

EDGE = re.compile(r"(\d+) -> (\d+) \[label=<(?:<b>)?(.*?)(?:</b>)?<br/>(.*?)> (.*)")
AWKWARD = [
    "<UNK>",
    "今天",
    "a&amp;b",
    '"q"',
    "\\N",
    "back\\",
    "<script>alert(1)</script>",
    "--",
    "]]>",
]


@pytest.fixture(params=["dot", "pygraphviz"])
def layout(request, monkeypatch):
    if request.param == "pygraphviz":
        pytest.importorskip("pygraphviz")
        monkeypatch.setenv("PATH", "")
    elif not shutil.which("dot"):
        pytest.skip("needs Graphviz")


def lattice_of(lines, words=None):
    return Lattice.from_text(CASES.get(lines, lines).replace(" | ", "\n"), words)


def edges(drawing):
    """Source, target, word, posterior, and whether it is marked as best."""
    return [(*it[:4], 'class="best"' in it[4]) for it in EDGE.findall(drawing.dot)]


def marked_words(drawing):
    return tuple(word for _, _, word, _, best in edges(drawing) if best and word != "ε")


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_posteriors_and_the_best_path():
    assert sorted(edge[2:] for edge in edges(lattice_of("B").draw())) == [
        ("1", "0.40", True),
        ("2", "0.40", True),
        ("3", "0.60", False),
        ("4", "0.33", False),
        ("5", "0.27", False),
    ]
    assert edges(lattice_of("H").draw(acoustic_scale=1))[0][2:] == ("1", "0.91", True)


def test_posteriors_are_of_the_whole_lattice():
    rng = random.Random(2)
    for _ in range(100):
        lines = random_lattice(rng, num_words=10**6)
        if listed := paths(entry("u", lines))["u"]:
            masses = [(words, math.exp(-graph - acoustic)) for words, _, graph, acoustic in listed]
            total = sum(mass for _, mass in masses)
            for _, _, word, shown, _ in edges(
                lattice_of(lines).draw(alternatives=2, acoustic_scale=1)
            ):
                share = sum(mass for words, mass in masses if int(word) in words) / total
                assert float(shown.replace("&lt;0.01", "0")) == pytest.approx(share, abs=0.0051)


def test_decodes_are_cut_to_size_with_no_loose_ends():
    for _, lattice in read_lattices(DECODE, GRAPH):
        drawing = lattice.draw(acoustic_scale=0.1, alternatives=12)
        best = lattice.best_path(acoustic_scale=0.1).words
        assert marked_words(drawing) == tuple(
            w.replace("<", "&lt;").replace(">", "&gt;").replace("'", "&#x27;") for w in best
        )
        sources, targets, _, _, marks = zip(*edges(drawing), strict=True)
        assert marks.count(False) <= 12 and set(sources) - set(targets) == {"0"}
        assert set(targets) - set(sources) <= set(re.findall(r"(\d+) \[shape=double", drawing.dot))


def test_a_long_lattice_is_shown_a_part_at_a_time():
    lattice = lattice_of(" | ".join([*(f"{n} {n + 1} {n + 1}" for n in range(120)), "120"]))
    assert "words 1 to 50 of 120" in lattice.draw().dot
    assert marked_words(lattice.draw(first_word=118)) == ("118", "119", "120")
    network = lattice.draw(confusion=True, first_word=7, max_words=2)
    assert re.findall("<b>(.*?)</b>", network.dot) == ["7", "8"]
    with pytest.raises(KaldiPyError, match="no word 121"):
        lattice.draw(first_word=121)


def test_a_confusion_network_marks_the_best_path_though_it_is_not_likeliest(layout):
    drawing = lattice_of("B").draw(confusion=True)
    assert " ".join(texts(drawing.svg)[2:]) == "3 0.60 1 0.40 2 0.40 4 0.33 5 0.27"
    assert re.findall("<b>(.*?)</b>", drawing.dot) == ["1", "2"]


@pytest.mark.parametrize("confusion", [False, True])
def test_words_stay_text(layout, tmp_path, confusion):
    (tmp_path / "words.txt").write_text("".join(f"{w} {n}\n" for n, w in enumerate(AWKWARD, 1)))
    arcs = [f"{n} {n + 1} {n + 1}" for n in range(len(AWKWARD))]
    svg = lattice_of(" | ".join([*arcs, str(len(arcs))]), tmp_path).draw(confusion=confusion).svg
    assert set(AWKWARD) <= set(texts(svg)) and "<script" not in svg


def test_notebooks(layout):
    assert "0.73" in texts(lattice_of("A")._repr_svg_())
    assert "0.73" in texts(lattice_of("A").draw(acoustic_scale=0.1)._repr_html_())
    assert Lattice()._repr_svg_() is None
    assert all(lattice_of("0").draw(confusion=kind).svg for kind in (False, True))


def test_without_graphviz(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    drawing = lattice_of("A").draw()
    assert drawing.dot.startswith("digraph") and lattice_of("A")._repr_svg_() is None
    with pytest.raises(KaldiPyError, match="no Graphviz.*pip install pygraphviz"):
        drawing._repr_svg_()


def test_the_command(ours, tmp_path):
    key, lattice = list(read_lattices(DECODE, GRAPH))[-1]
    ours.out(f"kaldi-py draw $DECODE {key} --lmwt 16 --wip 0.5 -o picture.dot")
    drawn = EDGE.findall((tmp_path / "picture.dot").read_text())
    assert drawn == EDGE.findall(lattice.draw(acoustic_scale=1 / 16, penalty=0.5).dot)
    assert "no lattice nobody" in ours.error("kaldi-py draw $DECODE nobody")
    assert "--format" in ours.error("kaldi-py draw $DECODE -o picture.png")
    for case, cause in (("no_path", "no complete path"), ("cycle", "cycle"), ("nan", "NaN")):
        assert cause in ours.error("kaldi-py draw -", entry("u", case).encode())


@pytest.mark.skipif(
    not (shutil.which("dot") or importlib.util.find_spec("pygraphviz")), reason="needs Graphviz"
)
def test_words_in_another_encoding(ours, tmp_path):
    (tmp_path / "words.txt").write_text("<eps> 0\n天气 2\n", "gbk")
    script, archive = "kaldi-py draw - --words words.txt", entry("u", "F").encode()
    assert "--encoding gbk" in ours.error(script, archive)
    assert "天气" in texts(ours.out(f"{script} --encoding gbk", archive))
