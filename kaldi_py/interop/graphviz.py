"""Has Graphviz lay out a graph: its own program where that is installed, or else pygraphviz."""

from __future__ import annotations

import shutil
import subprocess
from dataclasses import dataclass
from functools import cached_property

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.extras import import_extra


def _lay_out(dot: str) -> bytes:
    program = shutil.which("dot")
    if program is None:
        pygraphviz = import_extra("pygraphviz", "draw", "with no Graphviz on the PATH, SVG")
        return pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot")
    result = subprocess.run([program, "-Tsvg"], input=dot.encode(), capture_output=True)
    if result.returncode:
        raise KaldiPyError(f"{program} failed: {printable(result.stderr.strip(), 200)}")
    return result.stdout


@dataclass(frozen=True, repr=False)
class Drawing:
    """A picture, as Graphviz's `dot` source and as `svg`. A notebook displays it."""

    dot: str

    @cached_property
    def svg(self) -> str:
        return _lay_out(self.dot).decode()

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        """Scrolls, where a plain image would shrink until its words cannot be read."""
        picture = self.svg[self.svg.index("<svg") + len("<svg") :]
        return f'<div style="overflow-x: auto"><svg style="max-width: none"{picture}</div>'

    def __repr__(self) -> str:
        return "<Drawing>"
