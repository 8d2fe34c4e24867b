"""Starts coroutines from widgets, so that none is lost, outlives its widget, or fails unseen."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from PySide6.QtCore import QObject
from shiboken6 import isValid

T = TypeVar("T")
Action = Callable[[], object]
"""A function or a coroutine function, with no arguments."""

_running: set[asyncio.Task[Any]] = set()  # the event loop keeps only weak references


def spawn(coroutine: Coroutine[Any, Any, T], owner: QObject | None = None) -> asyncio.Task[T]:
    """An exception is shown to the user and logged. The task is cancelled when `owner` is destroyed."""
    task = asyncio.get_event_loop().create_task(coroutine)
    _running.add(task)
    task.add_done_callback(_report)
    if owner is not None:
        watcher = QObject(owner)
        watcher.destroyed.connect(lambda: task.cancel())
        task.add_done_callback(lambda _: _dismiss(watcher))
    return task


def perform(action: Action, owner: QObject | None = None) -> None:
    if inspect.iscoroutine(result := action()):
        spawn(result, owner)


class Latest:
    """Work of which only the newest matters, such as a search while the user types."""

    def __init__(self, owner: QObject) -> None:
        self._owner = owner
        self._task: asyncio.Task[None] | None = None

    def start(self, coroutine: Coroutine[Any, Any, None]) -> None:
        if self._task:
            self._task.cancel()
        self._task = spawn(coroutine, self._owner)


async def cancel_spawned() -> None:
    """Ends every spawned task but the caller's own, and waits until each has cleaned up."""
    while tasks := _running - {asyncio.current_task()}:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        _running.difference_update(tasks)


def _dismiss(watcher: QObject) -> None:
    if isValid(watcher):
        watcher.deleteLater()


def _report(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        task.get_loop().call_exception_handler({"message": "A task of the window failed", "exception": error})
