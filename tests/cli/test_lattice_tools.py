"""Copy, scale, add-penalty and best-path, against the real Kaldi."""

import struct

import pytest
from support import CORPUS, mask_properties, needs_corpus
from support.lattices import CASES, entry, paths, random_archive

PIPELINES = {
    "copy": "lattice-copy {} ark:-",
    "text": "lattice-copy {} ark,t:-",
    "frames": "lattice-copy --write-compact=false {} ark:-",
    "frames_text": "lattice-copy --write-compact=false {} ark,t:-",
    "round_trip": "lattice-copy --write-compact=false {} ark:- | lattice-copy ark:- ark:-",
    "text_round_trip": "lattice-copy --write-compact=false {} ark,t:- | lattice-copy ark:- ark:-",
    "scale": "lattice-scale --inv-acoustic-scale=7 {} ark:-",
    "mix": "lattice-scale --lm-scale=-0.3 --acoustic-scale=1e-5 --acoustic2lm-scale=1e4"
    " --lm2acoustic-scale=0.7 {} ark,t:-",
    "scale_frames": "lattice-scale --write-compact=false --lm-scale=0 {} ark:-",
    "penalty": "lattice-add-penalty --word-ins-penalty=-0.3 {} ark:-",
    "best": "lattice-best-path {} ark,t:- ark:ali; cat ali",
    "best_scaled": "lattice-best-path --lm-scale=12 --acoustic-scale=0.7 {} ark:- ark,t:a; cat a",
    "grid_cell": "lattice-scale --inv-acoustic-scale=11 {} ark:- | lattice-add-penalty"
    " --word-ins-penalty=0.5 ark:- ark:- | lattice-best-path ark:- ark,t:-",
    "best_log": "lattice-best-path --word-symbol-table=$GRAPH/words.txt {} 2>&1"
    " | grep -v WARNING | sed 1d | sed 's/^LOG ([^ ]* //'",
}
pipelines = pytest.mark.parametrize("name", PIPELINES)


@pipelines
def test_real_lattices(name, same_as_kaldi):
    same_as_kaldi(PIPELINES[name].format('"ark:gunzip -c $DECODE/lat.2.gz|"'))


@pipelines
def test_random_lattices_full_of_ties(name, same_as_kaldi, tmp_path):
    odd = ["empty", "no_path", "dead_end", "epsilons"]
    archive = random_archive(1, 400) + random_archive(2, ties=False, max_states=30)
    (tmp_path / "in").write_text(archive + "".join(entry(case, case) for case in odd))
    same_as_kaldi(PIPELINES[name].format("ark:in"))


def corpus_archives():
    if CORPUS is None:
        return []
    files = [*CORPUS.glob("**/lat.1.gz"), *CORPUS.glob("odd/long*/lat.gz")]
    files += [*CORPUS.glob("odd/*/*.lats"), *CORPUS.glob("odd/*/lat_aligned.1.gz")]
    files += CORPUS.glob("odd/handwritten*/*.txt")
    return sorted(str(file.relative_to(CORPUS)) for file in files)


@needs_corpus
@pytest.mark.parametrize("archive", corpus_archives())
def test_corpus(archive, ours, live_kaldi):
    for name in ("copy", "text", "scale", "penalty", "best_scaled", "grid_cell"):
        script = PIPELINES[name].format(f'"ark:gunzip -cf $CORPUS/{archive}|"')
        same = mask_properties(ours.out(script)) == mask_properties(live_kaldi.out(script))
        assert same, name


def test_best_path_is_the_cheapest_by_enumeration(ours):
    archive = random_archive(3, ties=False)
    found = ours.text("lattice-best-path ark:- ark,t:-", archive.encode())
    cheapest = {
        key: min(options, key=lambda path: path[2] + path[3])[0]
        for key, options in paths(archive).items()
        if options
    }
    assert {f[0]: tuple(map(int, f[1:])) for f in map(str.split, found.splitlines())} == cheapest


def test_cyclic_and_nan_lattices_are_copied(same_as_kaldi, tmp_path):
    (tmp_path / "in").write_text(entry("c", "cycle") + entry("n", "nan"))
    same_as_kaldi(PIPELINES["text"].format("ark:in"))
    same_as_kaldi(PIPELINES["round_trip"].format("ark:in") + " | lattice-copy ark:- ark,t:-")


@pytest.mark.parametrize("case, cause", [("cycle", "cycle"), ("nan", "NaN")])
def test_best_path_refuses_what_has_no_best_path(case, cause, ours):
    archive = entry("good", "A") + entry("bad", case)
    message = ours.error("lattice-best-path ark:- ark,t:-", archive.encode())
    assert "utterance bad" in message and cause in message


def binary_lattice(arc_type, states, flags=0, symbols=b"", count=None):
    """`states` lists each state's final costs and its (tid, word, costs, target) arcs."""
    compact, cost = b"compact" in arc_type, "2d" if b"8" in arc_type else "2f"

    def weight(costs, ids):
        tail = struct.pack(f"<{len(ids) + 1}i", len(ids), *ids) if compact else b""
        return struct.pack("<" + cost, *costs) + tail

    data = b"u " + struct.pack("<ii6si", 2125659606, 6, b"vector", len(arc_type)) + arc_type
    data += struct.pack("<iiQqqq", 2, flags, 3, 0, count or len(states), 0) + symbols
    for final, arcs in states:
        data += weight(final, []) + struct.pack("<q", len(arcs))
        for tid, word, costs, target in arcs:
            data += struct.pack("<ii", word if compact else tid, word)
            data += weight(costs, [tid]) + struct.pack("<i", target)
    return data


NEVER = (float("inf"),) * 2
CHAIN = [(NEVER, [(n + 1, 7 * (n == 0), (0.1 * n + 0.01, 1e3 / 3), n + 1)]) for n in range(9)]
CHAIN += [((0.5, 0.25), [])]


@pytest.mark.parametrize("arc_type", ["lattice4", "lattice8", "compactlattice84"])
def test_other_arc_types(arc_type, same_as_kaldi, tmp_path):
    (tmp_path / "in").write_bytes(binary_lattice(arc_type.encode(), CHAIN))
    same_as_kaldi(PIPELINES["copy"].format("ark:in"))
    same_as_kaldi(PIPELINES["frames"].format("ark:in"))


def test_embedded_symbols_and_an_open_state_count(ours):
    symbols = struct.pack("<ii1sqqi1sq", 2125658996, 1, b"w", 1, 1, 1, b"x", 0)
    plain = ours.out("lattice-copy ark:- ark,t:-", binary_lattice(b"lattice4", CHAIN))
    odd = binary_lattice(b"lattice4", CHAIN, flags=3, symbols=2 * symbols, count=-1)
    assert ours.out("lattice-copy ark:- ark,t:-", odd) == plain


def test_frame_lattices_pass_through_unchanged(ours):
    text = b"u \n3\t0\t5\t2\t1,2\n0\t1\t6\t0\n1\t0.5,1\n2\tInfinity,Infinity\n\n"
    copy = "lattice-copy --write-compact=false ark:-"
    assert ours.out(f"{copy} ark:- | {copy} ark,t:-", text) == text


@pytest.mark.parametrize("compact", ["true", "false"])
def test_include_and_exclude(compact, ours, tmp_path):
    (tmp_path / "list").write_bytes(b"\xef\xbb\xbfb more\r\n\r\nc")
    archive = "".join(entry(key, "F") for key in "abcd").encode()
    for option, keys in (("include", "bc"), ("exclude", "ad")):
        copy = f"lattice-copy --write-compact={compact} --{option}=list ark:- ark:-"
        assert "".join(paths(ours.out(copy + " | lattice-copy ark:- ark,t:-", archive))) == keys


def test_nothing_copied_fails_unless_allowed(ours):
    assert ours.run("lattice-copy ark:/dev/null ark:-").returncode == 1
    assert ours.run("lattice-copy --ignore-missing ark:/dev/null ark:-").returncode == 0


@pytest.mark.parametrize("penalty, words", [("0.5", "3"), ("-1", "1 2")])
def test_penalty_changes_the_best_path(penalty, words, ours):
    script = f"lattice-add-penalty --word-ins-penalty={penalty} ark:- ark:-"
    script += " | lattice-best-path --acoustic-scale=0.1 ark:- ark,t:-"
    assert ours.text(script, entry("u", CASES["D"]).encode()) == f"u {words} \n"


def test_mixes_with_real_binaries(ours, live_kaldi):
    steps = ['lattice-scale --lm-scale=9 "ark:gunzip -c $DECODE/lat.*.gz|" ark:-']
    steps += ["lattice-add-penalty --word-ins-penalty=1 ark:- ark:-", "lattice-copy ark:- ark:-"]
    steps += ["lattice-best-path ark:- ark,t:-"]
    expected = live_kaldi.out(" | ".join(steps))
    for parity in (0, 1):
        mixed = ["$KALDI_BIN/" * (n % 2 == parity) + step for n, step in enumerate(steps)]
        assert ours.out(" | ".join(mixed)) == expected
