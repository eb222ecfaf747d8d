"""Imports this package's modules without searching for them.

A tool loads some forty small modules, and Python's general search for each takes longer than
running it. Whatever is not exactly as an installer leaves it goes Python's usual way.
"""

import _imp
import marshal
import sys
from _io import FileIO
from posix import F_OK, access, stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ExtensionFileLoader, ModuleSpec, SourceFileLoader
    from importlib.util import MAGIC_NUMBER
    from types import CodeType
else:  # The same objects, without the import of importlib.
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import MAGIC_NUMBER, ExtensionFileLoader, SourceFileLoader

_HOME = __file__.rsplit("/", 3)[0]
_COMPILED = _imp.extension_suffixes()[0]
_BYTECODE = f".{sys.implementation.cache_tag}.pyc"


def _bytecode_path(source: str) -> str:
    folder, _, name = source.rpartition("/")
    return f"{folder}/__pycache__/{name[:-3]}{_BYTECODE}"


class _BytecodeLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType | None:
        """Use the stored bytecode if its header, as PEP 552 lays it out, matches the source."""
        source = stat(self.path)
        stamp = (source.st_size << 32 | int(source.st_mtime) & 0xFFFFFFFF).to_bytes(8, "little")
        try:
            with FileIO(_bytecode_path(self.path)) as file:
                stored = file.readall()
        except OSError:
            stored = b""
        if stored[:16] == MAGIC_NUMBER + bytes(4) + stamp:
            return marshal.loads(stored[16:])
        return super().get_code(fullname)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not name.startswith("kaldi_py."):
            return None
        stem = f"{_HOME}/{name.replace('.', '/')}"
        for ending in (_COMPILED, ".py", "/__init__.py"):
            if access(file := stem + ending, F_OK):
                loader = ExtensionFileLoader if ending == _COMPILED else _BytecodeLoader
                spec = ModuleSpec(name, loader(name, file), origin=file)
                spec.has_location = True
                if ending != _COMPILED:
                    spec.cached = _bytecode_path(file)
                if ending == "/__init__.py":
                    spec.submodule_search_locations = [stem]
                return spec
        return None


def install() -> None:
    sys.meta_path.insert(0, _Finder)
