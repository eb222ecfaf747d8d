"""Seeded random lattices, and a plain reading of text lattices that shares no code with ours."""

import random
from collections import defaultdict

CASES = {
    "A": "0 1 1 0,10,1_1_1 | 0 1 2 0,20,1_1_1 | 1 2 3 0,0,1_1 | 2 0,0,",
    "B": "0 1 1 0.916291,0,1 | 1 3 2 0,0,1 | 0 2 3 0.510826,0,1 | 2 3 4 0.606136,0,1"
    " | 2 3 5 0.788457,0,1 | 3 0,0,",
    "D": "0 1 1 0,0,1 | 1 2 2 0,10,1 | 0 2 3 0,5,1_1 | 2 0,0,",
    "F": "0 1 2 0,0,1 | 1 0,0,",
    "H": "0 1 1 0,1,1 | 0 1 1 0,2,2 | 0 1 2 0,3,3 | 1 0,0,",
    "empty": "",
    "no_path": "0 1 1 1,1,1 | 2 0,0,",
    "dead_end": "0 1 1 1,1,1 | 0 2 2 0,0,2 | 1 0,0,",
    "epsilons": "0 1 0 1,1,1 | 1 2 1 1,0,2 | 0 2 0 3,3,1_3 | 2 3 0 0,1, | 3 1,0,4",
    "cycle": "0 1 1 1,1,1 | 1 0 2 1,1,2 | 1 0,0,",
    "nan": "0 1 1 nan,1,1 | 0 1 2 1,1,1 | 1 0,0,",
}


def entry(key, lines):
    """A text archive entry from lines joined by ` | `, or from the name of a case."""
    lines = CASES.get(lines, lines)
    return f"{key} \n" + "".join(f"{line}\n" for line in lines.split(" | ") if line) + "\n"


def random_lattice(rng, ties=True, max_states=9, num_words=4):
    """Acyclic, usually unsorted, with epsilons, parallel arcs and dead ends. All paths into a
    state have the same number of frames."""

    def weight(frames):
        costs = [rng.randint(0, 4) / 2 if ties else round(rng.uniform(-2, 30), 3) for _ in "ga"]
        return f"{costs[0]},{costs[1]}," + "_".join(str(rng.randint(1, 9)) for _ in range(frames))

    count = rng.randint(2, max_states)
    times = [0, *sorted(rng.randint(0, 2 * count) for _ in range(count - 1))]
    names = list(range(count))
    if rng.random() < 0.7:
        rng.shuffle(names)
    end = times[-1] + rng.randint(0, 2)
    lines = []
    for state in range(count):
        later = range(state + 1, count)
        targets = [rng.choice(later) for _ in range(rng.randint(state == 0, 3))] if later else []
        for target in targets:
            frames = times[target] - times[state]
            word = rng.randint(0, num_words)
            lines.append(f"{names[state]} {names[target]} {word} {weight(frames)}")
        if not later or rng.random() < (0.15 if targets else 0.7):
            lines.append(f"{names[state]} {weight(end - times[state])}")
    return " | ".join(lines)


def random_archive(seed, count=200, **shape):
    rng = random.Random(seed)
    return "".join(entry(f"u{n:04}", random_lattice(rng, **shape)) for n in range(count))


def paths(archive):
    """For each key of a compact text archive, every (words, ids, graph cost, acoustic cost)."""
    if isinstance(archive, bytes):
        archive = archive.decode()
    return {
        block.split()[0]: _enumerate([line.split() for line in block.strip().split("\n")[1:]])
        for block in archive.split("\n\n")
        if block.strip()
    }


def _enumerate(lines):
    steps = defaultdict(list)
    for fields in lines:
        graph, acoustic, ids = (fields.pop() if "," in fields[-1] else "0,0,").split(",")
        target, word = (fields[1], int(fields[2])) if len(fields) == 3 else (None, 0)
        if float(graph) != float("inf"):
            ids = tuple(map(int, filter(None, ids.split("_"))))
            steps[fields[0]].append((target, (word,) * (word != 0), ids, graph, acoustic))
    complete = []
    stack = [(lines[0][0], (), (), 0.0, 0.0)] if lines else []
    while stack:
        state, words, ids, graph, acoustic = stack.pop()
        if state is None:
            complete.append((words, ids, graph, acoustic))
        for target, word, more, g, a in steps[state]:
            stack.append((target, words + word, ids + more, graph + float(g), acoustic + float(a)))
    return sorted(complete)
