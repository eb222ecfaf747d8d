"""Full disks, closed streams, kills and slips in file names, for each kind of command."""

import re
import shlex
import shutil

import pytest
from support import ROOT
from support.lattices import entry

# @ marks an input and % an output.
COMMANDS = [
    "score @data @graph @decode",
    "transcribe @graph @decode --data @data --lmwt 10 --format ctm --model @final.mdl",
    "calibrate --evaluate @data @graph @decode @calibration.json",
    "wer @data/text @hyp.txt",
    "compare --ref @data/text @hyp.txt @data/text",
    "info @decode --words @graph/words.txt",
    "nbest @compact.txt --words @graph/words.txt",
    "merge @compact.txt @float64.ark %out.gz",
    "report @data/text @hyp.txt --html %out.html",
    "rescore @decode @lm/G.fst @lm/lm.arpa %out --graph @graph",
    "combine @data @decode @decode %out --graph @graph",
    "draw @decode --words @graph/words.txt -o %out.dot",
    "from-slf @lattice.slf %out.ark --words @graph/words.txt",
    "lattice-lmrescore-const-arpa ark:@compact.txt @lm/G.carpa ark:%out.ark",
    "compute-wer ark:@data/text ark:@hyp.txt",
]
WRITERS = [command for command in COMMANDS if re.search("%|^score", command)]
ODD_FOLDER = 'it\'s a "dir" $HOME [1]* 中'


def each(commands):
    return pytest.mark.parametrize("command", commands, ids=lambda command: command.split()[0])


def spell(command, folder="work"):
    words = (re.sub("[@%]", f"{folder}/", word) for word in command.split())
    return f"kaldi-py {shlex.join(words)}"


def contents(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


@pytest.fixture
def work(ours, tmp_path):
    directory = shutil.copytree(ROOT / "tests/data/fuzz", tmp_path / "work")
    ours.out("cd work; mkdir decode; gzip < compact.txt > decode/lat.1.gz")
    return directory


@each(COMMANDS)
def test_paths_with_spaces_and_quotes(command, ours, work):
    work.rename(work.with_name(ODD_FOLDER))
    assert ours.run(spell(command, ODD_FOLDER)).returncode == 0


@each(COMMANDS)
def test_a_missing_input_is_named_and_nothing_changes(command, ours, work):
    before = contents(work)
    for place in re.finditer(r"@\S+", command):
        slip = f"{command[: place.start()]}@absent{command[place.end() :]}"
        assert "work/absent" in ours.error(spell(slip)).splitlines()[-1]
        assert contents(work) == before


@each(WRITERS)
def test_a_full_disk_keeps_the_earlier_results(command, ours, work):
    if not command.startswith(("merge", "from-slf")):
        ours.out(spell(command))
    before = contents(work)
    assert "cannot write: File too large" in ours.error(f"ulimit -f 0; {spell(command)}")
    assert contents(work) == before


@each([command for command in COMMANDS if "%" not in command])
def test_a_result_that_cannot_be_printed_is_an_error(command, ours, work):
    assert "standard output: cannot write" in ours.error(f"{spell(command)} >&-")


def test_closed_streams_do_no_harm_to_a_file(ours, work):
    (work / "in.txt").write_text(entry("bad", "no_path") + entry("good", "A"))
    for command in ("lattice-1best", "merge ark:in.txt"):
        expected = ours.out(f"cd work; kaldi-py {command} ark:in.txt ark,t:-")
        for closing in ("2>&-", ">&-", ">&- 2>&-", "<&- >&- 2>&-"):
            ours.out(f"cd work; kaldi-py {command} ark:in.txt ark,t:out {closing}")
            assert (work / "out").read_bytes() == expected


@pytest.mark.parametrize(
    "command",
    [
        "report @data/text @hyp.txt --html %hyp.txt",
        "draw @compact.txt --format dot -o %data/../compact.txt",
        "merge @compact.txt @float64.ark %float64.ark",
        "rescore @decode @lm/G.fst @lm/lm.arpa %decode/ --graph @graph",
        "calibrate @data @graph @decode %data/text",
    ],
)
def test_an_input_is_not_replaced_by_another_kind_of_file(command, ours, work):
    before = contents(work)
    assert "error: " in ours.error(spell(command))
    assert contents(work) == before
