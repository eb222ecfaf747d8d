"""Small decodes whose arcs are words, and a plain way to find phrases in their paths."""

import math
from collections import defaultdict

from support.lattices import entry
from support.recipe import make_up


def word_decode(directory, lattices, words, text="u0 a\n"):
    """`lattices` are an archive, or a list of ` | ` lines that get the keys u0, u1 and so on."""
    if not isinstance(lattices, str):
        lattices = "".join(entry(f"u{n}", lines) for n, lines in enumerate(lattices))
    words = [word if isinstance(word, bytes) else word.encode() for word in words]
    make_up(directory, text if isinstance(text, bytes) else text.encode(), [lattices], words)
    (directory / "decode/words.txt").write_bytes((directory / "graph/words.txt").read_bytes())
    (directory / "decode/word_aligned").touch()
    (directory / "decode/frame_shift").write_text("0.01\n")
    return directory / "decode"


def sausage(*slots, frames=100):
    """A lattice with a choice in each slot: a word's id, or a mapping from ids to probabilities."""
    ids = "_".join("1" * frames)
    arcs = [
        f"{state} {state + 1} {word} {-math.log(share)},0,{ids}"
        for state, slot in enumerate(slots)
        for word, share in (slot if isinstance(slot, dict) else {slot: 1}).items()
    ]
    return " | ".join([*arcs, f"{len(slots)} 0,0,"])


def occurrences(phrase, words):
    """The first and last word of each place where the words' units hold the phrase's."""
    units = [(unit, place) for place, word in enumerate(words) for unit in word]
    return [
        (units[first][1], units[first + len(phrase) - 1][1])
        for first in range(len(units))
        if [unit for unit, _ in units[first : first + len(phrase)]] == list(phrase)
    ]


def timed_paths(lines, acoustic_scale, penalty):
    """Each path of a lattice as its probability and its (word, start frame, end frame)s."""
    steps = defaultdict(list)
    for fields in map(str.split, lines.split(" | ")):
        graph, acoustic, ids = fields.pop().split(",")
        target, word = (fields[1], int(fields[2])) if len(fields) == 3 else (None, 0)
        cost = float(graph) + acoustic_scale * float(acoustic) + penalty * (word != 0)
        steps[fields[0]].append((target, word, len(ids.split("_")) if ids else 0, cost))
    complete, stack = [], [(lines.split()[0], (), 0, 0.0)]
    while stack:
        state, words, time, cost = stack.pop()
        if state is None:
            complete.append((math.exp(-cost), words))
        for target, word, frames, more in steps[state]:
            said = ((word, time, time + frames),) * (word != 0)
            stack.append((target, words + said, time + frames, cost + more))
    total = sum(weight for weight, _ in complete)
    return [(weight / total, words) for weight, words in complete]
