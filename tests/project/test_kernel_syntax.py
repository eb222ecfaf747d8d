"""Compiled modules avoid syntax that Cython accepts with another meaning than Python's."""

import ast

from support import ROOT


def bare_exception_lists(source):
    """The lines that have `except A, B:`, which Cython takes for `except A as B:`."""
    return [
        node.lineno
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ExceptHandler) and isinstance(node.type, ast.Tuple)
        if node.type.col_offset == node.type.elts[0].col_offset
    ]


def test_only_a_list_without_brackets_is_found():
    source = "try: pass\nexcept (A, B): pass\nexcept C, D: pass\nexcept E: pass"
    assert bare_exception_lists(source) == [3]


def test_kernels_bracket_their_exceptions():
    sources = {path: path.read_text() for path in (ROOT / "kaldi_py").rglob("*.py")}
    kernels = {path: text for path, text in sources.items() if "\nimport cython\n" in text}
    assert kernels
    assert not [path for path, text in kernels.items() if bare_exception_lists(text)]
