"""Parses the plainest command lines without argparse, whose import is a tenth of a short run.

Help, mistakes and every other form are left to argparse, so its rules and messages hold.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FLAGS = ("store_true", "store_const")
_UNDERSTOOD = {"action", "choices", "const", "default", "dest", "help", "metavar", "nargs", "type"}
_Namespace = type(sys.implementation)


class NeedsArgparse(Exception):
    pass


class QuickParser:
    """Takes a command's `add_argument` calls, as an `ArgumentParser` would."""

    def __init__(self) -> None:
        self._options: dict[str, dict[str, Any]] = {}
        self._positionals: list[dict[str, Any]] = []
        self._defaults: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        raise NeedsArgparse

    def add_argument_group(self, *titles: str) -> QuickParser:
        return self

    def add_argument(self, *names: str, **details: Any) -> None:
        action, default = details.get("action"), details.get("default")
        if details.keys() - _UNDERSTOOD or action not in (None, "append", *_FLAGS):
            raise NeedsArgparse
        name = next((name for name in names if name.startswith("--")), names[0])
        destination = details.setdefault("dest", name.lstrip("-").replace("-", "_"))
        if name.startswith("-"):
            self._options |= dict.fromkeys(names, details)
        else:
            self._positionals.append(details)
        if action == "store_true":
            default = details.get("default", False)
        elif isinstance(default, str):
            default = _converted(default, details)
        self._defaults.setdefault(destination, default)

    def parse(self, words: list[str]) -> Any:
        values, positionals, rest = dict(self._defaults), [], iter(words)
        for word in rest:
            if not word.startswith("-"):
                positionals.append(word)
                continue
            name, equals, text = word.partition("=")
            details = self._options.get(name)
            if not details or "nargs" in details or (equals and not text):
                raise NeedsArgparse
            action, destination = details.get("action"), details["dest"]
            if action in _FLAGS and not equals:
                values[destination] = details.get("const", True)
                continue
            if action in _FLAGS or (text := text or next(rest, "-")).startswith("-"):
                raise NeedsArgparse
            value = _converted(text, details)
            values[destination] = [*(values[destination] or ()), value] if action else value
        return _Namespace(**values | self._positional_values(positionals))

    def _positional_values(self, words: list[str]) -> dict[str, Any]:
        slots = self._positionals
        if words and [slot.get("nargs") for slot in slots] == ["+"]:
            return {slots[0]["dest"]: [_converted(word, slots[0]) for word in words]}
        if len(words) != len(slots) or any(slot.get("nargs", "?") != "?" for slot in slots):
            raise NeedsArgparse
        return {s["dest"]: _converted(word, s) for s, word in zip(slots, words, strict=True)}


def _converted(text: str, details: dict[str, Any]) -> Any:
    try:
        value = details.get("type", str)(text)
    except Exception:
        raise NeedsArgparse from None
    if value not in (details.get("choices") or [value]):
        raise NeedsArgparse
    return value
