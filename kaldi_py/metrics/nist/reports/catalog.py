"""sclite's reports by the names that its `-o` takes."""

from __future__ import annotations

from kaldi_py.metrics.nist.reports import alignments, details, summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from kaldi_py.metrics.nist.reports.boxes import Page
    from kaldi_py.metrics.nist.scores import Scores

# In the order in which they are written.
REPORTS = ("sum", "rsum", "spk", "dtl", "lur", "pra", "prf", "sgml", "nl.sgml")
HUB_REPORTS = ("sum", "rsum", "dtl", "lur", "pra", "prf", "sgml")


def reports(
    scores: Scores, names: Collection[str], page: Page, line_width: int = alignments.LINE_WIDTH
) -> Iterator[tuple[bytes, bytes]]:
    """Yield the suffix and the content of each file of the named reports."""
    about = scores.title, scores.tallies(), page
    for name in (name for name in REPORTS if name in names):
        if name in ("sum", "rsum"):
            kind = name == "rsum", scores.has_confidences, scores.notation.characters
            yield b"sys" if name == "sum" else b"raw", summary.speaker_table(*about, *kind)
        elif name == "spk":
            for speaker in scores.speakers:
                suffix = b"spk." + speaker.replace(b"/", b"%2F")
                yield suffix, details.speaker_details(scores, speaker)
        elif name == "dtl":
            yield b"dtl", details.system_details(scores)
        elif name == "lur":
            yield b"lur", summary.subset_table(scores, page)
        elif name == "pra":
            yield b"pra", alignments.alignments(scores, line_width)
        elif name == "prf":
            yield b"prf", alignments.full_alignments(scores, line_width)
        else:
            yield name.encode(), alignments.sgml(scores, one_field_a_line=name != "sgml")
