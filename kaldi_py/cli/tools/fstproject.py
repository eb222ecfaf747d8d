"""Stand in for OpenFst's fstproject, through which Kaldi's rescoring scripts pipe G.fst.

Where OpenFst's own is on the PATH, the call is handed to that.
"""

from __future__ import annotations

import os

from kaldi_py.cli.tool_support import openfst
from kaldi_py.errors import KaldiPyError
from kaldi_py.fst.format import load_fst, write_fst
from kaldi_py.table.outputs import Output

GROUP = "Kaldi tools: language models"
EXAMPLE = "fstproject --project_output=true data/lang/G.fst G_projected.fst"
OPTIONS = {
    "project-output": "Keep the output labels, not the input labels",
    "project-type": "input or output: the same choice, as OpenFst 1.8 spells it",
}


def hand_over(arguments: list[str]) -> None:
    if program := openfst.find_fstproject():
        os.execv(program, [program, *openfst.respelled_for(program, arguments)])


def run(
    fst_rxfilename: str = "-",
    fst_wxfilename: str = "-",
    *,
    project_output: bool = False,
    project_type: str = "input",
) -> int:
    if project_type not in ("input", "output"):
        raise KaldiPyError(f"--project_type must be input or output, not '{project_type}'")
    fst = load_fst(fst_rxfilename)
    fst.project(project_output or project_type == "output")
    with Output(fst_wxfilename) as output:
        write_fst(output.sink, fst)
    return 0
