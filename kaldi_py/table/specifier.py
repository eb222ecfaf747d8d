"""Kaldi's `options:target` strings that say where a table is and how to read or write it."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError

_READ_OPTIONS = {"ark", "scp", "t", "b", "p", "np", "s", "ns", "cs", "ncs", "o", "no", "bg"}
_WRITE_OPTIONS = {"ark", "scp", "t", "b", "f", "nf", "p"}


def _split(text: str, known: set[str], purpose: str) -> tuple[list[str], str]:
    head, colon, target = text.partition(":")
    options = head.replace(" ", ",").split(",")
    kinds = [option for option in options if option in ("ark", "scp")]
    allowed_kinds = [["ark"], ["scp"]] + ([["ark", "scp"]] if purpose == "write" else [])
    unknown = [option for option in options if option not in known]
    if not colon or not kinds:
        cause = f"it must start with ark: or scp:, as in ark:{text}"
    elif unknown:
        cause = f"'{unknown[0]}' is not an option for a table to {purpose}"
    elif kinds not in allowed_kinds:
        cause = f"{','.join(kinds)} is not a kind of table to {purpose}"
    elif text != text.rstrip():
        cause = "it ends in whitespace"
    else:
        return options, target
    raise KaldiPyError(f"invalid specifier '{text}': {cause}")


def _last_is(options: list[str], on: str, off: str) -> bool:
    return [option for option in options if option in (on, off)][-1:] == [on]


def is_specifier(text: str) -> bool:
    """Say whether the text names a table, as opposed to a plain file."""
    head, colon, _ = text.partition(":")
    options = set(head.replace(" ", ",").split(","))
    return bool(colon and options & {"ark", "scp"}) and options <= _READ_OPTIONS | _WRITE_OPTIONS


class ReadSpecifier:
    def __init__(self, text: str) -> None:
        options, self.target = _split(text, _READ_OPTIONS, "read")
        self.is_script = "scp" in options
        self.permissive = _last_is(options, "p", "np")
        self.sorted = _last_is(options, "s", "ns")
        self.called_sorted = _last_is(options, "cs", "ncs")
        self.once = _last_is(options, "o", "no")


class WriteSpecifier:
    def __init__(self, text: str) -> None:
        options, target = _split(text, _WRITE_OPTIONS, "write")
        self.binary = not _last_is(options, "t", "b")
        self.flush = _last_is(options, "f", "nf")
        self.permissive = "p" in options
        self.archive: str | None = target if "ark" in options else None
        self.script: str | None = target if "scp" in options else None
        if "ark" in options and "scp" in options:
            self.archive, comma, self.script = target.partition(",")
            if not comma:
                raise KaldiPyError(f"invalid specifier '{text}': ark,scp needs two names, A,S")
