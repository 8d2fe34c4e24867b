"""The real REST server on a free loopback port, in this process or as `aigo serve`."""

import os
import subprocess
from contextlib import asynccontextmanager, contextmanager

import httpx

from aigo_desktop.server.rest_server import RestServer
from aigo_desktop.server.token import ApiToken
from aigo_desktop.system.workers import aigo_command

TOOLS, EXECUTE = "/api/v1/tools", "/api/v1/tools/execute"
TRANSCRIPTIONS, GENERATE = "/api/v1/audio/transcriptions", "/api/v1/diffusion/generate"


def client_of(url, token, **options):
    headers = {"Authorization": f"Bearer {token}"}
    # Plain HTTP needs no certificates, which are slow to load.
    return httpx.AsyncClient(base_url=url, headers=headers, timeout=90, trust_env=False, verify=False, **options)


@asynccontextmanager
async def serving(app, *folders):
    """Gives a client that holds the token."""
    server = await RestServer.start(app, "127.0.0.1", 0, [str(folder) for folder in folders])
    try:
        async with client_of(server.url, ApiToken(app.services.paths).current()) as client:
            yield client
    finally:
        await server.stop()


@contextmanager
def aigo_serve(*arguments, **environment):
    """Gives the process and its address."""
    command = aigo_command("serve", "--port", "0", *map(str, arguments))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.terminate()


async def execute(client, tool, /, **arguments):
    return await client.post(EXECUTE, json={"name": tool, "arguments": arguments})
