"""Which sample files are damaged, and the command lines that then read them.

FILE stands for the damaged file, and `{a|b}` for a random choice. Each module here lists the
`TARGETS` of one subject.
"""

import importlib
import pkgutil
from typing import NamedTuple

# The samples that our own tools can make from the stored ones.
PREPARE = """
lattice-copy ark:compact.txt ark,scp:compact.ark,compact.scp
lattice-copy --write-compact=false ark:compact.txt ark:frames.ark
lattice-copy --write-compact=false ark:compact.txt ark,t:frames.txt
lattice-copy ark:compact.txt ark:decode/lat.1.gz
lattice-1best ark:compact.txt ark:linear.ark
nbest-to-linear ark:linear.ark ark:ali.ark ark:words.ark ark:costs.ark ark,t:costs.txt
"""

FLAG = "{true|false}"
OUT = "{ark|ark,t}:-"


class Target(NamedTuple):
    """`share` weighs how often each of the `files` is picked."""

    files: str
    commands: str
    share: float = 1


ODD = "odd.txt"


def all_targets() -> list[Target]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    modules = (importlib.import_module(f"{__name__}.{name}") for name in names)
    return [target for module in modules for target in module.TARGETS]
