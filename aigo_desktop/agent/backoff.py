"""Waits between attempts at a request, where the user can see it."""

import asyncio
import math
import random

from aigo_desktop.conversation.events import Listener, Notice
from aigo_desktop.providers.protocol import ProviderError, TransientError
from aigo_desktop.system.wording import readable_duration

MAX_ATTEMPTS = 4
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 90.0


async def back_off(error: TransientError, failures: int, listener: Listener) -> None:
    """Raises ProviderError instead when it is not worth waiting."""
    if failures >= MAX_ATTEMPTS:
        raise ProviderError(f"{error} It was tried {MAX_ATTEMPTS} times. Try again later.") from error
    wait = error.retry_after
    if wait is None or not math.isfinite(wait):
        wait = FIRST_WAIT_SECONDS * 2 ** (failures - 1) * random.uniform(0.8, 1)
    if wait > LONGEST_WAIT_SECONDS:
        raise ProviderError(f"{error} It asks you to try again in {readable_duration(wait)}.") from error
    try:
        for left in range(max(math.ceil(wait), 1), 0, -1):
            listener(Notice(f"{error} Trying again in {left} s (attempt {failures + 1} of {MAX_ATTEMPTS})…"))
            await asyncio.sleep(min(1, wait - left + 1))
            wait = left - 1
    finally:
        listener(Notice(""))
