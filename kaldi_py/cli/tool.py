"""Runs a module of `kaldi_py.cli.tools` the way Kaldi runs a binary.

Such a module has a docstring whose first line is its summary, `GROUP`, `EXAMPLE`, and

    def run(lattice_rspecifier: str, words_wspecifier: str = "", *, beam: float = 10.0) -> int

Its positionals, options, defaults and types are read from that signature. `OPTIONS` describes
the options that `_SHARED_HELP` does not, under their Kaldi names. A stand-in for another program
also has `hand_over(arguments)`, which runs first and may replace the process.
"""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.options import asks_for_help, parse_options
from kaldi_py.echo import echo_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

_STANDARD = {"config": "", "help": False, "print-args": True, "verbose": 0}
_SHARED_HELP = {
    "config": "File of options, one --name=value per line",
    "help": "Show this text",
    "print-args": "Repeat the command line on stderr",
    "verbose": "Log more at higher levels",
    "acoustic-scale": "Factor on acoustic costs",
    "inv-acoustic-scale": "Divisor of acoustic costs, instead of --acoustic-scale",
    "frame-shift": "Seconds per frame; chain models usually have 0.03",
    "lm-scale": "Factor on graph (LM) costs",
    "word-ins-penalty": "Graph cost added for each word",
    "word-symbol-table": "words.txt, to show the words on stderr",
    "write-compact": "Write the compact form; false writes an arc per frame",
    "mode": "For a missing hypothesis: strict fails, present skips it, all scores it as empty",
}
_OUTPUT_SUFFIXES = ("wspecifier", "wxfilename")
_VARIADIC_FLAG = 4


class Signature:
    """What a tool's `run` accepts."""

    def __init__(self, module: ModuleType) -> None:
        code = module.run.__code__
        self.positionals: tuple[str, ...] = code.co_varnames[: code.co_argcount]
        self.required = code.co_argcount - len(module.run.__defaults__ or ())
        self.rest = ""
        if code.co_flags & _VARIADIC_FLAG:
            self.rest = code.co_varnames[code.co_argcount + code.co_kwonlyargcount]
        declared = getattr(module, "OPTIONS", {})
        self.help: dict[str, str] = _SHARED_HELP | declared
        spelling = {_identifier(name): name for name in declared}
        self.options: dict[str, Any] = {
            spelling.get(name, name.replace("_", "-")): default
            for name, default in (module.run.__kwdefaults__ or {}).items()
        }

    def accepts(self, count: int) -> bool:
        return self.required <= count and bool(self.rest or count <= len(self.positionals))

    def first_output(self) -> int | None:
        names = enumerate(self.positionals)
        return next((place for place, name in names if name.endswith(_OUTPUT_SUFFIXES)), None)

    def synopsis(self) -> str:
        words = [f"<{name}>" for name in self.positionals]
        words[self.required :] = [f"[{word}]" for word in words[self.required :]]
        words += [f"<{self.rest}>..."] if self.rest else []
        return " ".join(words).replace("_", "-")


def _identifier(option: str) -> str:
    return option.replace("-", "_").replace(".", "_")


def usage(name: str, module: ModuleType) -> str:
    signature = Signature(module)
    options = signature.options | _STANDARD
    width = max(map(len, options))
    lines = [
        (module.__doc__ or "").strip(),
        "",
        f"Usage: {name} [options] {getattr(module, 'SYNOPSIS', signature.synopsis())}",
        f" e.g.: {module.EXAMPLE}",
        "",
        "Options:",
    ]
    for option, default in options.items():
        shown = str(default).lower() if type(default) is bool else default
        ending = "" if default == "" else f" (default {shown})"
        lines.append(f"  --{option:{width}}  {signature.help[option]}{ending}")
    return "\n".join(lines) + "\n"


def run_tool(
    name: str, module: ModuleType, arguments: list[str], called_as: str, short_form: bool = False
) -> int:
    """In the `short_form` a missing output goes to stdout as text, in words if a table is given."""
    log.start(name)
    if hasattr(module, "hand_over"):
        module.hand_over(arguments)
    if asks_for_help(arguments):
        log.write(usage(name, module))
        return 0
    signature = Signature(module)
    output = signature.first_output() if short_form else None
    extra = {"word-symbol-table": ""} if output is not None else {}
    values, positionals = parse_options(arguments, _STANDARD | extra | signature.options)
    log.start(name, values["verbose"])
    if values["print-args"]:
        log.write(echo_line([called_as, *arguments]))
    if output == len(positionals):
        positionals.append("ark,t:-" if signature.positionals[output].endswith("fier") else "-")
        if values["word-symbol-table"]:
            from kaldi_py.cli.tool_support import lattice_io

            lattice_io.show_words(values["word-symbol-table"])
            values["word-symbol-table"] = ""
    if not signature.accepts(len(positionals)):
        log.write(usage(name, module))
        return 1
    options = {_identifier(option): values[option] for option in signature.options}
    return module.run(*positionals, **options)
