"""Runs the real `aigo` command in a child process, on the test's own data folder."""

import asyncio
import subprocess

from aigo_desktop.system.workers import aigo_command


def aigo(*arguments, input="", **options):
    """With no terminal. Gives a CompletedProcess."""
    command = aigo_command(*map(str, arguments))
    return subprocess.run(command, input=input, capture_output=True, encoding="utf-8", timeout=100, **options)


async def aigo_async(*arguments, **options):
    """For a test whose own event loop must go on serving meanwhile."""
    return await asyncio.to_thread(aigo, *arguments, **options)
