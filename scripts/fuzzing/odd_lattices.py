"""Text lattices that parse, but that no decoder would write."""

from random import Random

from fuzzing.damage import FLOATS


def _odd_lattice(rng: Random) -> str:
    """Each kind of oddness has a rate of its own, often 0, so that one hides no other."""
    odd_cost, odd_word, odd_ids, odd_target = (rng.choice((0, 0, 0.1, 0.6)) for _ in range(4))
    costs = rng.sample(FLOATS, 2)
    compact = rng.random() < 0.8

    def cost() -> str:
        return rng.choice(costs) if rng.random() < odd_cost else str(rng.randint(0, 4) / 2)

    def word() -> int:
        return rng.choice((7, 9, 4000, 2**31 - 1) if rng.random() < odd_word else (0, 0, 1, 2, 3))

    def frames(count: int) -> list[int]:
        """In the samples' model, ids 2 and 4 are each a whole word."""
        if rng.random() < odd_ids:
            ids = rng.choice((range(1, 15), (0, -1, 15, 2**31 - 1, 2)))
            return rng.choices(ids, k=rng.randrange(4))
        return rng.choices((2, 4), k=max(count, 0))

    def weight(count: int) -> str:
        return f"{cost()},{cost()}" + f",{'_'.join(map(str, frames(count)))}" * compact

    count = rng.randint(1, 8)
    names = rng.sample(range(count + 1), count) if rng.random() < 0.5 else range(count)
    times = [0, *sorted(rng.choices(range(count), k=count - 1))] if compact else range(count)
    lines = []
    for state, name in enumerate(names):
        later = range(state + 1, count)[: None if compact else 1]
        for _ in range(rng.choice((0, 1, 1, 1, 2, 2, 3)) if later else 0):
            target = rng.choice(range(count) if rng.random() < odd_target else later)
            label = "" if compact else f"{[*frames(1), 0][0]} "
            span = times[target] - times[state]
            lines.append(f"{name} {names[target]} {label}{word()} {weight(span)}\n")
        if rng.random() < (0.1 if later else 0.95):
            lines.append(f"{name} {weight(times[-1] - times[state])}\n")
    return "".join(lines)


def odd_archive(rng: Random) -> bytes:
    return f"u-1 \n{_odd_lattice(rng)}\n".encode()
