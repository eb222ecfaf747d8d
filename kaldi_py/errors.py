"""The error that users are meant to see."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from contextlib import AbstractContextManager

# Some of C++'s allocations cannot raise when they fail. A command then ends by `out_of_memory`,
# which leaves the blocks that have drafts as an exception would.
blocks_with_drafts: set[AbstractContextManager[object]] = set()
out_of_memory: Callable[[], object] | None = None


class KaldiPyError(Exception):
    """Bad input or a failed step. The message names the file, the key or line, and the cause."""

    def within(self, place: str, key: str | None = None) -> KaldiPyError:
        """The same error, prefixed with where it happened."""
        where = place if key is None else f"{place}: utterance {printable(key)}"
        return type(self)(f"{where}: {self}")


class StreamError(KaldiPyError):
    """A file or command failed, whatever entry was being read. The message names it already."""

    def within(self, place: str, key: str | None = None) -> KaldiPyError:
        return self if key is None else StreamError(f"{self} (at utterance {printable(key)})")


def printable(text: str | bytes, limit: int = 100) -> str:
    """Text from a file, made short and safe to show on a terminal."""
    if not isinstance(text, str):
        text = text.decode(errors="surrogateescape")
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[:limit])
    return shown + ("..." if len(text) > limit else "")


def some_keys(keys: list[str]) -> str:
    """The first few of a list of utterance ids or words, for a message."""
    return ", ".join(map(printable, keys[:3])) + (", ..." if len(keys) > 3 else "")


_on_command_line = False


def spell_as_options() -> None:
    """From here on, messages speak to the user of a command and not to a Python caller."""
    global _on_command_line
    _on_command_line = True


def option(name: str, value: object = None) -> str:
    """An argument's name as its caller types it: `--params-from`, or `params_from=` in Python."""
    if _on_command_line:
        return f"--{name.replace('_', '-')}" + (
            "" if value is None or value is True else f" {value}"
        )
    return f"{name}=" + ("" if value is None else repr(value))
