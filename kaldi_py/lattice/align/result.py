"""What aligning a lattice gives: the new lattice, and everything that went wrong."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.lattice.lattice import Lattice


class Flaw:
    """One way in which aligning goes wrong. `keeps_times` says that the words' times still hold."""

    def __init__(self, message: str, keeps_times: bool = False) -> None:
        self.message, self.keeps_times = message, keeps_times

    def __repr__(self) -> str:
        return f"Flaw({self.message!r})"


# An utterance that stops in mid-word is common, and leaves the words before it in place.
ENDS_IN_PHONE = Flaw("a path ends in mid-phone; was the decode cut off?", keeps_times=True)
ENDS_IN_WORD = Flaw(
    "a path ends in mid-word or mid-silence; was the decode cut off?", keeps_times=True
)
NO_WHOLE_LAST_WORD = Flaw(
    "no path ends with a whole word; was the decode cut off?", keeps_times=True
)
WORDS_WITHOUT_FRAMES = Flaw("words at the end of a path have no frames, and are dropped")
MISPLACED_PHONE = Flaw("a word holds a phone that is not word-internal")
NOT_IN_LEXICON = Flaw("no path fits the lexicon; is it the one that the graph was made with?")
TOO_LARGE = Flaw("it grew past the limit of --max-expand")
NO_PATH = Flaw("it has no complete path")


class AlignedLattice:
    """A new, sorted `lattice`, which may be empty, and each of the `flaws` met in making it."""

    def __init__(self, lattice: Lattice, flaws: list[Flaw]) -> None:
        if lattice.start < 0 and all(flaw.keeps_times for flaw in flaws):
            flaws = [*flaws, NO_PATH]
        self.lattice, self.flaws = lattice, tuple(flaws)

    @property
    def has_times(self) -> bool:
        """Say whether every word is there, with a time that can be used."""
        return all(flaw.keeps_times for flaw in self.flaws)

    @property
    def reason(self) -> str:
        """Describe the flaws, those that cost the times first. It is empty if there are none."""
        ranked = sorted(self.flaws, key=lambda flaw: flaw.keeps_times)
        return ", and ".join(flaw.message for flaw in ranked)
