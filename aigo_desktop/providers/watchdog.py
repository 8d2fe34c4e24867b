"""A time limit for each of a stream's many waits, on one timer."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")

CHECK_SECONDS = 1.0


class Watchdog:
    """Qt's event loop keeps a cancelled timer until it is due, so one for every token would slow the window down."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiting: tuple[asyncio.Timeout, float] | None = None
        self._timer = self._loop.call_later(CHECK_SECONDS, self._check)

    async def within(self, seconds: float, awaitable: Awaitable[T]) -> T:
        """Raises TimeoutError."""
        async with asyncio.timeout(None) as timeout:
            self._waiting = timeout, self._loop.time() + seconds
            try:
                return await awaitable
            finally:
                self._waiting = None

    def close(self) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        if self._waiting and self._loop.time() >= self._waiting[1]:
            self._waiting[0].reschedule(self._loop.time())
            self._waiting = None
        self._timer = self._loop.call_later(CHECK_SECONDS, self._check)
