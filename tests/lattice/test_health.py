"""The oracle, `kaldi-py info`, and what every search tool does with an odd lattice."""

import random
import re

import pytest
from support import DEMO, GRAPH
from support.lattices import entry, paths, random_archive

from kaldi_py.lang.symbols import read_symbols

REAL = '"ark:gunzip -c $DEMO/exp/tri1/decode_test/lat.2.gz|"'
TIDY = "| grep -v WARNING | sed 1d | sed 's/^LOG ([^ ]* //'"


@pytest.fixture
def reference(tmp_path):
    ids = read_symbols(str(GRAPH / "words.txt")).ids()
    rows = map(str.split, (DEMO / "data/test/text").read_text().splitlines())
    lines = [" ".join([key, *(str(ids.get(word, 1)) for word in words)]) for key, *words in rows]
    (tmp_path / "ref").write_text("\n".join(lines[:-1]) + "\n")


@pytest.mark.parametrize(
    "script",
    [
        f"lattice-oracle {REAL} ark:ref ark,t:a ark,t:b; cat a b",
        f"lattice-oracle --word-symbol-table=$GRAPH/words.txt {REAL} ark:ref ark:a 2>&1 {TIDY}",
        f"lattice-oracle --wildcard-symbols=264:6618 {REAL} ark:ref ark:/dev/null ark:-",
        f"lattice-oracle --write-lattices=ark:- {REAL} ark:ref ark:/dev/null",
    ],
    ids=["tables", "log", "wildcards", "lattices"],
)
def test_oracle_of_real_lattices(script, reference, same_as_kaldi):
    same_as_kaldi(script)


def test_wildcards_by_name(reference, ours):
    oracle = f"lattice-oracle --word-symbol-table=$GRAPH/words.txt {{}} {REAL} ark:ref ark,t:-"
    by_name = "printf 'AND\\r\\nTHE' > list;" + oracle.format("--wildcard-symbols-list=list")
    by_id = oracle.format("--wildcard-symbols=264:6618")
    assert ours.out(by_name) == ours.out(by_id) != ours.out(oracle.format(""))


def distance(one, other):
    row = list(range(len(other) + 1))
    for count, word in enumerate(one, 1):
        above, row = row, [count]
        for place, wanted in enumerate(other):
            row.append(min(above[place] + (word != wanted), above[place + 1] + 1, row[-1] + 1))
    return row[-1]


@pytest.mark.parametrize("wildcard", [0, 2])
def test_oracle_by_enumeration(wildcard, ours, tmp_path):
    def counted(words):
        return tuple(word for word in words if word != wildcard)

    archive, rng = random_archive(8, 400), random.Random(0)
    everything = paths(archive)
    references = {key: rng.choices(range(1, 6), k=rng.randint(0, 6)) for key in everything}
    lines = [" ".join(map(str, [key, *words])) + "\n" for key, words in references.items()]
    (tmp_path / "ref").write_text("".join(lines))
    options = f"--wildcard-symbols={wildcard} --write-lattices=ark,t:best"
    result = ours.run(f"lattice-oracle {options} ark:- ark:ref ark,t:-", archive.encode())
    chosen = {
        f[0].decode(): tuple(map(int, f[1:])) for f in map(bytes.split, result.stdout.splitlines())
    }
    assert chosen.keys() == {key for key, options in everything.items() if options}
    splits = re.findall(
        rb"\) %WER \S+ \[ \d+ / (\d+), (\d+) ins\w+, (\d+) del\w+, (\d+)", result.stderr
    )
    best = paths((tmp_path / "best").read_text())
    for (key, words), split in zip(chosen.items(), splits, strict=True):
        wanted = counted(references[key])
        fewest = min(distance(counted(path[0]), wanted) for path in everything[key])
        length, inserted, deleted, substituted = map(int, split)
        assert distance(words, wanted) == fewest == inserted + deleted + substituted
        assert len(wanted) == length == len(words) - inserted + deleted
        (path,) = best[key]
        alike = [other for other in everything[key] if counted(other[0]) == words]
        assert path in alike and sum(path[2:]) == min(sum(other[2:]) for other in alike)


@pytest.mark.parametrize(
    "reference, options, cause",
    [
        ("echo v 1", "", "no lattice has a reference in ref"),
        ("echo u ONE", "", "ref: utterance u: expected an integer"),
        ("echo u $(seq 30000)", "", "too far from its 30000 reference words"),
        ("echo u 1", "--wildcard-symbols=1,2", "takes ids"),
        ("echo u 1", "--wildcard-symbols-list=ref", "needs --word-symbol-table"),
    ],
    ids=["no_shared_key", "words", "too_long", "commas", "no_table"],
)
def test_oracle_refusals(reference, options, cause, ours):
    script = f"{reference} > ref; lattice-oracle {options} ark:- ark:ref ark:out"
    assert cause in ours.error(script, entry("u", "A").encode())


# Each tool, and whether it writes an entry for a lattice that has no path.
TOOLS = {
    "lattice-1best ark:in ark,t:out": False,
    "lattice-to-nbest ark:in ark,t:out": False,
    "lattice-oracle ark:in ark:ref ark,t:out": False,
    "lattice-prune ark:in ark,t:out": True,
    "lattice-limit-depth --max-arcs-per-frame=1 ark:in ark,t:out": True,
    "lattice-depth ark:in ark,t:out": True,
    "lattice-depth-per-frame ark:in ark,t:out": True,
}
tools = pytest.mark.parametrize("command", TOOLS, ids=lambda command: command.split()[0])


def lay_out(directory, cases):
    (directory / "in").write_text("".join(entry(case, case) for case in cases))
    (directory / "ref").write_text("".join(f"{case} 1\n" for case in cases))


@tools
def test_an_odd_lattice_costs_no_other_utterance(command, ours, tmp_path):
    lay_out(tmp_path, ["empty", "A", "no_path", "dead_end", "epsilons"])
    keys = set(re.findall(r"^[A-Za-z_]+", ours.text(f"{command}; cat out"), re.MULTILINE))
    pathless = {"empty", "no_path"} if TOOLS[command] else set()
    assert keys == {"A", "dead_end", "epsilons"} | pathless


@tools
def test_a_cycle_is_an_error(command, ours, tmp_path):
    lay_out(tmp_path, ["A", "cycle", "F"])
    assert "in: utterance cycle: the lattice has a cycle" in ours.error(command)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("tool", ["1best", "to-nbest", "prune", "limit-depth"])
def test_costs_must_be_usable(tool, ours, tmp_path):
    lay_out(tmp_path, ["nan"])
    assert "NaN" in ours.error(f"lattice-{tool} ark:in ark:out")
    assert "cannot be 0" in ours.error(f"lattice-{tool} --acoustic-scale=0 ark:in ark:out")


def test_info_agrees_with_kaldi(ours, kaldi):
    log = kaldi(
        f"(lattice-depth {REAL}; lattice-prune {REAL} ark:/dev/null) 2>&1 | grep -o 'Overall.*'"
    ).decode()
    depth, frames, states, _, arcs, _, count = map(float, re.findall(r"\d[\d.]*", log))
    text = ours.text(f"kaldi-py info {REAL} --words $GRAPH/words.txt").replace(",", "")
    shown = dict(re.findall(r"^(\w+):? +([\w.]+)", text, re.MULTILINE))
    assert (shown["Utterances"], shown["Faults"]) == (f"{count:g}", "none")
    overall = [float(shown[name]) for name in ("depth", "frames", "states", "arcs")]
    assert overall == pytest.approx([depth, frames, states * count, arcs * count], abs=0.06)


def test_info_names_outliers_and_faults(ours, tmp_path):
    deep = " | ".join(f"0 1 {word} 0,0,1" for word in [1] * 40) + " | 1"
    faulty = {"empty": "is empty", "no_path": "no complete path", "cycle": "cycle", "nan": "NaN"}
    lay_out(tmp_path, ["A", "F", "dead_end", "B", *faulty, "F"])
    (tmp_path / "more").write_text(entry("deep", deep))
    (tmp_path / "words.txt").write_text("<eps> 0\na 1\nb 2\nc 3\n")
    result = ours.run("kaldi-py info in more --words words.txt")
    text = result.stdout.decode()
    assert result.returncode == 1
    assert re.search(r"Outliers in depth.*: 1\n +40  deep\n", text)
    assert "1 (dead_end)" in text and "Faults: 6" in text
    for key, cause in (faulty | {"F": "occurs twice", "B": "word id 4"}).items():
        assert re.search(f"in: utterance {key}: .*{cause}", text)


def test_info_refuses_damage(ours):
    assert "cut short" in ours.error("head -c 9000 $DECODE/lat.1.gz > l.gz; kaldi-py info l.gz")
    assert "no lattices" in ours.error("kaldi-py info - < /dev/null")
