"""The shell commands that specifiers name. `subprocess` would double a tool's start-up."""

from __future__ import annotations

import _io
import _signal  # type: ignore[import-not-found]
import posix
import stat
import sys

from kaldi_py.errors import StreamError

_PIPE_BYTES = 1 << 18


def widen_pipe(descriptor: int) -> None:
    """Let a pipe hold a few lattices, so that its two ends switch less often."""
    if sys.platform == "linux":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        except OSError:
            pass


class Command:
    """A running `sh -c` whose stdout we read (mode "r") or whose stdin we write (mode "w")."""

    def __init__(self, text: str, mode: str) -> None:
        self.text = text.strip()
        if "\0" in text:
            raise StreamError("a command holds a NUL byte")
        read_end, write_end = posix.pipe()
        ours, theirs, slot = (read_end, write_end, 1) if mode == "r" else (write_end, read_end, 0)
        self.pipe = _io.FileIO(ours, mode)
        self._parent = posix.getpid()
        try:
            self._process = posix.posix_spawn(
                "/bin/sh",
                ["sh", "-c", text],
                posix.environ,
                file_actions=[(posix.POSIX_SPAWN_DUP2, theirs, slot)],
                setsigdef=(_signal.SIGPIPE, _signal.SIGXFSZ),
            )
        finally:
            posix.close(theirs)

    def close(self, check: bool = True) -> None:
        if self.pipe.closed:
            return
        self.pipe.close()
        if posix.getpid() != self._parent:  # A forked child cannot wait for its parent's command.
            return
        status = posix.waitstatus_to_exitcode(posix.waitpid(self._process, 0)[1])
        if check and status:
            how = f"exit status {status}" if status > 0 else f"signal {-status}"
            raise StreamError(f"the command '{self.text}' failed with {how}")


def _is_file(path: str) -> bool:
    return posix.access(path, posix.F_OK) and stat.S_ISREG(posix.stat(path).st_mode)


def gunzipped_files(command: str) -> list[str]:
    """List the files that a plain `gunzip -c FILES` would read; for other commands, none."""
    words = command.split()
    for program in (["gunzip", "-c"], ["gzip", "-cd"], ["gzip", "-dc"], ["zcat"]):
        if words[: len(program)] == program:
            patterns = words[len(program) :]
            break
    else:
        return []
    plain = all(char.isalnum() or char in " _-+=:.,/@%*?[]" for char in command)
    if not plain or any(pattern.startswith("-") for pattern in patterns):
        return []
    if any(char in command for char in "*?["):
        # The shell expands the patterns, because their order depends on it and on the locale.
        listing = Command("printf '%s\\0' " + " ".join(patterns), "r")
        names = listing.pipe.readall().decode(sys.getfilesystemencoding(), "surrogateescape")
        patterns = names.split("\0")[:-1]
        listing.close()
    return patterns if all(map(_is_file, patterns)) else []
