"""The lists of errors: `.dtl` for a system, and `.spk` for one speaker."""

from __future__ import annotations

from kaldi_py.metrics.nist.reports.boxes import rounded
from kaldi_py.metrics.nist.reports.summary import percent
from kaldi_py.metrics.sclite import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.metrics.nist.scores import ScoredSegment, Scores

# The wording and spelling are sclite's, which scripts search for.
_FIGURES = b"""
SENTENCE RECOGNITION PERFORMANCE

 sentences                                        %4d
 with errors                            %b

   with substitions                     %b
   with deletions                       %b
   with insertions                      %b


WORD RECOGNITION PERFORMANCE

Percent Total Error       =  %b

Percent Correct           =  %b

Percent Substitution      =  %b
Percent Deletions         =  %b
Percent Insertions        =  %b
Percent Word Accuracy     =  %b%%


Ref. words                =           (%4d)
Hyp. words                =           (%4d)
Aligned words             =           (%4d)
"""
_NOTES = {
    b"SUBSTITUTIONS": b"* NOTE: The 'Substitution' words are those reference words\n"
    b"        for which the recognizer supplied an incorrect word.\n",
    b"FALSELY RECOGNIZED": b"* NOTE: The 'Falsely Recognized' words are those hypothesis words\n"
    b"        which the recognizer incorrectly substituted for a reference word.\n",
}


def system_details(scores: Scores) -> bytes:
    members = [member for members in scores.speakers.values() for member in members]
    return b"DETAILED OVERALL REPORT FOR THE SYSTEM: %b\n" % scores.title + _details(members)


def speaker_details(scores: Scores, speaker: bytes) -> bytes:
    heading = b"SCORING FOR SPEAKER: %b\n     of %b\n" % (speaker, scores.title)
    return heading + _details(scores.speakers[speaker])


def _share(count: int, whole: int) -> bytes:
    figure = b"%5.1f" % rounded(percent(count, whole), 1) if whole else b"UNDEF"
    return b"%b%%   (%4d)" % (figure, count)


def _details(members: list[ScoredSegment]) -> bytes:
    total = Tally(member.tally for member in members)
    marred = [sum(letter in member.steps.letters for member in members) for letter in b"SDI"]
    counts = total.errors, total.correct, total.substitutions, total.deletions, total.insertions
    accuracy = rounded(100 - percent(total.errors, total.words), 1)
    text = _FIGURES % (
        total.sentences,
        *(_share(count, total.sentences or 1) for count in (total.wrong_sentences, *marred)),
        *(_share(count, total.words) for count in counts),
        b"%5.1f" % accuracy if total.words else b"UNDEF",
        total.words,
        total.correct + total.substitutions + total.insertions,
        total.words + total.insertions,
    )
    errors: dict[int, list[tuple[bytes, bytes]]] = {letter: [] for letter in b"SDI"}
    for member in members:
        member.steps.list_errors(errors)
    pairs, deleted, inserted = errors.values()
    lists = {
        b"CONFUSION PAIRS": [b"%b ==> %b" % pair for pair in pairs],
        b"INSERTIONS": [heard for _, heard in inserted],
        b"DELETIONS": [said for said, _ in deleted],
        b"SUBSTITUTIONS": [said for said, _ in pairs],
        b"FALSELY RECOGNIZED": [heard for _, heard in pairs],
    }
    return text + b"".join(_ranking(title, entries) for title, entries in lists.items())


def _ranking(title: bytes, entries: list[bytes]) -> bytes:
    counts: dict[bytes, int] = {}
    for entry in sorted(entries):
        counts[entry] = counts.get(entry, 0) + 1
    ranked = enumerate(sorted(counts, key=counts.__getitem__, reverse=True), 1)
    return b"".join(
        [
            b"\n%-30b   Total                 (%d)\n" % (title, len(counts)),
            b"%-30b   With >=  1 occurrences (%d)\n\n" % (b"", len(counts)),
            *[b"%4d: %4d  ->  %b\n" % (rank, counts[entry], entry) for rank, entry in ranked],
            b"     -------\n     %5d\n\n\n" % len(entries),
            _NOTES[title] + b"\n" if title in _NOTES else b"",
        ]
    )
