"""Runs asyncio on Qt's event loop."""

import asyncio
import gc
import math
import signal
import socket
import sys
from collections.abc import AsyncGenerator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import qasync
from PySide6.QtCore import QCoreApplication, QObject, QSocketNotifier, Qt, QTimer
from PySide6.QtWidgets import QApplication

T = TypeVar("T")

_COLLECTION_MS = 1000
_LONGEST_TIMER_MS = 2**31 - 1
# Qt calls into Python many times a frame, and each call waits this long for a busy worker thread to give way.
_THREAD_SWITCH_SECONDS = 0.0005


class QtEventLoop(qasync.QEventLoop):  # type: ignore[misc]
    """qasync's loop, with two things that asyncio's own has and it lacks."""

    def __init__(self, application: QCoreApplication) -> None:
        self._long_timers: dict[int, QTimer] = {}
        super().__init__(application)
        self.set_default_executor(ThreadPoolExecutor())  # Qt aborts if one of qasync's own threads is left over

    def run_forever(self) -> Any:
        """Without this hook, an abandoned stream never closes its connection."""
        hooks = sys.get_asyncgen_hooks()
        sys.set_asyncgen_hooks(finalizer=self._close_abandoned)
        try:
            return super().run_forever()
        finally:
            sys.set_asyncgen_hooks(*hooks)

    def call_later(self, delay: float, callback: Callable[..., object], *args: Any, context: Any = None) -> Any:
        """qasync keeps a cancelled timer until it is due, and a download cancels one for each piece that it reads."""
        if delay < 1:
            return super().call_later(delay, callback, *args, context=context)
        handle = asyncio.TimerHandle(self.time() + delay, callback, args, self, context)
        timer = self._long_timers[id(handle)] = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: self.is_closed() or self.call_soon(self._fire, handle))
        timer.start(min(math.ceil(delay * 1000), _LONGEST_TIMER_MS))
        return handle

    def _fire(self, handle: asyncio.TimerHandle) -> None:
        if self._long_timers.pop(id(handle), None):
            handle._run()

    def _timer_handle_cancelled(self, handle: asyncio.TimerHandle) -> None:
        self._long_timers.pop(id(handle), None)

    def _close_abandoned(self, generator: AsyncGenerator[Any, Any]) -> None:
        if not self.is_closed():
            self.call_soon_threadsafe(self.create_task, generator.aclose())


def run_on_qt(application: QApplication, main: Coroutine[Any, Any, T]) -> T:
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    collect_garbage_on_this_thread(application)
    loop = QtEventLoop(application)
    asyncio.set_event_loop(loop)
    try:
        result: T = loop.run_until_complete(main)
        return result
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
