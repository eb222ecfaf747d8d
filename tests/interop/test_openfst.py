"""lattice-to-fst, conversion to and from pywrapfst, and OpenFst as a second judge."""

import random
import re
import sys

import pytest
from support import DECODE, GRAPH
from support.lattices import CASES, entry, paths, random_archive, random_lattice

from kaldi_py import KaldiPyError, Lattice, read_lattices

WEIGHTED = "lattice-to-fst --lm-scale=1 --acoustic-scale=0.1"
MASK = "perl -0777 -pe 's/(standard\\x02\\0{7}).{8}/$1/gs'"


@pytest.fixture
def fst():
    return pytest.importorskip("pywrapfst")


@pytest.fixture
def archive(tmp_path):
    cases = "".join(entry(name, name) for name in ("empty", "no_path", "dead_end", "epsilons"))
    (tmp_path / "in.txt").write_text(random_archive(1, ties=False, num_words=2) + cases)


def cheapest(fsts):
    """For each key of a text archive of FSTs, the least cost of each word sequence."""
    text = re.sub(r"(?m)^(\d+\t\d+\t\d+)\t\d+", r"\1", fsts.decode())
    text = re.sub(r"(?m)^(\d+(\t\d+\t\d+)?\t[^\t\n]+)$", r"\1,0,", text)
    return {
        key: {words: cost for words, _, cost, _ in sorted(listed, key=lambda path: -path[2])}
        for key, listed in paths(text).items()
    }


@pytest.mark.parametrize("tool", ["lattice-to-fst", WEIGHTED], ids=["unweighted", "weighted"])
def test_bytes_with_epsilons_kept(same_as_kaldi, archive, tool):
    for lattices in ("ark:in.txt", '"ark:gunzip -c $DECODE/lat.2.gz|"'):
        same_as_kaldi(f"{tool} --rm-eps=false {lattices} ark,t:-")
        same_as_kaldi(f"{tool} --rm-eps=false {lattices} ark:- | {MASK}")


def test_removing_epsilons_keeps_the_language_and_adds_no_arcs(ours, kaldi, archive):
    script = f"{WEIGHTED} ark:in.txt ark,t:-"
    mine, theirs = ours.out(script), kaldi(script)
    assert cheapest(mine) == {
        key: pytest.approx(costs, abs=1e-3) for key, costs in cheapest(theirs).items()
    }
    whole = ours.out(f"{WEIGHTED} --rm-eps=false ark:in.txt ark,t:-")
    for thinned, before in zip(mine.split(b"\n\n"), whole.split(b"\n\n"), strict=True):
        assert thinned.count(b"\n") <= before.count(b"\n")
    assert mine.count(b"\t0\t0") < whole.count(b"\t0\t0") / 2


def test_cycles_survive(ours):
    loop = entry("u", "0 1 0 1,0, | 1 2 5 1,0, | 2 3 0 1,0, | 3 0 0 1,0, | 1 0,0,").encode()
    assert ours.text(f"{WEIGHTED} ark:- ark,t:-", loop) == "u \n0\t1\t0\t0\t1\n1\t1\t5\t5\t4\n1\n\n"


def test_one_fst_to_a_file_as_show_lattice_asks(ours, fst, archive, tmp_path):
    ours.out('lattice-to-fst ark:in.txt "scp,p:echo dead_end one.fst|"')
    assert fst.Fst.read(str(tmp_path / "one.fst")).print() == "0\t1\t1\t1\n1\n"


def test_nan_and_an_empty_archive_fail(ours):
    assert "NaN" in ours.error(f"{WEIGHTED} ark:- ark:-", entry("u", "nan").encode())
    assert "0 lattices" in ours.error("lattice-to-fst ark:/dev/null ark:-")


@pytest.fixture(scope="module")
def lattices():
    """Random and decoded ones, with the acoustic scale applied."""
    rng = random.Random(5)
    texts = [random_lattice(rng, ties=False, max_states=14) for _ in range(150)]
    made = [Lattice.from_text(text.replace(" | ", "\n")) for text in texts]
    every = made + [lattice for _, lattice in read_lattices(DECODE)]
    return [lattice.scale(acoustic_scale=0.1) for lattice in every if lattice.nbest(1)]


def test_shortest_path(fst, lattices):
    for lattice in lattices:
        ours = lattice.best_path()
        theirs = Lattice.from_fst(fst.shortestpath(lattice.to_fst())).best_path()
        assert theirs.cost == pytest.approx(ours.cost, rel=1e-6, abs=1e-4)
        # OpenFst sums in float32, and so may take a path that all but ties.
        close = [path for path in lattice.nbest(5) if path.cost < ours.cost + 0.01]
        assert theirs.words in [path.words for path in close]


@pytest.mark.parametrize("beam", [1.0, 4.0])
def test_pruning(fst, lattices, beam):
    def arcs(lattice):
        return set(
            zip(lattice.arrays.word.tolist(), lattice.arrays.graph_cost.tolist(), strict=True)
        )

    cut = 0
    for lattice in lattices:
        whole, ours = lattice.to_fst(), Lattice.from_fst(lattice.prune(beam).to_fst())
        tight, loose = (Lattice.from_fst(fst.prune(whole, weight=beam + d)) for d in (-0.02, 0.02))
        assert arcs(tight) <= arcs(ours) <= arcs(loose)
        assert tight.num_arcs <= ours.num_arcs <= loose.num_arcs
        cut += ours.num_arcs < lattice.num_arcs
    assert cut > len(lattices) / 2


def test_determinization(fst, lattices):
    def language(acceptor):
        return fst.arcmap(acceptor, map_type="rmweight")

    for lattice in lattices:
        # A second, dearer copy of every path leaves decoded lattices something to do.
        parts = lattice, lattice.scale(penalty=0.5)
        ours = parts[0].union(parts[1]).to_fst()
        theirs = fst.determinize(parts[0].to_fst().union(parts[1].to_fst()).rmepsilon())
        assert fst.equivalent(language(ours.copy().rmepsilon()), language(theirs))
        for path in Lattice.from_fst(theirs).nbest(10):
            ours_only = Lattice.from_fst(fst.compose(sentence(fst, path.ids), ours))
            (only,) = ours_only.nbest(2, distinct=False)
            assert only.cost == pytest.approx(path.cost, abs=0.02)


def sentence(fst, words):
    compiler = fst.Compiler(acceptor=True)
    compiler.write("".join(f"{n} {n + 1} {word}\n" for n, word in enumerate(words)))
    compiler.write(f"{len(words)}\n")
    return compiler.compile()


def test_round_trip_keeps_words_and_weights(fst):
    _, lattice = next(iter(read_lattices(DECODE, GRAPH)))
    acceptor = lattice.to_fst(acoustic_scale=0.1, penalty=0.5)
    assert acceptor.verify() and acceptor.num_states() == lattice.num_states
    best = lattice.best_path(acoustic_scale=0.1, penalty=0.5)
    for form in (
        acceptor,
        fst.convert(acceptor, "const"),
        fst.arcmap(acceptor, map_type="to_log64"),
    ):
        back = Lattice.from_fst(form).best_path()
        assert (back.words, back.cost) == (best.words, pytest.approx(best.cost))


def test_pynini_empty_and_cyclic_fsts(fst):
    pynini = pytest.importorskip("pynini")
    assert Lattice.from_fst(pynini.cross("x", "AB")).best_path().words == ("65", "66")
    assert Lattice.from_fst(fst.VectorFst()).num_states == Lattice().to_fst().num_states() == 0
    cyclic = Lattice.from_text(CASES["cycle"].replace(" | ", "\n")).to_fst()
    with pytest.raises(KaldiPyError, match="cycle"):
        Lattice.from_fst(cyclic).best_path()
    with pytest.raises(TypeError, match="not str"):
        Lattice.from_fst("G.fst")


def test_a_missing_extra_names_its_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "pywrapfst", None)
    with pytest.raises(KaldiPyError, match=r"^.*\[openfst\] extra: pip install pynini$"):
        Lattice().to_fst()
