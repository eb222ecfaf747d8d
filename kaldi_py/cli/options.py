"""Kaldi's command-line syntax: `--name=value` options, then positionals."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.native.numbers import to_float32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_BOOLEANS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}
_KIND_NAMES = {bool: "true or false", int: "an integer", float: "a number", str: "a value"}


def _split_option(argument: str) -> tuple[str, str | None]:
    name, equals, value = argument[2:].partition("=")
    return name.lower().replace("_", "-"), value.strip() if equals else None


def _convert(name: str, value: str | None, kind: type) -> Any:
    try:
        if kind is bool:
            return True if value is None else _BOOLEANS[value.lower()]
        if value is not None and kind is str:
            return value
        if value and value.isascii() and "_" not in value:
            if kind is int and -(2**31) <= int(value) < 2**31:
                return int(value)
            if kind is float:
                number = to_float32(float(value))
                if abs(number) < float("inf") or "inf" in value.lower():
                    return number
    except KeyError, ValueError:
        pass
    found = f"as in --{name}=VALUE" if value is None else f"not '{value}'"
    raise KaldiPyError(f"--{name} takes {_KIND_NAMES[kind]}, {found}")


def _config_options(path: str) -> Iterator[tuple[str, str | None]]:
    from kaldi_py.table.inputs import open_file
    from kaldi_py.table.text import read_text

    lines = read_text(open_file(path)).decode(errors="surrogateescape").split("\n")
    for number, line in enumerate(lines, 1):
        if option := line.partition("#")[0].strip():
            if not option.startswith("--"):
                raise KaldiPyError(f"{path}: line {number}: expected --name=value")
            yield _split_option(option)


def asks_for_help(arguments: list[str]) -> bool:
    before_end = arguments[: arguments.index("--")] if "--" in arguments else arguments
    return any(word[:2] == "--" and _split_option(word)[0] == "help" for word in before_end)


def parse_options(
    arguments: list[str], defaults: dict[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Option values, typed like their defaults with floats as float32, and the positionals."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    count = next((n for n in range(end) if not arguments[n].startswith("--")), end)
    given: list[tuple[str, str | None]] = []
    for word in arguments[:end]:
        name, path = _split_option(word)
        if word.startswith("--") and name == "config" and path:
            given += _config_options(path)
    given += map(_split_option, arguments[:count])
    values = {name: to_float32(v) if type(v) is float else v for name, v in defaults.items()}
    for name, value in given:
        if name not in defaults:
            raise KaldiPyError(f"unknown option --{name}; --help lists the options")
        values[name] = _convert(name, value, type(defaults[name]))
    return values, arguments[count:end] + arguments[end + 1 :]
