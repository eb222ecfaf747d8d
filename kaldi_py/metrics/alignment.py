"""Two sets of transcripts, aligned utterance by utterance."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.metrics.alignment import Pairing, WordPair
from cython.cimports.kaldi_py.metrics.edit_distance import Aligner
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.kaldi_py.table.int_vector import IntVector
from cython.cimports.kaldi_py.text.transcripts import Transcripts
from cython.cimports.libc.string import memcmp
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.metrics.counts import ErrorCounts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MODES = ("strict", "present", "all")


def check_mode(mode: str) -> None:
    if mode not in MODES:
        raise KaldiPyError(f"--mode takes strict, present or all, not '{mode}'")


def _check_coverage(
    reference: Transcripts, hypothesis: Transcripts, mode: str, missing: int
) -> None:
    if not len(reference):
        raise KaldiPyError(f"{reference.name} has no utterances")
    if missing == len(reference) and len(hypothesis):
        raise KaldiPyError(
            f"no utterance id is shared: {reference.name} has '{printable(reference.key(0))}', "
            f"{hypothesis.name} has '{printable(hypothesis.key(0))}'"
        )
    if missing == len(reference) and mode != "all":
        raise KaldiPyError(f"{hypothesis.name} has no utterances")
    if missing and mode == "strict":
        key = reference.key(reference.absent_from(hypothesis)[0])
        cause = f"no hypothesis ({missing} missing in all); --mode=all counts them as deletions"
        raise KaldiPyError(cause).within(hypothesis.name, key)


@cython.final
@cython.cclass
class Alignment:
    """The scored utterances, in reference order, and their total `counts`.

    For a missing hypothesis, `mode` is as in compute-wer. `gaps_first` splits the errors as
    compute-wer does, and otherwise as align-text does; the total is the same. `steps` takes
    the place of aligning: the letters of each reference utterance. `like` is an alignment that
    was made in the same way, and lends its steps wherever its hypothesis has the same words.
    """

    if TYPE_CHECKING:
        pairings: Any
        steps: Any

    def __init__(
        self,
        reference: Transcripts,
        hypothesis: Transcripts,
        mode: str = "present",
        gaps_first: cython.bint = True,
        steps: list[bytes] | None = None,
        like: Alignment | None = None,
    ) -> None:
        check_mode(mode)
        if reference.vocabulary is not hypothesis.vocabulary:
            raise ValueError("the hypotheses must be read `like` the reference")
        self.reference, self.hypothesis = reference, hypothesis
        aligner: Aligner = Aligner(reference.vocabulary.size, gaps_first)
        keep_missing: cython.bint = mode == "all"
        given: vector[vector[cython.char]] = steps or []
        total: Pairing = Pairing(0, 0, 0, 0, 0, 0, 0)
        missing: cython.int = 0
        wrong: cython.int = 0
        with cython.nogil:
            self.pairings.reserve(reference.utterances.size())
            for index in range(cython.cast(cython.int, reference.utterances.size())):
                if not index & 1023:
                    check_stop()
                other = hypothesis.find(reference.utterances[index].key)
                missing += other < 0
                if other < 0 and not keep_missing:
                    continue
                pairing: Pairing = Pairing(index, other, self.steps.size(), 0, 0, 0, 0)
                if like is None or not self.borrow(like, cython.address(pairing)):
                    if given.empty():
                        aligner.align(
                            reference.words_of(index),
                            reference.utterances[index].num_words,
                            hypothesis.words_of(other) if other >= 0 else reference.words_of(index),
                            hypothesis.utterances[other].num_words if other >= 0 else 0,
                        )
                    else:
                        aligner.steps.swap(given[index])
                    self.add_steps(cython.address(aligner.steps), cython.address(pairing))
                self.pairings.push_back(pairing)
                wrong += pairing.substitutions + pairing.deletions + pairing.insertions > 0
                total.substitutions += pairing.substitutions
                total.deletions += pairing.deletions
                total.insertions += pairing.insertions
        _check_coverage(reference, hypothesis, mode, missing)
        self.counts = ErrorCounts(
            self.steps.size() - total.insertions,
            total.substitutions,
            total.deletions,
            total.insertions,
            self.pairings.size(),
            wrong,
            missing,
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_steps(
        self, steps: cython.pointer[vector[cython.char]], pairing: cython.pointer[Pairing]
    ) -> cython.int:
        """Append an utterance's steps, and count them in its pairing."""
        self.steps.insert(self.steps.end(), steps.begin(), steps.end())
        pairing.num_steps = steps.size()
        for step in steps[0]:
            if step != ord("C"):
                pairing.substitutions += step == ord("S")
                pairing.deletions += step == ord("D")
                pairing.insertions += step == ord("I")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def borrow(self, like: Alignment, pairing: cython.pointer[Pairing]) -> cython.bint:
        """Take the next utterance's steps and counts from `like`, if they hold here too."""
        if self.pairings.size() >= like.pairings.size() or like.reference is not self.reference:
            return False
        known: Pairing = like.pairings[self.pairings.size()]
        if known.reference != pairing.reference or min(known.hypothesis, pairing.hypothesis) < 0:
            return False
        size = self.hypothesis.utterances[pairing.hypothesis].num_words
        words = self.hypothesis.words_of(pairing.hypothesis)
        if size != known.num_steps - known.deletions or (
            size and memcmp(words, like.hypothesis.words_of(known.hypothesis), 4 * size)
        ):
            return False
        steps = like.steps.data() + known.first_step
        self.steps.insert(self.steps.end(), steps, steps + known.num_steps)
        known.hypothesis, known.first_step = pairing.hypothesis, pairing.first_step
        pairing[0] = known
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def word_pairs(self, index: cython.int, pairs: cython.pointer[vector[WordPair]]) -> cython.int:
        """One utterance's word numbers, step by step, with -1 for a gap."""
        pairing: Pairing = self.pairings[index]
        reference = hypothesis = self.reference.words_of(pairing.reference)
        if pairing.hypothesis >= 0:
            hypothesis = self.hypothesis.words_of(pairing.hypothesis)
        pairs.clear()
        for step in range(pairing.first_step, pairing.first_step + pairing.num_steps):
            pair: WordPair = WordPair(-1, -1)
            if self.steps[step] != ord("I"):
                pair.reference = reference[0]
                reference += 1
            if self.steps[step] != ord("D"):
                pair.hypothesis = hypothesis[0]
                hypothesis += 1
            pairs.push_back(pair)
        return 0

    def __len__(self) -> cython.Py_ssize_t:
        return self.pairings.size()

    def keys(self) -> list[str]:
        return [self.reference.key(pairing.reference) for pairing in self.pairings]

    def steps_of(self, index: cython.int) -> str:
        """A letter per step: C, S, I or D."""
        pairing: Pairing = self.pairings.at(index)
        return (self.steps.data() + pairing.first_step)[: pairing.num_steps].decode("ascii")

    def pairs_of(self, index: cython.int) -> list[tuple[bytes, bytes]]:
        """Reference and hypothesis word of each step. A gap is empty."""
        self.pairings.at(index)
        pairs = vector[WordPair]()
        self.word_pairs(index, cython.address(pairs))
        return [(self.spelling(pair.reference), self.spelling(pair.hypothesis)) for pair in pairs]

    def spelling(self, word: cython.int) -> bytes:
        return self.reference.vocabulary.spelling(word) if word >= 0 else b""

    def utterance_counts(self) -> list[tuple[int, int, int, int]]:
        """Reference words, substitutions, deletions and insertions."""
        return [
            (p.num_steps - p.insertions, p.substitutions, p.deletions, p.insertions)
            for p in self.pairings
        ]

    def errors_and_words(self) -> tuple[IntVector, IntVector]:
        """Per utterance, for resampling."""
        errors: IntVector = IntVector()
        words: IntVector = IntVector()
        for pairing in self.pairings:
            errors.values.push_back(pairing.substitutions + pairing.deletions + pairing.insertions)
            words.values.push_back(pairing.num_steps - pairing.insertions)
        return errors, words
