"""A toy language and transition model, and seeded random lattices spoken in them."""

import random

from support.lattices import entry

PLACES = {1: "nonword", 2: "singleton", 3: "begin", 4: "begin", 5: "internal", 6: "end", 7: "end"}
# Word 0 is silence. Words 2 and 3 can sound alike, and 4 has two pronunciations.
WORDS = [(0, [1]), (1, [2]), (2, [3, 6]), (3, [3, 6]), (3, [4, 7]), (4, [3, 5, 7]), (4, [4, 6])]


def write_language(directory):
    """`toy.mdl`, `boundaries` and `lexicon`. Phone p loops by id 2p - 1 and ends by id 2p."""
    tuples = "".join(f"{phone} 0 {2 * phone - 2} {2 * phone - 1}\n" for phone in PLACES)
    (directory / "toy.mdl").write_text(
        "<TransitionModel>\n<Topology>\n<TopologyEntry>\n<ForPhones> 1 2 3 4 5 6 7 </ForPhones>\n"
        "<State> 0 <ForwardPdfClass> 0 <SelfLoopPdfClass> 1 <Transition> 0 0.5 <Transition> 1 0.5"
        " </State>\n<State> 1 </State>\n</TopologyEntry>\n</Topology>\n"
        f"<Tuples> 7\n{tuples}</Tuples>\n<LogProbs>\n [ 0{' -0.69' * 14} ]\n</LogProbs>\n"
        "</TransitionModel>\n"
    )
    (directory / "boundaries").write_text("".join(f"{p} {place}\n" for p, place in PLACES.items()))
    rows = [" ".join(map(str, [word, word, *phones])) + "\n" for word, phones in WORDS]
    (directory / "lexicon").write_text("".join(rows))


def _speak(rng, phones, frames, reorder):
    ends = [0, *sorted(rng.sample(range(1, frames), len(phones) - 1)), frames]
    ids = []
    for phone, begin, end in zip(phones, ends, ends[1:], strict=False):
        loops = [2 * phone - 1] * (end - begin - 1)
        ids += [2 * phone, *loops] if reorder else [*loops, 2 * phone]
    return ids


def spoken_lattice(rng, reorder=True, cut_off=False):
    """Full of ties. Words are spread over several arcs, and their labels may come late."""

    def weight(ids):
        return f"{rng.randint(0, 3) / 2},{rng.randint(0, 3) * 1.1:.1f}," + "_".join(map(str, ids))

    last = rng.randint(1, 6)
    lines, spare = [], last + 1
    for state in range(last):
        for branch in range(rng.randint(1, 3)):
            target = rng.randint(state + 1, min(state + 2, last)) if branch else state + 1
            word, phones = rng.choice(WORDS)
            ids = _speak(rng, phones, 4 * (target - state), reorder)
            if cut_off and target == last:
                ids = ids[:-3]
            split = rng.randint(0, len(ids))
            first, second = rng.choice([(word, 0), (0, word)])
            lines.append(f"{state} {spare} {first} {weight(ids[:split])}")
            if target == last and branch and not second:
                lines.append(f"{spare} {weight(ids[split:])}")
            else:
                lines.append(f"{spare} {target} {second} {weight(ids[split:])}")
            spare += 1
    return " | ".join([*lines, f"{last} {weight([])}"])


def spoken_archive(seed, count=150, reorder=True, cut_off=0.0):
    """`cut_off` is the share of lattices that stop short, often in mid-word."""
    rng = random.Random(seed)
    lattices = (spoken_lattice(rng, reorder, rng.random() < cut_off) for _ in range(count))
    return "".join(entry(f"u{n:04}", lattice) for n, lattice in enumerate(lattices))
