"""Every format gives the rate of the same words as Kaldi text, or names what is wrong."""

import gzip
import json

import pytest
from support import DECODE

from kaldi_py import KaldiPyError, compare, wer

SAID = {"u1": 'the "red" car, 好', "u2": "it's 5"}
HEARD = {"u1": 'the "bed" car, 好', "u2": ""}
# Errors, words and utterances.
EXPECTED = (3, 6, 2)


def lines(template, texts, head="", spell=str):
    return head + "".join(template.format(key, spell(text)) + "\n" for key, text in texts.items())


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


def labels(text, template="{}"):
    octal = (w.replace('"', '\\"').replace("好", "\\345\\245\\275") for w in text.split())
    return "".join(template.format(word) + "\n" for word in octal)


def records(texts):
    return [{"ID": key, "Text": text} for key, text in texts.items()]


EXCEL_HEAD = "\ufeffsep=;\nRun 3;;\n\nUtt ID;Sentence;\n"
WRITERS = {
    "text": lambda t: lines("{} {}", t),
    "wenet.list": lambda t: lines('{{"key": "{}", "wav": "x.wav", "txt": {}}}', t, "", json.dumps),
    "nemo.json": lambda t: lines(
        '{{"audio_filepath": "/my data/{}.wav", "offset": 0.0, "text": {}}}', t, "", json.dumps
    ),
    "hub.json": lambda t: lines('{{"audio": {{"path": "{}.wav"}}, "text": {}}}', t, "", json.dumps),
    "array.json": lambda t: json.dumps(records(t), indent=1),
    "wrapped.json": lambda t: json.dumps({"model": "m", "results": records(t)}),
    "mapping.json": json.dumps,
    "transcribe.json": lambda t: json.dumps(
        {"version": 1, "utterances": [
            {"utterance": key, "words": [{"word": w} for w in t[key].split()]} for key in t
        ]}
    ),
    "comma.csv": lambda t: lines("{},{}", t, "id,text\n", quoted),
    "excel.csv": lambda t: lines("{};{};\r", t, EXCEL_HEAD, quoted),
    "bare.csv": lambda t: lines("{},{}", t, "", quoted),
    "voice.tsv": lambda t: lines("c\t{}.mp3\t{}", t, "client_id\tpath\tsentence\n"),
    "unicode.txt": lambda t: lines("{}\t{}", t, "id\ttext\n", quoted),
    "bare.tsv": lambda t: lines("{}\t{}", t),
    "words.mlf": lambda t: lines('"*/{}.lab"\n{}.', t, "#!MLF!#\n", labels),
    "timed.rec": lambda t: lines(
        '"out/{}.rec"\n{}///\nother\n.', t, "#!MLF!#\n", lambda w: labels(w, "0 10 {} -3.5")
    ),
    "a.trn": lambda t: lines("{1} ({0})", t),
    "a.match": lambda t: lines("{1} ({0} -4100)", t).replace("the", "the(2) <sil>"),
    "a.transcription": lambda t: lines("<s> {1} </s> ({0})", t),
}  # fmt: skip


def saved(folder, name, text):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def totals(result):
    return result.counts.errors, result.counts.words, result.counts.sentences


@pytest.mark.parametrize("name", WRITERS)
def test_a_format_against_itself_and_against_kaldi_text(tmp_path, name):
    reference = saved(tmp_path, f"ref/{name}", WRITERS[name](SAID))
    hypothesis = saved(tmp_path, f"hyp/{name}", WRITERS[name](HEARD))
    said, heard = (saved(tmp_path, n, lines("{} {}", t)) for n, t in (("r", SAID), ("h", HEARD)))
    packed = saved(tmp_path, f"{name}.gz", gzip.compress(hypothesis.read_bytes()))
    for pair in ((reference, hypothesis), (said, hypothesis), (reference, heard), (said, packed)):
        assert totals(wer(*pair)) == EXPECTED


def both(template, head="", spell=str):
    return head + "".join(template.format(k, spell(SAID[k]), spell(HEARD[k])) + "\n" for k in SAID)


BOTH = {
    "nemo.json": both('{{"audio_filepath": "{}", "text": {}, "pred_text": {}}}', "", json.dumps),
    "no_ids.csv": both("{1},{2}", "Reference,Prediction\n", quoted),
    "bare.tsv": both("{}\t{}\t{}"),
    "recogs-test.txt": both("{0}:\tref={1}\n{0}:\thyp={2}", "", str.split),
    "recogs-old.txt": both("ref={1}\nhyp={2}", "", str.split),
}


@pytest.mark.parametrize("name", BOTH)
def test_one_file_with_both_sides(tmp_path, name):
    path = saved(tmp_path, name, BOTH[name])
    assert totals(wer(path)) == totals(compare(path, path).b) == EXPECTED
    if name != "bare.tsv":
        assert totals(wer(path, path)) == EXPECTED


def test_fields_can_be_named(ours, tmp_path):
    saved(tmp_path, "t.csv", both("{},{},{}", "clip,human,machine\n", quoted))
    saved(tmp_path, "two.csv", both("{2},{1}", "", quoted))
    assert "--ref-field and --hyp-field" in ours.error("kaldi-py wer t.csv")
    assert "--ref-field and --hyp-field" in ours.error("kaldi-py wer two.csv")
    for options in ("t.csv --ref-field human --hyp-field Machine --id-field clip",
                    "two.csv --ref-field 2 --hyp-field 1"):  # fmt: skip
        assert "[ 3 / 6," in ours.text(f"kaldi-py wer {options}")


RECORDINGS = {
    "srt": "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>the</i> <unk>\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\nred\nR&B\n",
    "vtt": "WEBVTT\n\nNOTE no words\n\n00:01.000 --> 00:02.000 align:left\n"
    "<v Ann>the <00:01.500><c>&lt;unk&gt;</c>\n\nlast\n00:03.000 --> 00:04.000\nred R&amp;B\n",
    "youtube.vtt": "WEBVTT\nKind: captions\n\n00:00:01.000 --> 00:00:02.000\n \n"
    "the<00:00:01.500><c> &lt;unk&gt;</c>\n\n00:00:02.000 --> 00:00:02.010\nthe &lt;unk&gt;\n \n\n"
    "00:00:02.010 --> 00:00:03.000\nthe &lt;unk&gt;\nred<00:00:02.500><c> R&amp;B</c>\n\n  \n",
    "json": '{"text": " the <unk> red R&B", "segments": [{"id": 0, "text": "x"}]}',
    "x.json": '{"segments": [{"id": 0, "text": "the <unk>"}, {"id": 1, "text": "red R&B"}]}',
    "txt": "[00:00.000 --> 00:02.000]  the <unk>\n[00:02.000 --> 00:04.000]  red R&B\n",
    "tsv": "start\tend\ttext\n0\t10\tthe <unk>\n10\t20\tred R&B\n",
}


@pytest.mark.parametrize("suffix", RECORDINGS)
def test_a_recording_is_one_text(tmp_path, suffix):
    heard = saved(tmp_path, f"heard/talk.{suffix.rpartition('.')[2]}", RECORDINGS[suffix])
    references = [
        saved(tmp_path, "said/talk.txt", "the\n<unk> bed R&B\n"),
        saved(tmp_path, "text", "talk the <unk> bed R&B\n"),
        saved(tmp_path, "other.srt", "1\n00:00:00,000 --> 00:00:09,000\nthe <unk> bed R&B\n"),
    ]
    for reference in references:
        assert totals(wer(reference, heard)) == (1, 4, 1)
    for reference in (tmp_path / "said", tmp_path / "text"):
        assert totals(wer(reference, heard.parent)) == (1, 4, 1)


def test_folders(tmp_path):
    saved(tmp_path, "said/19/19-198.trans.txt", "19-198-0 a b\n19-198-1 c\n")
    saved(tmp_path, "said/19/19-198-0.flac", b"\0")
    for name, text in (("19-198-0.txt", "a\nx\n"), ("19-198-1.wav.txt", "")):
        saved(tmp_path, f"heard/{name}", text)
    folders = tmp_path / "said", tmp_path / "heard"
    assert totals(wer(*folders)) == (2, 3, 2)
    saved(tmp_path, "heard/19-198-0.json", '{"text": "a b"}')
    with pytest.raises(KaldiPyError, match="json, whole; choose one"):
        wer(*folders)
    assert totals(wer(*folders, format="auto,json")) == (1, 3, 2)


def test_ids_and_no_ids_pair_up_only_on_request(tmp_path):
    said = saved(tmp_path, "said", lines("{1}", SAID))
    heard = saved(tmp_path, "heard.json", WRITERS["array.json"](HEARD))
    with pytest.raises(KaldiPyError, match="format='lines,json'"):
        wer(said, heard)
    assert totals(wer(said, heard, format="lines,json")) == EXPECTED


def test_parts_of_one_audio_file_and_speakers(tmp_path):
    record = '{{"audio_filepath": "a.wav", "offset": {}, "speaker": 7, "text": "a", "pred": "b"}}\n'
    path = saved(tmp_path, "m.json", record.format("0") + record.format("1.50"))
    assert [u.key for u in wer(path).utterances] == ["a.wav", "a.wav@1.5"]
    assert compare(path, path).speaker_of == {"a.wav": "7", "a.wav@1.5": "7"}


def test_nist_files(ours, tmp_path):
    saved(tmp_path, "said", ";; x\ncall1 A s1 0.00 2.50 (uh) the red car\ncall2 A s2 0 1 gone\n")
    words = zip(("the", "BED", "car"), (0.9, 0.2, 0.8), strict=True)
    saved(
        tmp_path, "heard", "".join(f"call1 A 0.{n} 0.1 {w} {c}\n" for n, (w, c) in enumerate(words))
    )
    printed = ours.text("kaldi-py wer said heard")
    assert "[ 2 / 5," in printed and "\nNCE " in printed and "call2" in printed
    assert "[ 1 / 3," in ours.text(
        "sed 's/(uh)//;3d' said > a; sed s/red/bed/ a > b; kaldi-py wer a b"
    )


RECORD = '{"id": "u1", "text": "a"}\n'
CUE = "1\n00:00:01,000 --> 00:00:02,000\na\n\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", RECORD + '{"id": "u2", "text": "b\n', "line 2: not valid JSON"),
        ("a.jsonl", RECORD + '{"id": "u2"}\n', "line 2: the record has no 'text'"),
        ("a.jsonl", RECORD + '{"id": "u2", "text": null}\n', "line 2: 'text' must be text"),
        ("a.jsonl", RECORD + '\n{"text": "b"}\n', "line 3: the record has no id"),
        ("a.jsonl", RECORD + '{"id": "u2", "text": "\\ud800"}', "line 2: half of a surrogate"),
        ("a.jsonl", RECORD * 2, "line 2: utterance u1: it occurs twice, also on line 1"),
        ("a.json", f"[{RECORD},\n[]]", "line 3: a record must be an object"),
        ("a.json", f"[{RECORD}", "line 1: not valid JSON"),
        ("a.json", "[" * 100_000, "line 1: the JSON is nested too deeply"),
        ("a.json", '{"id": "u1", "text": "a", "sentence": "b"}', "line 1: .* could each be"),
        ("a.json", '{"id": "u1", "said": "a"}', "line 1: cannot tell which of 'id', 'said'"),
        ("a.json", b'\n{"id": "u1", "text": "\xff"}', "line 2: the text is not UTF-8"),
        ("a.csv", "id,text\nu1,a, b\n", "line 2: expected 2 cells, found 3"),
        ("a.csv", 'id,text\nu1,"a\nu2,b\n', "line 2: its quotation marks are wrong"),
        ("a.csv", "id,text\n,a\n", "line 2: the row has no id"),
        ("a.srt", CUE + "2\n00:00:03,000 --> soon\nb\n", "line [56]: "),
        ("a.srt", CUE + "2\n00:00:03,000 00:00:04,000\nb\n", "line 6: the cue's times"),
        ("a.vtt", "a b\n", "line 1: the file must start with WEBVTT"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> x\na\n", "line 3: "),
        ("a.mlf", '#!MLF!#\n"u1.lab"\na\n', "line 2: no full stop"),
        ("a.mlf", '#!MLF!#\n"u1.lab"\na\n"u2.lab"\n.\n', "line 4: a file name, but no full stop"),
        ("a.mlf", '#!MLF!#\n"u1.lab"\n0 1 ax -2 A\n.\n', "line 3: the line has more than one"),
        ("a.txt", "u1:\tref=['a\nu1:\thyp=[]\n", "line 1: the list of words is not valid"),
        ("a.txt", "a (u1 -1)\nb (u2 -1)\nc\n", "line 3: it must end in"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_record_gives_its_file_line_and_cause(tmp_path, name, text, message):
    with pytest.raises(KaldiPyError, match=f"{name}: {message}"):
        wer(saved(tmp_path, name, text), saved(tmp_path, "hyp", "u1 a\n"))


def test_quotation_marks_in_unquoted_tsv_stay_text(tmp_path):
    text = 'id\ttext\nu1\t"a b\nu2\tc"\nu3\t"d" e\n'
    result = wer(saved(tmp_path, "r.tsv", text), saved(tmp_path, "h", 'u1 "a b\nu2 c"\nu3 "d" e'))
    assert totals(result) == (0, 5, 3)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("t", 'wont\twill not\n"\tx\nbed red\n'),
        ("t.tsv", '"wont"\t"will not"\t\r\n\t\t\r\n""""\tx\r\nbed\tred\r\n'),
        ("t.csv", '\ufeffwont,"will not"\n"""",x\nbed,red\n'),
        ("t.csv", 'wont;will not\n"""";x\nbed;red\n'),
    ],
)
def test_a_replacement_table_as_people_save_it(tmp_path, name, table):
    result = wer('wont " bed', "will not x red", replace=saved(tmp_path, name, table))
    assert totals(result) == (0, 4, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("u1|a b\nu2|c d\n", "row of a table; give format='csv'"),
        ("u1,a b\nu2,c d\n", "row of a table; give format='csv'"),
        ("u1\tanna\ta b\nu2\tanna\tc\n", "row of a table; give format='tsv'"),
        ('<?xml version="1.0"?>\n<p>a</p>\n', "is XML"),
        ('File type = "ooTextFile"\n', "is a Praat file"),
        ("{'key': 'u1', 'text': 'a'}\n", "Python's print"),
    ],
)
def test_markup_and_columns_do_not_pass_for_words(tmp_path, text, message):
    path = saved(tmp_path, "a.txt", text)
    with pytest.raises(KaldiPyError, match=message):
        wer(path, path)
    assert wer(path, path, format="lines").percent == 0


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [("a.csv", "clip,text\n", "{},{}"), ("a.jsonl", "", '{{"clip": "{}", "text": "{}"}}')],
)
def test_records_in_another_order_do_not_pair_up_by_position(tmp_path, name, head, row):
    said = saved(tmp_path, f"r/{name}", lines(row, {"x": "a b", "y": "c"}, head))
    heard = saved(tmp_path, f"h/{name}", lines(row, {"y": "c", "x": "a b"}, head))
    assert totals(wer(said, said)) == totals(wer(said, heard, id_field="clip")) == (0, 3, 2)
    with pytest.raises(KaldiPyError, match="different orders"):
        wer(said, heard)


def test_a_ctm_of_utterances_and_a_data_directory(tmp_path):
    saved(tmp_path, "data/text", "u1 a b\nu2 c\n")
    saved(tmp_path, "data/utt2spk", "u1 s\nu2 t\n")
    saved(tmp_path, "data/keywords.txt", "a\n")
    data, ctm = tmp_path / "data", saved(tmp_path, "a.ctm", "u1 1 0.5 0.1 B\nu1 1 0.1 0.1 a\n")
    assert totals(wer(data, ctm)) == (2, 3, 2)
    assert compare(ctm, ctm, ref=data, mode="all").speaker_of == {"u1": "s", "u2": "t"}
    with pytest.raises(KaldiPyError, match="such as 'call', are not the utterances"):
        wer(data, saved(tmp_path, "b.ctm", "call 1 0.1 0.1 a\n"))
    with pytest.raises(KaldiPyError, match="is a decode directory"):
        wer(data, DECODE)
