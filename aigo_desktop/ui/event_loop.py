"""Runs asyncio on Qt's event loop."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any, TypeVar

import qasync
from PySide6.QtCore import QCoreApplication, QObject, QSocketNotifier, QTimer
from PySide6.QtWidgets import QApplication

T = TypeVar("T")

_COLLECTION_MS = 1000
# Qt calls into Python many times a frame, and each call waits this long for a busy worker thread to give way.
_THREAD_SWITCH_SECONDS = 0.0005


class _Loop(qasync.QEventLoop):  # type: ignore[misc]
    def run_forever(self) -> Any:
        """qasync leaves out asyncio's hooks, without which an abandoned stream never closes its connection."""
        hooks = sys.get_asyncgen_hooks()
        sys.set_asyncgen_hooks(finalizer=self._close_abandoned)
        try:
            return super().run_forever()
        finally:
            sys.set_asyncgen_hooks(*hooks)

    def _close_abandoned(self, generator: AsyncGenerator[Any, Any]) -> None:
        if not self.is_closed():
            self.call_soon_threadsafe(self.create_task, generator.aclose())


def new_event_loop(application: QCoreApplication) -> asyncio.AbstractEventLoop:
    return _Loop(application)


def run_on_qt(application: QApplication, main: Coroutine[Any, Any, T]) -> T:
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    collect_garbage_on_this_thread(application)
    loop = new_event_loop(application)
    asyncio.set_event_loop(loop)
    try:
        return loop.run_until_complete(main)
    finally:
        loop.close()
        asyncio.set_event_loop(None)


def collect_garbage_on_this_thread(owner: QObject) -> None:
    """Python collects cycles on whichever thread happens to allocate, and destroying a widget there is a crash."""

    def collect() -> None:
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if due[2] else 1 if due[1] else 0)

    gc.disable()
    timer = QTimer(owner, interval=_COLLECTION_MS)
    timer.timeout.connect(collect)
    timer.start()


def on_termination(owner: QObject, stop: Callable[[], None]) -> None:
    """Python handles a signal only when it next runs, so a socket wakes the idle loop."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.fileno())
    notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read, owner)
    notifier.activated.connect(lambda: (reader.recv(64), writer))  # also keeps the writer open
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: asyncio.get_event_loop().call_soon(stop))
