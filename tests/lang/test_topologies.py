"""Alignments in every shape of HMM that Kaldi's chain scripts generate."""

import random

import pytest
from support.lattices import entry
from support.speech import PLACES, WORDS, write_language

# The destinations of each state but the last, and the first state that emits.
TOPOLOGIES = {
    "gen_topo2": ([[1, 2], [5], [3, 4], [3, 4], [5]], 1),
    "gen_topo4": ([[1, 2, 3], [1, 2], [3]], 0),
    "gen_topo5": ([[1, 2], [4], [3], [3, 4]], 1),
    "gen_topo_orig": ([[1, 2], [1, 2]], 0),
}
PIPELINES = """
lattice-best-path ark:in ark:/dev/null ark:- | ali-to-phones --write-lengths toy.mdl ark:- ark,t:-
lattice-align-phones --replace-output-symbols toy.mdl ark:in ark:-
lattice-align-words-lexicon lexicon toy.mdl ark:in ark:-
lattice-align-words boundaries toy.mdl ark:in ark:- | tee aligned
lattice-1best ark:aligned ark:- | nbest-to-prons --print-lengths-per-phone toy.mdl ark:- -
lattice-to-phone-lattice --replace-words=false toy.mdl ark:in ark:-
"""


def write_model(path, hmm, first):
    """Returns the transition-id of each phone, state and destination."""
    states = [(phone, state) for phone in PLACES for state in range(first, len(hmm))]
    steps = [(phone, state, to) for phone, state in states for to in hmm[state]]
    lines = ["<TransitionModel> <Topology> <TopologyEntry> <ForPhones> 1 2 3 4 5 6 7 </ForPhones>"]
    for state, targets in enumerate([*hmm, []]):
        pdf = f"<PdfClass> {state - first}" if first <= state < len(hmm) else ""
        ways = " ".join(f"<Transition> {to} {1 / len(targets)}" for to in targets)
        lines.append(f"<State> {state} {pdf} {ways} </State>")
    lines.append(f"</TopologyEntry> </Topology> <Triples> {len(states)}")
    lines += [f"{phone} {state} {pdf}" for pdf, (phone, state) in enumerate(states)]
    lines.append(
        f"</Triples> <LogProbs> [ 0{' -0.69' * len(steps)} ] </LogProbs> </TransitionModel>"
    )
    path.write_text("\n".join(lines) + "\n")
    return {step: number for number, step in enumerate(steps, 1)}


def speak(rng, phone, hmm, first, ids):
    state = rng.choice(hmm[0]) if first else 0
    while state < len(hmm):
        onward = rng.choice([to for to in hmm[state] if to != state])
        yield ids[phone, state, onward]
        yield from [ids.get((phone, state, state))] * rng.randint(0, 2) * (state in hmm[state])
        state = onward


def write_speech(directory, name):
    """Returns the phones of each utterance."""
    hmm, first = TOPOLOGIES[name]
    write_language(directory)
    ids, rng = write_model(directory / "toy.mdl", hmm, first), random.Random(1)
    entries, spoken = [], []
    for number in range(40):
        words = rng.choices(WORDS, k=4)
        arcs = [
            f"{place} {place + 1} {word} 1,1,"
            + "_".join(str(step) for phone in phones for step in speak(rng, phone, hmm, first, ids))
            for place, (word, phones) in enumerate(words)
        ]
        entries.append(entry(f"u{number:02}", " | ".join([*arcs, "4 0,0,"])))
        spoken.append([phone for _, phones in words for phone in phones])
    (directory / "in").write_text("".join(entries))
    return spoken


@pytest.mark.parametrize("name", TOPOLOGIES)
def test_phones_and_words_are_kaldis(same_as_kaldi, tmp_path, name):
    write_speech(tmp_path, name)
    same_as_kaldi(PIPELINES)


@pytest.mark.parametrize("name", TOPOLOGIES)
def test_phone_lattices_have_the_phones_spoken(ours, tmp_path, name):
    spoken = write_speech(tmp_path, name)
    found = ours.text(
        "lattice-to-phone-lattice toy.mdl ark:in ark:- | lattice-best-path ark:- ark,t:-"
    )
    assert [list(map(int, line.split()[1:])) for line in found.splitlines()] == spoken
