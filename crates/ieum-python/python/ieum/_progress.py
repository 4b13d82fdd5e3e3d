"""Showing what a job does: in a notebook, on a terminal, or only in the log."""

import logging
import sys
import time
from typing import Any, Self

_LOG = logging.getLogger("ieum")
_SECONDS_BETWEEN_UPDATES = 0.2
_BAR = 30


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class Listener:
    """Logs a job's notes and, if `shown`, prints them under a bar that goes when the job ends."""

    def __init__(self, shown: bool | None) -> None:
        self._shown = shown
        self._updated = time.monotonic()
        self._handle: Any = None
        self._has_bar = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")

    def note(self, line: str) -> None:
        _LOG.info("%s", line)
        if self._is_shown():
            self._draw("")
            print(line, file=sys.stdout if _in_notebook() else sys.stderr)

    def advance(self, task: str, done: int, total: int) -> None:
        now = time.monotonic()
        if now - self._updated > _SECONDS_BETWEEN_UPDATES and self._is_shown():
            self._updated = now
            bar = ("█" * (_BAR * done // total)).ljust(_BAR, "░") if total else ""
            self._draw(f"{task} {bar} {done:,}/{total:,}" if total else f"{task}…")

    def _is_shown(self) -> bool:
        if self._shown is None:
            self._shown = _in_notebook() or (sys.stderr is not None and sys.stderr.isatty())
        return self._shown

    def _draw(self, line: str) -> None:
        if not line and not self._has_bar:
            return
        self._has_bar = bool(line)
        if not _in_notebook():
            print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
        elif self._handle is None:
            display = sys.modules["IPython.display"].display
            self._handle = display({"text/plain": line}, raw=True, display_id=True)
        else:
            self._handle.update({"text/plain": line}, raw=True)
