"""Aligns `Transcripts` that are written in sclite's notation, under any normalisation."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import groupby

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.nist.notation import marked_unit, split_tags
from kaldi_py.metrics.sclite import ScliteAligner
from kaldi_py.text.rules import TextRules
from kaldi_py.text.segments import NO_WORD, Alternatives, parse_words
from kaldi_py.text.transcripts import Transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.text.segments import Item

Pair = tuple[Transcripts, Transcripts]


class _Run:
    """The place of words with no mark among them, or of the letters of one marked word."""

    def __init__(self, prefix: bytes, suffix: bytes) -> None:
        self.prefix, self.suffix = prefix, suffix

    def marked(self, words: list[bytes]) -> list[bytes]:
        """Put the marks back: parentheses on each word, and a fragment's hyphen at its end."""
        if words and (self.prefix or self.suffix):
            words[0] = self.prefix.removeprefix(b"(") + words[0]
            words[-1] += self.suffix.removesuffix(b")")
        return [b"(%b)" % word for word in words] if self.prefix[:1] == b"(" else words


class _Side:
    """The utterances of one file, parsed once. `runs` are what normalisation gets to see."""

    def __init__(self, transcripts: Transcripts, rules: TextRules) -> None:
        self.name = transcripts.name
        self._rules = rules
        self.runs: list[bytes] = []
        self.utterances: dict[bytes, list[object]] = {}
        for index in range(len(transcripts)):
            self._key, _, text = transcripts.line(index).partition(b" ")
            self._first_run = len(self.runs)
            try:
                if len(text.translate(None, b"{@(;\\*-")) == len(text):
                    self.utterances[self._key] = [self._run([text])]
                else:
                    self.utterances[self._key] = self._parts(parse_words(text))
            except KaldiPyError as error:
                raise error.within(self.name, transcripts.key(index)) from None

    def _run(self, words: list[bytes], prefix: bytes = b"", suffix: bytes = b"") -> _Run:
        """The first run keeps its utterance's key, for messages and to meet the other side's."""
        place = len(self.runs) - self._first_run
        key = b"%b(part:%d)" % (self._key, place) if place else self._key
        self.runs.append(b" ".join([key, *words]))
        return _Run(prefix, suffix)

    def _marks(self, word: bytes) -> tuple[bytes, bytes]:
        unit = marked_unit(word, self._rules.optional_words, fragments=False)
        prefix, suffix = (b"(", b")") if unit.is_optional else (b"", b"")
        if self._rules.fragments and unit.core.strip(b"-"):
            prefix += b"-" * unit.core.startswith(b"-")
            suffix = b"-" * unit.core.endswith(b"-") + suffix
        return prefix, suffix

    def _is_plain(self, item: Item) -> bool:
        if not isinstance(item, bytes):
            return False
        return item.isalnum() or (item != NO_WORD and not any(self._marks(item)))

    def _parts(self, items: list[Item]) -> list[object]:
        parts: list[object] = []
        untagged = (
            split_tags(w)[0] if isinstance(w, bytes) and not w.isalnum() else w for w in items
        )
        for is_plain, group in groupby(untagged, self._is_plain):
            if is_plain:
                parts.append(self._run(list(group)))  # type: ignore[arg-type]
                continue
            for item in group:
                if isinstance(item, Alternatives):
                    parts.append([self._parts(branch) for branch in item.branches])
                elif isinstance(item, bytes) and item != NO_WORD:
                    prefix, suffix = self._marks(item)
                    letters = item[len(prefix) : len(item) - len(suffix)]
                    parts.append(self._run([letters], prefix, suffix))
                else:
                    parts.append(item)
        return parts

    def rebuilt(self, normalised: Transcripts) -> dict[bytes, list[Item]]:
        """Put the normalised runs back where they came from."""
        runs = map(normalised.tokens, range(len(normalised)))
        return {key: _rebuilt(parts, runs) for key, parts in self.utterances.items()}


def _rebuilt(parts: list[object], runs: Iterator[list[bytes]]) -> list[Item]:
    items: list[Item] = []
    for part in parts:
        if isinstance(part, _Run):
            items += part.marked(next(runs))
        elif isinstance(part, list):
            items.append(Alternatives([_rebuilt(branch, runs) or [NO_WORD] for branch in part]))
        else:
            items.append(NO_WORD)
    return items


def align_as_sclite(
    reference: Transcripts,
    hypothesis: Transcripts,
    rules: TextRules,
    mode: str,
    normalise: Callable[[Pair, TextRules], Pair],
) -> Alignment:
    """Align with sclite's costs. The result holds the branches that were taken.

    An optional word that was left out, or a fragment that was completed, counts as correct, so
    both sides of the result have it.
    """
    sides = _Side(reference, rules), _Side(hypothesis, rules)
    runs = Transcripts(b"\n".join(sides[0].runs), reference.name)
    pair = runs, Transcripts(b"\n".join(sides[1].runs), hypothesis.name, runs)
    pair = normalise(pair, rules)
    said, heard = sides[0].rebuilt(pair[0]), sides[1].rebuilt(pair[1])
    aligner = ScliteAligner(lambda word: marked_unit(word, rules.optional_words, rules.fragments))
    said_lines, heard_lines, letters = [], {key: key for key in heard}, []
    for index, (key, items) in enumerate(said.items()):
        try:
            steps = aligner.align(items, heard.get(key, []))
        except KaldiPyError as error:
            raise error.within(reference.name, reference.key(index)) from None
        said_words, heard_words = steps.compared_words()
        said_lines.append(b" ".join([key, *said_words]))
        if key in heard or (mode == "all" and heard_words):
            heard_lines[key] = b" ".join([key, *heard_words])
        letters.append(steps.letters)
    reference = Transcripts(b"\n".join(said_lines), reference.name)
    hypothesis = Transcripts(b"\n".join(heard_lines.values()), hypothesis.name, reference)
    return Alignment(reference, hypothesis, mode, steps=letters)
