"""Installs conda-forge's llama.cpp into a folder, as a second real server for the live tests."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def main(folder):
    records = await solve(["conda-forge"], ["llama.cpp * cpu*"], virtual_packages=VirtualPackage.detect())
    await install(records, folder, show_progress=False)


asyncio.run(main(sys.argv[1]))
