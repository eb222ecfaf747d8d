import pytest

from kaldi_py.errors import KaldiPyError
from kaldi_py.text.formats.ctm import format_ctm, parse_ctm
from kaldi_py.text.formats.stm import is_ignored, parse_stm, parse_subset_labels
from kaldi_py.text.formats.trn import format_trn, parse_trn
from kaldi_py.text.segments import Alternatives, TimedWord, as_transcripts, parse_words, respelled

CTM = b"""\
a A 0.100 0.200 the 0.90
a A * * <ALT_BEGIN>
a A 0.300 0.200 it's 0.50
a A * * <ALT>
a A * * <ALT_END>
b A 1.000 0.500 car
"""


def test_braces_count_only_where_sclite_counts_them():
    inner = Alternatives([[b"d"], [b"@"]])
    expected = [b"a/b", Alternatives([[b"b"], [b"c", inner]]), b"e", b"AlTA}rp"]
    assert parse_words(b"a/b {b/c {d / @} / }e AlTA}rp") == expected


def test_a_ctm_is_sorted_and_written_back():
    lines = CTM.splitlines(keepends=True)
    tracks = parse_ctm(b";; note\n" + b"".join([*lines[1:], lines[0]]), "ctm")
    assert tracks[0].words[0] == TimedWord(b"the", 0.1, 0.2, 0.9)
    assert format_ctm(tracks[::-1]) == CTM
    assert as_transcripts(tracks, "ctm").line(0) == b"a-A the it's"


def test_parts_of_a_word_share_its_time():
    parts = respelled([TimedWord(b"a-b", 1, 1, 0.5)], lambda word: word.split(b"-"))
    assert parts == [TimedWord(b"a", 1, 0.5, 0.5), TimedWord(b"b", 1.5, 0.5, 0.5)]


def test_an_stm_keeps_its_speakers_and_labels():
    text = b';; LABEL "F" "Female" "Women"\nr A s 0 2.5 <O,F> hi\n'
    text += b"r A s 3 4 IGNORE_TIME_SEGMENT_IN_SCORING\n"
    spoken, ignored = parse_stm(text, "stm")
    assert (spoken.speaker, spoken.end, spoken.labels) == (b"s", 2.5, (b"O", b"F"))
    assert spoken.words == [b"hi"]
    assert is_ignored(ignored) and not is_ignored(spoken)
    assert [(label.key, label.title) for label in parse_subset_labels(text)] == [(b"F", b"Female")]


def test_a_trn_is_written_back():
    text = b"a { b / @ } (uh) (s-1)\n"
    assert format_trn(parse_trn(b"** note\n" + text, "trn")) == text


@pytest.mark.parametrize(
    ("parse", "line", "cause"),
    [
        (parse_ctm, b"a A 0,5 1 w", "the start time '0,5' is not a number"),
        (parse_ctm, b"a A 0 nan w", "the duration 'nan' is not a number"),
        (parse_ctm, b"a A 0 -1 w", "negative"),
        (parse_ctm, b"a A 0 1 two words", "the confidence 'words' is not a number"),
        (parse_ctm, b"a A 0 1", "found 4 fields"),
        (parse_ctm, b"a A * * <ALT>", "without <ALT_BEGIN>"),
        (parse_ctm, b"a A * * <ALT_BEGIN>\na A 0 1 w", "has no <ALT_END>"),
        (parse_stm, b"a A 0 1 the car", "the end time 'the' is not a number"),
        (parse_stm, b"a A s 2 1 car", "before it starts"),
        (parse_stm, b"a A s 1 2 { car", "braces do not pair up"),
        (parse_trn, b"the car", "must end in"),
    ],
)
def test_a_bad_field_gives_its_file_line_and_cause(parse, line, cause):
    with pytest.raises(KaldiPyError, match=f"^name: line 2: .*{cause}"):
        parse(b";; comment\n" + line + b"\n", "name")
