"""The kernels that keep only a window of each row give what whole rows give."""

import random

import numpy as np
import pytest
from support.lattices import entry
from support.long_recordings import KEY, make_long_recording

import kaldi_py
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.lattice.search.oracle import find_oracle

MBR = "lattice-mbr-decode {} ark:w ark:r ark:s ark:t; cat w r s t"


def test_mbr_of_a_long_recording_and_of_a_union_has_kaldis_bytes(same_as_kaldi, tmp_path):
    make_long_recording(tmp_path, 2)
    first, second = (f'"ark:gunzip -c exp/tri{n}/decode_test/lat.1.gz|"' for n in (1, 2))
    same_as_kaldi(MBR.format(f"--acoustic-scale=0.07 {first}"))
    union = f"lattice-combine --inv-acoustic-scale=14 {first} {second} ark:- | "
    same_as_kaldi(union + MBR.format("ark:-"))


def speech(rng, count):
    """Words with Zipf's frequencies, so that unrelated passages match here and there."""
    return rng.choices(range(1, 500), [1 / rank for rank in range(1, 500)], k=count)


def garbled(rng, words):
    """The words with a few passages dropped, added or replaced, some far longer than a window."""
    words = list(words)
    for _ in range(rng.randint(1, 3)):
        place = rng.choice([0, len(words), rng.randint(0, len(words))])
        dropped, added = (rng.choice([0, rng.randint(1, 40), rng.randint(40, 300)]) for _ in "da")
        words[place : place + dropped] = speech(rng, added)
    return words


def sausage(rng, words):
    """For each word, the choices at its place; 0 is no word."""
    return [[word, *speech(rng, rng.randint(0, 2)), *[0] * (rng.random() < 0.1)] for word in words]


def as_text(rng, *sausages):
    """Several lie side by side, as combined systems do."""
    lines, start = [], 1
    for slots in sausages:
        lines.append(f"0 {start} 0 {rng.random():.3f},0,")
        for state, choices in enumerate(slots, start):
            for rank, word in enumerate(choices):
                lines.append(f"{state} {state + 1} {word} {rank * rng.uniform(0, 3):.3f},0,")
        lines.append(f"{start + len(slots)} 0,0,")
        start += len(slots) + 1
    return " | ".join(lines)


def test_mbr_follows_systems_that_part_for_a_long_time(same_as_kaldi, tmp_path):
    rng, archive = random.Random(0), ""
    for number in range(6):
        words = speech(rng, 300)
        systems = sausage(rng, words), sausage(rng, garbled(rng, words))
        archive += entry(f"u{number}", as_text(rng, *systems))
    (tmp_path / "in").write_text(archive)
    same_as_kaldi(MBR.format("ark:in"))


def fewest_errors(slots, reference):
    reference, places = np.array(reference), np.arange(len(reference) + 1)
    row = places
    for choices in slots:
        paired = row[:-1] + ~np.isin(reference, choices)
        row = row + (0 not in choices)
        row[1:] = np.minimum(row[1:], paired)
        row = np.minimum.accumulate(row - places) + places
    return row[-1]


def lattice_of(text):
    return kaldi_py.Lattice.from_text(text.replace(" | ", "\n"))._core


@pytest.mark.parametrize("seed", range(20))
def test_the_oracle_follows_a_reference_with_long_gaps(seed):
    rng = random.Random(seed)
    words = speech(rng, 1000)
    slots, reference = sausage(rng, words), garbled(rng, words)
    oracle = find_oracle(lattice_of(as_text(rng, slots)), reference)
    assert oracle.errors == fewest_errors(slots, reference)
    assert oracle.errors == fewest_errors([[word] for word in oracle.words], reference)


def test_six_hours_of_words():
    words = speech(random.Random(0), 70_000)
    arcs = (f"{state} {state + 1} {word} 0,0,1" for state, word in enumerate(words))
    lattice = lattice_of(" | ".join([*arcs, f"{len(words)} 0,0,"]))
    assert confusion_network(lattice).words().tolist() == words
    reference = [word if place % 2 else -1 for place, word in enumerate(words)]
    assert find_oracle(lattice, reference).errors == 35_000


def test_the_n_best_of_a_long_recording_are_the_best(ours, tmp_path):
    make_long_recording(tmp_path, 20)
    ours.out("lattice-to-nbest --n=5 --acoustic-scale=0.1 ark:exp/tri1/decode_test/lat.1.gz ark:n")
    whole = kaldi_py.read_lattices(tmp_path / "exp/tri1/decode_test")[KEY]
    expected = [path.cost for path in whole.nbest(5, acoustic_scale=0.1)]
    paths = kaldi_py.read_lattices(tmp_path / "n")
    found = [path.nbest(1, acoustic_scale=0.1)[0].cost for _, path in paths]
    assert found == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("rank", [True, False])
def test_posteriors_of_a_recording_too_long_to_list_all_its_credits(rank):
    """No word occurs twice, so each slot has just its own two."""
    count = 40_000
    arcs = (
        f"{n} {n + 1} {2 * n + 1 + other} {other},0,1" for n in range(count) for other in (0, 1)
    )
    network = confusion_network(lattice_of(" | ".join([*arcs, f"{count} 0,0,"])), rank=rank)
    slots = np.array(network.posteriors().tolist()[1::2])
    assert (slots[:, :, 0].ravel() == np.arange(1, 2 * count + 1)).all()
    assert np.allclose(slots[:, :, 1], np.array([1, np.exp(-1)]) / (1 + np.exp(-1)))
