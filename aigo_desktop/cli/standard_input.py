"""Reads standard input without keeping Ctrl+C from ending the command."""

import asyncio
import os
import threading
from concurrent.futures import Future

from aigo_desktop.system.errors import AigoError

MAX_INPUT_BYTES = 50_000_000


def read_some() -> "asyncio.Future[bytes]":
    """A line from a terminal, or whatever a pipe holds; empty at the end."""
    result: Future[bytes] = Future()
    result.set_running_or_notify_cancel()

    def read() -> None:
        try:
            result.set_result(os.read(0, 65536))
        except OSError:  # closed, or the terminal has hung up
            result.set_result(b"")

    # Not the loop's own threads, nor sys.stdin with its lock: exit would wait for either.
    threading.Thread(target=read, name="standard input", daemon=True).start()
    return asyncio.wrap_future(result)


async def read_standard_input() -> str:
    data = bytearray()
    while chunk := await read_some():
        data += chunk
        if len(data) > MAX_INPUT_BYTES:
            raise AigoError("Standard input is over 50 MB. Save it as a file, and permit its folder with --folder.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise AigoError("Standard input is not UTF-8 text. Convert it to UTF-8 and try again.") from error
