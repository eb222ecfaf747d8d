"""The alignments word by word: `.pra`, `.prf` with times and confidences, and `.sgml`."""

from __future__ import annotations

import time

from kaldi_py.metrics.nist.per_word import single_precision
from kaldi_py.metrics.nist.reports.word_rows import aligned_rows, sgml_steps
from kaldi_py.metrics.nist.scores import name_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.metrics.nist.scores import ScoredSegment, Scores

LINE_WIDTH = 1000
_HEADING = b"\n\n\t\tDUMP OF SYSTEM ALIGNMENT STRUCTURE\n\nSystem name:   %b\n"


def _file_names(scores: Scores) -> tuple[bytes, bytes]:
    return name_bytes(scores.reference_name), name_bytes(scores.hypothesis_name)


def _speaker_list(scores: Scores) -> bytes:
    names = [b"   %2d:  %b\n" % entry for entry in enumerate(scores.speakers)]
    return b"Speakers: \n%b\n" % b"".join(names)


def _span(member: ScoredSegment) -> tuple[float, float]:
    return single_precision(member.segment.start or 0), single_precision(member.segment.end or 0)


def _alignment(scores: Scores, member: ScoredSegment, width: int, full: bool) -> bytes:
    segment, tally, notation = member.segment, member.tally, scores.notation
    text = b"id: %b\n" % member.key
    if segment.labels:
        text += b"Labels: <%b>\n" % b",".join(segment.labels)
    if scores.is_timed:
        text += b"File: %b\nChannel: %b\n" % (segment.recording, segment.channel)
    counts = tally.correct, tally.substitutions, tally.deletions, tally.insertions
    text += b"Scores: (#C #S #D #I) %d %d %d %d\n" % counts
    attributes = b"Character_align " if full and notation.characters else b""
    attributes += b"Case_sensitve " if notation.case_sensitive else b""
    if attributes:
        text += b"Attributes: %b\n" % attributes
    timed = full and scores.is_timed
    if timed:
        text += b"Ref times: t1= %.2f t2= %.2f\n" % _span(member)
    stressed = bytes if notation.case_sensitive else notation.capitals
    confidences = timed and scores.has_confidences
    return text + aligned_rows(member.steps, stressed, width, timed, confidences) + b"\n"


def alignments(scores: Scores, width: int = LINE_WIDTH) -> bytes:
    """Write `.pra`, which goes speaker by speaker."""
    parts = [_HEADING % scores.title, b"\n", _speaker_list(scores)]
    for index, (speaker, members) in enumerate(scores.speakers.items()):
        parts.append(b"Speaker sentences%4d:  %b   #utts: %d\n" % (index, speaker, len(members)))
        parts += [_alignment(scores, member, width, full=False) for member in members]
    return b"".join([*parts, b"\n"])


def full_alignments(scores: Scores, width: int = LINE_WIDTH) -> bytes:
    """Write `.prf`, which goes in the order of scoring."""
    parts = [
        b"NIST_TEXT_ALIGNMENT\nVERSION 0.1\n" + _HEADING % scores.title,
        b"Ref file:      %b\nHyp file:      %b\n" % _file_names(scores),
        b'Creation date: "%b"\n' % time.ctime().encode(),
        b"Fragment Correct Flag Set\n" * scores.notation.fragments,
        b"Optionally Deletable Flag Set\n" * scores.notation.optional_words,
        b"\nSpeaker Count: %d\n" % len(scores.speakers) + _speaker_list(scores),
        b"Utterance Label definitions:\n" * bool(scores.labels),
    ]
    for label in sorted(scores.labels, key=lambda label: not label.is_category):
        kind = b"Category" if label.is_category else b"Label"
        fields = kind, label.key, label.title, label.description
        parts.append(b'    %b: id: "%b" title: "%b" description: "%b"\n' % fields)
    if not scores.speakers:
        return b"".join([*parts, b"\nNo utterances found\n"])
    entries = {}
    for index, (speaker, members) in enumerate(scores.speakers.items()):
        for place, member in enumerate(members):
            fields_ = index, speaker, place, len(members)
            heading = b"Speaker sentences%4d:  %b   utt# %d of %d\n" % fields_
            entries[member.number] = heading + _alignment(scores, member, width, full=True)
    return b"".join([*parts, b"\n", *map(entries.__getitem__, sorted(entries)), b"\n"])


def sgml(scores: Scores, one_field_a_line: bool = False) -> bytes:
    """Write `.sgml`, which sc_stats reads."""
    notation = scores.notation
    flags = (
        b"TRUE" if flag else b"FALSE" for flag in (notation.fragments, notation.optional_words)
    )
    names = scores.title, *_file_names(scores), time.ctime().encode()
    parts = [
        b'<SYSTEM title="%b" ref_fname="%b" hyp_fname="%b" creation_date="%b" format="2.4" '
        % names,
        b'frag_corr="%b" opt_del="%b" weight_ali="FALSE" weight_filename="">\n' % tuple(flags),
    ]
    for label in sorted(scores.labels, key=lambda label: label.is_category):
        tag = b"CATEGORY" if label.is_category else b"LABEL"
        fields = tag, label.key, label.title, label.description, tag
        parts.append(b'<%b id="%b" title="%b" desc="%b">\n</%b>\n' % fields)
    common = b' char_align="1"' * notation.characters + b' case_sense="1"' * notation.case_sensitive
    if scores.is_timed:
        common += b' word_aux="h_t1+t2%b"' % (b",h_conf" * scores.has_confidences)
    separators = (b"\n", b"\n") if one_field_a_line else (b":", b",")
    for speaker, members in scores.speakers.items():
        parts.append(b'<SPEAKER id="%b">\n' % speaker)
        for member in members:
            steps = sgml_steps(member.steps, *separators, scores.is_timed, scores.has_confidences)
            parts.append(b"<PATH %b%b>\n%b\n</PATH>\n" % (_place(scores, member), common, steps))
        parts.append(b"</SPEAKER>\n")
    return b"".join([*parts, b"</SYSTEM>\n"])


def _place(scores: Scores, member: ScoredSegment) -> bytes:
    segment = member.segment
    text = b'id="%b" word_cnt="%d"' % (member.key, len(member.steps.letters))
    if segment.labels:
        text += b' labels="<%b>"' % b",".join(segment.labels)
    if not scores.is_timed:
        return text + b' sequence="%d"' % member.number
    fields = segment.recording, segment.channel, member.number, *_span(member)
    return text + b' file="%b" channel="%b" sequence="%d" R_T1="%.3f" R_T2="%.3f"' % fields
