"""A progress bar for a terminal, and nothing for a log."""

from __future__ import annotations

import _thread
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Importing tqdm takes about as long as this, so a shorter job would only be slowed by it.
_DELAY_SECONDS = 0.05


class Progress:
    """Call it, from any thread, with the number of items just finished."""

    def __init__(
        self, label: str, total: int | None = None, shown: bool = True, unit: str = "utt"
    ) -> None:
        self._label, self._total, self._unit = label, total, unit
        self._due = time.monotonic() + _DELAY_SECONDS if shown and os.isatty(2) else None
        self._done = 0
        self._bar: Any = None

    def __call__(self, count: int = 1) -> None:
        self._done += count
        if self._bar is not None:
            self._bar.update(self._done - self._bar.n)
        elif (due := self._due) is not None and time.monotonic() >= due:
            self._due = None
            from tqdm import tqdm

            # Its default lock is a semaphore for processes, which outlives our quick exit.
            tqdm.set_lock(_thread.RLock())

            self._bar = tqdm(
                desc=self._label,
                total=self._total,
                initial=self._done,
                unit=self._unit,
                leave=False,
            )

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()
