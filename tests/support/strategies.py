"""Hypothesis strategies for lattices. A failure shrinks to a few states, arcs and frames."""

from hypothesis import strategies as st

# Halves add up exactly in float32, so results can be compared for equality, and they often tie.
COSTS = st.integers(-2, 12).map(lambda halves: halves / 2)
IDS = st.integers(1, 3)


@st.composite
def lattices(draw, max_states=7, num_words=3, costs=COSTS):
    """The lines of an acyclic compact lattice, as `entry` takes them.

    It may be unsorted, and have epsilons, parallel arcs, dead ends, unreachable states or no path.
    All paths into a state have the same number of frames.
    """
    gaps = draw(st.lists(st.integers(0, 2), min_size=1, max_size=max_states))
    count = len(gaps)
    times = [sum(gaps[:state]) for state in range(count + 1)]

    def weight(source, target):
        ids = [draw(IDS) for _ in range(times[target] - times[source])]
        return f"{draw(costs)},{draw(costs)},{'_'.join(map(str, ids))}"

    names = draw(st.permutations(range(count)))
    lines = []
    for state in range(count):
        is_last = state == count - 1
        later = st.integers(min(state + 1, count - 1), count - 1)
        targets = [] if is_last else draw(st.lists(later, min_size=state == 0, max_size=3))
        for target in targets:
            word = draw(st.integers(0, num_words))
            lines.append(f"{names[state]} {names[target]} {word} {weight(state, target)}")
        if is_last or draw(st.integers(0, 3)) == 3:
            lines.append(f"{names[state]} {weight(state, count)}")
    return " | ".join(lines)
