"""The one entry point. It dispatches on the name it was called by, then on its first argument."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import gc
import posix
import sys
import time

from kaldi_py import __version__, errors, log
from kaldi_py.cli import catalog
from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

_TOOL_FAILURE = 255
_tidying_until = 0.0


class _Stopped(BaseException):
    """A signal asked us to end. Unwinding removes the files that were being written."""


def _stop(signal: int, frame: object) -> None:
    """Signals come in bursts, as from a shell and a scheduler, and must not cut the tidying."""
    global _tidying_until
    if time.monotonic() >= _tidying_until:
        _tidying_until = time.monotonic() + 2
        raise _Stopped(signal)


def _describe(error: Exception) -> str | None:
    """The message for a failure that is no bug of ours."""
    if isinstance(error, KaldiPyError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, ImportError) and (error.name or "").startswith("cython"):
        return _UNBUILT
    return None


_UNBUILT = (
    "this is a source tree that has not been compiled; run `pip install -e .` in it, "
    "or work in another directory to use the installed package"
)


def _guarded(action: Callable[[], int], report: Callable[[str], object], failure: int) -> int:
    def out_of_memory() -> None:
        try:
            while errors.blocks_with_drafts:
                errors.blocks_with_drafts.pop().__exit__(MemoryError, None, None)
            report("out of memory")
            log.flush()
        finally:
            posix._exit(failure)

    errors.out_of_memory = out_of_memory
    try:
        return action()
    except BrokenPipeError:
        return 128 + _signal.SIGPIPE
    except Exception as error:
        message = _describe(error)
        if message is None:
            raise
        report(message)
        return failure


def _run_tool(name: str, arguments: list[str], called_as: str, short_form: bool) -> int:
    def action() -> int:
        sys.setdlopenflags(posix.RTLD_LAZY)  # Most of the C++ library is never called.
        from kaldi_py.cli.tool import run_tool

        return run_tool(name, catalog.load("tools", name), arguments, called_as, short_form)

    return _guarded(action, log.error, _TOOL_FAILURE)


def _run_command(name: str, arguments: list[str]) -> int:
    def action() -> int:
        from kaldi_py.cli.command import run_command

        status = run_command(name, catalog.load("commands", name), arguments)
        sys.stdout.flush()
        return status

    return _guarded(action, lambda message: log.write(f"kaldi-py {name}: error: {message}\n"), 1)


def _run_sctk(name: str, arguments: list[str]) -> int:
    def action() -> int:
        from kaldi_py.cli.sctk.stand_in import run_stand_in

        return run_stand_in(name, arguments)

    return _guarded(action, lambda message: log.write(f"{name}: error: {message}\n"), 1)


def _print_overview() -> int:
    sys.stdout.write(catalog.overview())
    sys.stdout.flush()
    return 0


def _dispatch(arguments: list[str], short_form: bool) -> int:
    name = arguments[0] if arguments else "--help"
    if name in ("-h", "--help", "help"):
        return _guarded(_print_overview, log.error, 1) or int(not arguments)
    if name == "--version":
        print(f"kaldi-py {__version__}", flush=True)
        return 0
    for tool in [f"lattice-{name}", name] if short_form else [name]:
        if catalog.has("tools", tool):
            return _run_tool(tool, arguments[1:], tool, short_form)
    if catalog.has("commands", name):
        return _run_command(name, arguments[1:])
    if name in catalog.SCTK_PROGRAMS:
        return _run_sctk(name, arguments[1:])
    log.write(f"kaldi-py: error: unknown command '{name}'; {catalog.suggestion(name)}\n")
    return 1


def _hold_closed_streams() -> None:
    """Else the next file opened would take a closed stream's number, and get its text.

    Using a closed stdin or stdout stays an error. Messages for a closed stderr are dropped.
    """
    for name, flags in (
        ("stdin", posix.O_WRONLY),
        ("stdout", posix.O_RDONLY),
        ("stderr", posix.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            descriptor = posix.open("/dev/null", flags)
            setattr(sys, name, open(descriptor, "r" if name == "stdin" else "w"))


def _exit_after(action: Callable[[], int]) -> NoReturn:
    _hold_closed_streams()
    # Python's own values suit long-lived programs: they would cost a short run a tenth of its time
    # in collecting garbage, and leave a kernel's thread waiting 5 ms whenever it needs the GIL.
    gc.set_threshold(200_000)
    sys.setswitchinterval(0.0002)
    # glibc keeps freed memory up to twice the largest block yet freed (see mallopt(3)). Without
    # this one, which is never touched, each large lattice would fault its pages in anew.
    bytes(1 << 23)
    for signal in (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP):
        if _signal.getsignal(signal) != _signal.SIG_IGN:
            _signal.signal(signal, _stop)
    try:
        status = action()
    except _Stopped as stopped:
        # Dying by the signal tells a calling shell to stop too.
        _signal.signal(stopped.args[0], _signal.SIG_DFL)
        posix.kill(posix.getpid(), stopped.args[0])
        status = 128 + stopped.args[0]
    finally:
        try:
            log.flush()
        except OSError:
            pass
    # Every output is closed by now, and tearing the interpreter down takes milliseconds.
    posix._exit(status)


def main() -> NoReturn:
    folder, _, called_as = sys.argv[0].rpartition("/")
    if catalog.has("tools", called_as):
        # A binary found on the PATH sees its bare name, but a script sees its whole path.
        folders = posix.environ.get(b"PATH", b"").decode(errors="surrogateescape").split(":")
        on_path = folder.rstrip("/") in [f.rstrip("/") for f in folders]
        shown = called_as if on_path else sys.argv[0]
        _exit_after(lambda: _run_tool(called_as, sys.argv[1:], shown, short_form=False))
    arguments = [called_as, *sys.argv[1:]] if called_as in catalog.SCTK_PROGRAMS else sys.argv[1:]
    _exit_after(lambda: _dispatch(arguments, short_form=False))


def lattice_main() -> NoReturn:
    _exit_after(lambda: _dispatch(sys.argv[1:], short_form=True))
