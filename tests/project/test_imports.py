"""Packages import only from those that docs/architecture.md lists before them."""

import ast
import re

from support import ROOT

ORDER = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
PACKAGE = ROOT / "kaldi_py"


def imported_packages(path):
    """Those of lazy and compile-time imports too."""
    if path.suffix == ".pxd":
        return re.findall(r"^(?:from|cimport) kaldi_py\.(\w+)", path.read_text(), re.MULTILINE)
    names = []
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return re.findall(r"\bkaldi_py\.(\w+)", " ".join(names))


def test_every_package_has_its_place():
    assert sorted(ORDER) == sorted(path.parent.name for path in PACKAGE.glob("*/__init__.py"))


def test_imports_point_one_way():
    sources = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pxd")]
    imports = {
        (str(path.relative_to(PACKAGE)), other)
        for path in sources
        if path.name != "__main__.py" and path != PACKAGE / "__init__.py"
        for other in imported_packages(path)
        if other in ORDER
    }
    assert ("cli/main.py", "cli") in imports and ("lattice/io/codec.py", "native") in imports

    def place(path):
        return ORDER.index(path.partition("/")[0]) if "/" in path else 0

    assert not sorted((path, other) for path, other in imports if ORDER.index(other) > place(path))
