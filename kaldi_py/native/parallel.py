"""Threads for kernels that release the GIL.

Built on the interpreter's own primitives, because importing `concurrent.futures` takes longer
than most tools run.
"""

from __future__ import annotations

import _thread
import posix
import time
from _queue import SimpleQueue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any


_CANCEL_SECONDS = 0.3
_task_of_thread: dict[int, Task] = {}
_LOAD_FILE, _LOOK_SECONDS = "/proc/loadavg", 0.05
_next_look, _crowded = 0.0, False


def usable_cores() -> int:
    """Count the cores that this process may run on, up to KALDI_PY_THREADS."""
    affinity = getattr(posix, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else posix.cpu_count() or 1
    cap = posix.environ.get(b"KALDI_PY_THREADS", b"")
    return max(1, min(cores, int(cap))) if cap.isdigit() else cores


def is_crowded() -> bool:
    """Say whether so much waits to run on this machine that more threads would only add cost.

    That is so when run.pl starts a pipeline for each LM weight. Only Linux tells; see proc(5).
    """
    global _next_look, _crowded
    if time.monotonic() >= _next_look and posix.access(_LOAD_FILE, posix.R_OK):
        _next_look = time.monotonic() + _LOOK_SECONDS
        with open(_LOAD_FILE, "rb", buffering=0) as file:
            running = int(file.read().split()[3].partition(b"/")[0])
        _crowded = running > 2 * (posix.cpu_count() or 1) + 2
    return _crowded


class Cancelled(BaseException):
    """Ends a task whose result is no longer wanted."""


def raise_if_cancelled() -> None:
    """End the calling thread's task if it was cancelled, or one that led to it was."""
    task = _task_of_thread.get(_thread.get_ident())
    while task:
        if task.is_cancelled:
            raise Cancelled
        task = task.parent


class Task:
    """A call that one thread runs and another waits for."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._call: Any = (function, arguments)
        self._value: Any = None
        self._error: BaseException | None = None
        self._running = _thread.allocate_lock()
        self._running.acquire()
        self.parent: Task | None = None
        self.is_cancelled = False

    def run(self) -> None:
        (function, arguments), self._call = self._call, None
        try:
            raise_if_cancelled()
            self._value = function(*arguments)
        except BaseException as error:
            self._error = error
        self._running.release()

    def start(self) -> Task:
        """Run in a thread of its own."""
        self.parent = _task_of_thread.get(_thread.get_ident())
        _thread.start_new_thread(self._run_thread, ())
        return self

    def _run_thread(self) -> None:
        _task_of_thread[_thread.get_ident()] = self
        self.run()
        del _task_of_thread[_thread.get_ident()]

    def done(self) -> bool:
        return not self._running.locked()

    def wait(self, seconds: float = -1) -> None:
        if self._running.acquire(timeout=seconds):
            self._running.release()

    def result(self) -> Any:
        self.wait()
        if self._error is not None:
            raise self._error
        return self._value


def cancel(tasks: list[Task]) -> None:
    """End started tasks at their kernels' next `check_stop`, and wait a moment for that.

    One that waits for another process is left behind, so that it cannot hold up a Ctrl-C.
    """
    for task in tasks:
        task.is_cancelled = not task.done()
    deadline = time.monotonic() + _CANCEL_SECONDS
    for task in tasks:
        task.wait(max(0, deadline - time.monotonic()))


def _serve(tasks: SimpleQueue[Task | None]) -> None:
    while task := tasks.get():
        task.run()


def ordered_map[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int = 0,
    is_quick: Callable[[Item], bool] = lambda item: False,
) -> Iterator[Result]:
    """Do what `map` does on several threads, by default one for each usable core.

    Items are drawn in the calling thread, a few ahead of the results. An error surfaces where
    plain `map` would raise it, after the results before it. An item that `is_quick` is not worth
    handing over, and is done in the calling thread.
    """
    threads = threads or usable_cores()
    if threads == 1:
        yield from map(function, items)
        return
    queue: SimpleQueue[Task | None] = SimpleQueue()
    workers: list[Task] = []
    pending: list[Task] = []
    remaining = iter(items)
    failure, finished = None, False
    try:
        while True:
            try:
                item = next(remaining)
            except StopIteration:
                break
            except Exception as error:
                failure = error
                break
            quick = is_quick(item)
            if quick and not pending:
                yield function(item)
                continue
            pending.append(Task(function, item))
            if quick:
                pending[-1].run()
            else:
                queue.put(pending[-1])
                if len(workers) < min(threads, len(pending)):
                    workers.append(Task(_serve, queue).start())
            while pending and (len(pending) > 3 * threads or pending[0].done()):
                yield pending.pop(0).result()
        while pending:
            yield pending.pop(0).result()
        finished = True
        if failure:
            raise failure
    finally:
        for _ in workers:
            queue.put(None)
        for worker in workers if finished else ():
            worker.wait()
        cancel(workers)


def read_ahead[Item](items: Iterator[Item], depth: int = 4) -> Iterator[Item]:
    """Draw up to `depth` items in another thread while the caller works on earlier ones."""
    ready: SimpleQueue[tuple[Item] | None] = SimpleQueue()
    wanted: SimpleQueue[bool] = SimpleQueue()

    def produce() -> None:
        try:
            for item in items:
                ready.put((item,))
                if not wanted.get():
                    break
        finally:
            ready.put(None)

    for _ in range(depth - 1):
        wanted.put(True)
    producer = Task(produce).start()
    try:
        while entry := ready.get():
            wanted.put(True)
            yield entry[0]
        producer.result()
    finally:
        wanted.put(False)
