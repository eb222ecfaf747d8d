"""Which programs of Kaldi and SCTK a script names, itself or through the scripts that it names."""

import re
from collections.abc import Iterator
from pathlib import Path

_NOT_CODE = re.compile(r"^\s*(#|echo\b[^|\n]*$).*", re.MULTILINE)
SCTK_PROGRAMS = {
    "asclite", "csrfilt.sh", "hubscr.pl", "md-eval.pl", "rover", "sc_stats", "sclite",
    "ctmValidator.pl", "stmValidator.pl",
}  # fmt: skip


def binaries(source: Path) -> set[str]:
    return {path.stem for path in source.glob("src/*bin/*.cc")}


def reached_scripts(command: str, recipe: Path) -> Iterator[str]:
    """The code of each, without comments and messages. Every branch counts, taken or not."""
    seen: set[Path] = set()
    pending = [(command, recipe)]
    while pending:
        code, home = pending.pop()
        for name in sorted(set(re.findall(r"\w[\w./-]*\.sh\b", code)) - {"path.sh", "cmd.sh"}):
            for path in (recipe / name, home / Path(name).name):
                if path.is_file():
                    if path.resolve() not in seen:
                        seen.add(path.resolve())
                        script = _NOT_CODE.sub("", path.read_text("latin-1"))
                        pending.append((script, path.parent))
                        yield script
                    break


def called_binaries(command: str, recipe: Path, known: set[str]) -> set[str]:
    code = "\n".join(reached_scripts(command, recipe))
    return known.intersection(re.findall(r"[\w-]+(?:\.pl|\.sh)?", code))
