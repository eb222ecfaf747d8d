"""NIST's global mapping rules: `[old] => [new] / [before] __ [after]`, one a line."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.inputs import open_file
from kaldi_py.table.text import read_text

_COMMENT = b";;"
_SCOPE = b"INPUT_DEPENDENT_APPLICATION"


class GlmRule:
    """Replaces the bytes `old`, wherever they stand between `before` and `after`.

    `scope` is a regular expression for the inputs that the rule is for, or None for all.
    """

    __slots__ = ("after", "before", "new", "old", "scope")

    def __init__(
        self, old: bytes, new: bytes, before: bytes, after: bytes, scope: bytes | None
    ) -> None:
        self.old = old
        self.new = new
        self.before = before
        self.after = after
        self.scope = scope


class Glm:
    """The rules in file order, in which the first that fits wins."""

    def __init__(self) -> None:
        self.rules: list[GlmRule] = []
        self.case_sensitive = True

    def rules_for(self, *names: str) -> list[GlmRule]:
        """Select the rules for an input that has these names, such as "ctm" and "hyp"."""
        scopes = {rule.scope for rule in self.rules}
        wanted = {s for s in scopes if s is None or any(_in_scope(s, name) for name in names)}
        return [rule for rule in self.rules if rule.scope in wanted]


def _in_scope(scope: bytes, name: str) -> bool:
    import re

    try:
        return bool(re.search(scope, name.encode()))
    except re.error, OverflowError, RecursionError:
        raise KaldiPyError(f"'{printable(scope)}' is not a regular expression") from None


def read_glm(path: str, encoding: str | None = None) -> Glm:
    """With an `encoding` the rules become UTF-8, and otherwise they stay the bytes they are."""
    if encoding:
        from kaldi_py.text.formats.reading import read_utf8

        return parse_glm(read_utf8(path, encoding), path)
    return parse_glm(read_text(open_file(path)), path)


def parse_glm(text: bytes, name: str) -> Glm:
    """Read a rule file. The first word of its first line is the mark that starts a comment."""
    first, *lines = text.split(b"\n")
    mark = first.split()[0] if first[:1].strip() else _COMMENT
    if b"=>" in first and not first.lstrip().startswith((b";", b"#")):
        raise KaldiPyError(
            f"{name}: line 1: this must be a comment such as ';; rules', as SCTK skips it"
        )
    glm = Glm()
    scope = None
    for number, line in enumerate([first, *lines], 1):
        try:
            if line.startswith(_COMMENT) and line[2:].lstrip().startswith(_SCOPE):
                scope = _quoted(line).lower()
                _in_scope(scope, "")
            elif number == 1 or line.lstrip().startswith((mark, _COMMENT)) or not line.strip():
                pass
            elif line.startswith(b"*"):
                _apply_setting(glm, line)
            else:
                glm.rules.append(_rule(line.partition(mark)[0], scope))
        except KaldiPyError as error:
            raise error.within(f"{name}: line {number}") from None
    return glm


def _quoted(line: bytes) -> bytes:
    parts = line.replace(b"'", b'"').split(b'"')
    if len(parts) < 3:
        raise KaldiPyError("a setting needs its value in quotes")
    return parts[1]


def _apply_setting(glm: Glm, line: bytes) -> None:
    value = _quoted(line).upper()
    name, is_true = line[1:].lstrip().lower(), value in (b"T", b"TRUE", b"YES")
    if name.startswith(b"case_sensitive"):
        glm.case_sensitive = is_true
    elif name.startswith(b"copy_no_hit") and not is_true:
        raise KaldiPyError("copy_no_hit must be 'T', or every other word would be deleted")
    elif name.startswith(b"format") and value != b"NIST1":
        raise KaldiPyError(f"the format must be NIST1, not '{printable(value)}'")


def _unquoted(field: bytes) -> bytes:
    field = field.strip()
    return field[1:-1] if field[:1] + field[-1:] in (b"[]", b'""') else field


def _field_after_sign(text: bytes) -> bytes:
    """Return what follows `=>`, `/` or `__`. As in SCTK, the sign runs to the next space."""
    return _unquoted(b"".join(text.split(None, 1)[1:]))


def _rule(line: bytes, scope: bytes | None) -> GlmRule:
    arrow, slash = line.find(b"=>"), line.rfind(b"/")
    if arrow < 0:
        raise KaldiPyError("a rule needs an arrow, as in OLD => NEW")
    context = line[slash:] if slash >= 0 else b""
    # The last slash may only part alternatives.
    if context.find(b"]") < context.find(b"[") or (b"}" in context and b"_" not in context):
        context = b""
    old = _unquoted(line[:arrow])
    new = _field_after_sign(line[arrow : len(line) - len(context)])
    if not old:
        raise KaldiPyError("the rule has nothing before its arrow")
    if new.count(b"{") != new.count(b"}"):
        raise KaldiPyError("the braces after the arrow do not pair up")
    before, slot, after = context.partition(b"_")
    if not slot:
        return GlmRule(old, new, b"", b"", scope)
    return GlmRule(old, new, _field_after_sign(before), _field_after_sign(slot + after), scope)
