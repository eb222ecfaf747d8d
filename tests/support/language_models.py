"""Seeded random ARPA models, and comparisons of rescored lattices."""

import random
import struct

import pytest

from support import DEMO
from support.lattices import paths

LMS = DEMO / "data/lm"
WORDS = ["<eps>", "a", "b", "c", "d", "e", "<unk>", "#0", "<s>", "</s>"]
TABLE = "".join(f"{word} {number}\n" for number, word in enumerate(WORDS))


def random_ngrams(seed, order, words="abcd", unknown=False):
    """Each order's n-grams, closed under prefixes and suffixes. The weights are arbitrary, so
    backing off often beats an n-gram, and many histories have a weight but no extension."""
    rng = random.Random(seed)
    vocabulary = [*words, "</s>", *["<unk>"] * unknown]
    sections = [[(word,) for word in ["<s>", *vocabulary]]]
    for _ in range(order - 1):
        shorter = set(sections[-1])
        longer = (history + (word,) for history in sections[-1] for word in vocabulary)
        sections.append(
            [n for n in longer if n[-2] != "</s>" and n[1:] in shorter and rng.random() < 0.6]
        )
    for section in sections:
        rng.shuffle(section)
    return [
        {
            ngram: (round(rng.uniform(-2, -0.1), 3), round(rng.uniform(-1, 0.2), 3))
            for ngram in section
        }
        for section in sections
    ]


def arpa_text(sections, spell=str):
    lines = ["\\data\\", *(f"ngram {n}={len(s)}" for n, s in enumerate(sections, 1))]
    for order, section in enumerate(sections, 1):
        lines += ["", f"\\{order}-grams:"]
        for ngram, (probability, backoff) in section.items():
            backs_off = order < len(sections) and ngram[-1] != "</s>"
            words = " ".join(str(spell(word)) for word in ngram)
            lines.append(f"{probability}\t{words}" + f"\t{backoff}" * backs_off)
    return "\n".join([*lines, "", "\\end\\", ""])


def write_models(directory, kaldi, name, seed, order, unknown=False):
    """NAME.arpa, and what Kaldi compiles it to: NAME.fst and NAME.carpa."""
    ngrams = random_ngrams(seed, order, unknown=unknown)
    (directory / "words.txt").write_text(TABLE)
    (directory / f"{name}.arpa").write_text(arpa_text(ngrams))
    (directory / f"{name}.int").write_text(arpa_text(ngrams, WORDS.index))
    fst = kaldi(f"arpa2fst --disambig-symbol=#0 --read-symbol-table=words.txt {name}.arpa -")
    marks = f"--bos-symbol=8 --eos-symbol=9 --unk-symbol={6 if unknown else -1}"
    (directory / f"{name}.fst").write_bytes(fst)
    (directory / f"{name}.carpa").write_bytes(kaldi(f"arpa-to-const-arpa {marks} {name}.int -"))


def fst_bytes(arcs, finals):
    """A binary FST from (source, target, input, output, cost) and {state: cost}. 0 is the start."""
    count = 1 + max([*finals, *(state for arc in arcs for state in arc[:2])])
    data = b"\xd6\xfd\xb2\x7e\6\0\0\0vector\x08\0\0\0standard"
    data += struct.pack("<iiQqqq", 2, 0, 3, 0, count, 0)
    for state in range(count):
        leaving = [arc for arc in arcs if arc[0] == state]
        data += struct.pack("<fq", finals.get(state, float("inf")), len(leaving))
        data += b"".join(struct.pack("<iifi", *arc[2:], arc[1]) for arc in leaving)
    return data


def assert_same_paths(ours, theirs):
    """Two text archives have the same keys and paths, with costs equal to within 0.01."""
    ours, theirs = paths(ours), paths(theirs)
    assert list(ours) == list(theirs) and ours
    for key in ours:
        assert [path[:2] for path in ours[key]] == [path[:2] for path in theirs[key]], key
        for part in (2, 3):
            expected = sorted((*path[:2], path[part]) for path in theirs[key])
            found = sorted((*path[:2], path[part]) for path in ours[key])
            assert [p[2] for p in found] == pytest.approx([p[2] for p in expected], abs=0.01), key
