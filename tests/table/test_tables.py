"""Specifiers, pipes, gzip, and what a failure leaves behind."""

import gzip
import os
import signal
import subprocess
import time

import pytest
from support import DECODE
from support.lattices import entry, paths

from kaldi_py.errors import KaldiPyError
from kaldi_py.table.int_vector import read_int_vector
from kaldi_py.table.reader import TableLookup, read_table

THREE = entry("a", "A") + entry("b", "B") + entry("c", "D")


@pytest.fixture(autouse=True)
def three(tmp_path):
    (tmp_path / "in").write_text(THREE)


def keys(ours, rspecifier):
    return "".join(paths(ours.out(f"lattice-copy {rspecifier} ark,t:-")))


SCRIPTS = {
    "option_forms": "lattice-copy 't s,cs,ark,o,bg,np:in' b,t,f,ark:",
    "stdin": "lattice-copy ark: ark,t:- < in",
    "pipes": "lattice-copy 'ark:cat in in |' 'ark,t:| tr a z'",
    "index": "lattice-copy ark:in ark,scp:o,s; cat s; sort -r s | lattice-copy scp:- ark,t:-",
    "text_index": "lattice-copy ark:in ark,t,scp:o,-",
    "offset": "lattice-copy ark:in ark:o; cat in o > p; lattice-copy ark:p:$(wc -c <in) ark,t:-",
    "own_files": "printf 'a fa\\nc |cat >fc\\n' >s; lattice-copy ark:in scp,p:s; cat fa fc"
    "; printf 'x cat fa |\\ny none\\nz fc\\n' | lattice-copy scp,p:- ark,t:-",
    "mixed_formats": "(cat in; lattice-copy ark:in ark:-; cat in) | lattice-copy ark:- ark,t:-",
    "forgiven_damage": "lattice-copy ark:in ark:o; head -c -9 o | lattice-copy ark,p:- ark,t:-",
    "forgiven_pipe": "lattice-copy 'ark,p:cat in; exit 3|' ark,t:-",
    "gunzip_order": "for n in 1 2 10; do sed s/^a/k$n/ in | gzip > lat.$n.gz; done"
    "; gzip < in >> lat.2.gz; lattice-copy 'ark:gunzip -c lat.*.gz lat.1.gz|' ark,t:-",
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_specifiers(name, same_as_kaldi):
    same_as_kaldi(SCRIPTS[name])


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("in ark:-", "must start with ark:"),
        ("'ark, t:in' ark:-", "not an option"),
        ("ark,f:in ark:-", "not an option"),
        ("ark,scp:in ark:-", "not a kind"),
        ("'ark:cat in| ' ark:-", "whitespace"),
        ("ark:in scp,ark:a,b", "not a kind"),
        ("ark:in ark,scp:a", "two names"),
        ("ark:in ark,s:a", "not an option"),
        ("ark:in ark:a:12", "not a valid name"),
        ("ark:in ark,scp:a.gz,s", "gzip"),
        ("ark,p:absent ark:-", "absent: cannot read"),
        ("ark:. ark:-", "directory"),
        ("ark:in ark:absent/out", "absent/out: cannot write"),
        ("ark:in ark:/dev/full", "No space left"),
        ("'ark:cat in; exit 3|' ark:-", "exit status 3"),
        ("ark:in 'ark:|cat >/dev/null; exit 4'", "exit status 4"),
        ("ark:$DECODE/lat.1.gz 'ark:|exit 5'", "exit status 5"),
        ("'ark:gunzip -c absent.*.gz|' ark:-", "exit status 1"),
        ("'scp:echo a in[0:1]|' ark:-", "matrices only"),
        ("'scp:echo a|' ark:-", "line 1"),
        ("ark:in 'scp:echo a fa|'", "utterance b"),
        ("'ark:gzip <in|' ark:-", "this is gzip data"),
        ("'ark:iconv -t utf-16 in|' ark:-", "UTF-16"),
        ("'ark:echo u 1 2 3|' ark:-", "not a lattice"),
    ],
)
def test_refusals(arguments, cause, ours):
    message = ours.error(f"lattice-copy --print-args=false {arguments}")
    assert cause in message
    assert message.count("ERROR") == 1


def test_gzip_files_both_ways(ours, tmp_path):
    ours.out("lattice-copy ark:in ark,t:out.gz; cp in plain.gz")
    assert paths(gzip.decompress((tmp_path / "out.gz").read_bytes())) == paths(THREE)
    assert keys(ours, "ark:out.gz") == keys(ours, "ark:plain.gz") == "abc"


@pytest.mark.parametrize("how", ["'ark:gunzip -c lat.*.gz|'", "ark:lat.2.gz"])
@pytest.mark.parametrize("damage", ["half", "trailer", "checksum", "empty", "garbage", "padding"])
def test_gzip_fails_when_gunzip_does(how, damage, ours, tmp_path):
    whole = gzip.compress(THREE.encode())
    (tmp_path / "lat.1.gz").write_bytes(whole)
    (tmp_path / "lat.2.gz").write_bytes(
        {
            "half": whole[:60],
            "trailer": whole[:-1],
            "checksum": whole[:-8] + b"1234" + whole[-4:],
            "empty": b"",
            "garbage": whole + b"x" * 30,
            "padding": whole + b"\0" * 30,
        }[damage]
    )
    result = ours.run(f"lattice-copy --print-args=false {how} ark:-")
    assert bool(result.returncode) == bool(ours.run("gunzip -c lat.2.gz").returncode)
    assert (b"lat.2.gz" in result.stderr) == bool(result.returncode)


def test_files_as_people_save_them(ours, tmp_path):
    saved = "\ufeff" + THREE.replace(" \n", "\n").rstrip().replace("\n", "\r\n")
    (tmp_path / "saved").write_text(saved)
    assert paths(ours.out("lattice-copy ark:saved ark,t:-")) == paths(THREE)
    ours.out("lattice-copy ark:in ark,scp:o,s")
    (tmp_path / "s").write_text("\ufeff" + (tmp_path / "s").read_text().replace("\n", "\r\n\r\n"))
    assert keys(ours, "scp:s") == "abc"


@pytest.mark.parametrize("options", ["t", "t,f"])
def test_output_may_be_the_input(options, ours, tmp_path):
    ours.out(f"chmod 640 in; ln -s in link; lattice-copy ark:in ark,{options}:link")
    assert paths((tmp_path / "in").read_text()) == paths(THREE)
    assert (tmp_path / "link").is_symlink() and (tmp_path / "in").stat().st_mode & 0o777 == 0o640


def test_a_failed_run_keeps_the_earlier_output(ours, tmp_path):
    (tmp_path / "out").write_text("earlier")
    ours.error("lattice-copy 'ark:cat in; echo d x|' ark,scp:out,index")
    assert (tmp_path / "out").read_text() == "earlier"
    assert sorted(os.listdir(tmp_path)) == ["in", "out"]


def start(ours, *command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=ours.directory, env=ours.environment, **pipes)


def test_a_terminated_run_leaves_nothing(ours, tmp_path):
    with start(ours, "lattice-copy", "ark:-", "ark:out") as tool:
        while len(os.listdir(tmp_path)) == 1 and tool.poll() is None:
            time.sleep(0.01)
        time.sleep(0.2)
        tool.terminate()
        assert tool.wait() == -signal.SIGTERM
    assert os.listdir(tmp_path) == ["in"]


def test_an_entry_is_answered_before_the_next_arrives(ours):
    with start(ours, "lattice-best-path", "ark:-", "ark,t:-") as tool:
        tool.stdin.write(entry("a", "A").encode())
        tool.stdin.flush()
        assert tool.stdout.readline() == b"a 1 3 \n"


def test_quiet_under_head(ours):
    result = ours.run(f"lattice-copy --print-args=false ark:{DECODE}/lat.1.gz ark,t:- | head -n 1")
    assert (result.stdout, result.stderr, result.returncode) == (b"dev00-0000 \n", b"", 141)


def lookup(tmp_path, options, text):
    (tmp_path / "table").write_text(text)
    return TableLookup(f"{options}:{tmp_path}/table", read_int_vector)


def test_lookup_in_any_order(tmp_path):
    with lookup(tmp_path, "ark", "b 2\na 1\nc\n") as table:
        assert [table.get(key).tolist() for key in "caba"] == [[], [1], [2], [1]]
        assert table.get("d") is None


@pytest.mark.parametrize(
    "options, text, asked, cause",
    [
        ("ark", "a 1\nb 2\na 3\n", "a", "twice"),
        ("ark,s", "b 1\na 2\n", "a", "out of order"),
        ("ark,s,cs", "a 1\nb 2\n", "ba", "cs option"),
        ("ark,o", "a 1\n", "aa", "asked for twice"),
        ("scp", "a x\na y\n", "", "twice"),
        ("ark", "a 1 x\n", "a", "expected an integer"),
    ],
)
def test_lookup_checks_its_promises(options, text, asked, cause, tmp_path):
    with pytest.raises(KaldiPyError, match=cause), lookup(tmp_path, options, text) as table:
        for key in asked:
            table.get(key)


def test_int_vectors_round_trip(ours, tmp_path):
    ours.out("lattice-best-path ark:in ark,t:text; lattice-best-path ark:in ark,scp:binary,index")
    for table in ("ark:{}/text", "ark:{}/binary"):
        read = read_table(table.format(tmp_path), read_int_vector)
        assert [(key, list(words)) for key, words in read] == [
            ("a", [1, 3]),
            ("b", [1, 2]),
            ("c", [3]),
        ]
