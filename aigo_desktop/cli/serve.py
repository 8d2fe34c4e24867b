"""`aigo serve`: the REST server, with no window."""

import argparse
import asyncio
from contextlib import suppress

from aigo_desktop.agent.sessions import checked_folder
from aigo_desktop.app import App
from aigo_desktop.cli.flags import add_folder_flag, not_blank
from aigo_desktop.cli.mcp_start import start_mcp
from aigo_desktop.cli.output import complain
from aigo_desktop.server.control import LOOPBACK
from aigo_desktop.server.token import VARIABLE, ApiToken
from aigo_desktop.system.http import is_loopback


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Requests need the token: {VARIABLE} if it is set, else one that is made and kept for you."
    parser.add_argument("--host", default=LOOPBACK, type=not_blank, help=f"the address to listen on ({LOOPBACK})")
    parser.add_argument("--port", type=_port, metavar="N", help="0 takes a free one (the setting server.port)")
    add_folder_flag(parser)
    parser.add_argument("--print-token", action="store_true", help="print the token and exit")


async def run(app: App, options: argparse.Namespace) -> int:
    token = ApiToken(app.services.paths)
    if options.print_token:
        print(token.current())
        return 0
    from aigo_desktop.server.rest_server import RestServer

    folders = [checked_folder(folder, app.services) for folder in options.folders]
    port = app.services.settings.current.server.port if options.port is None else options.port
    server = await RestServer.start(app, options.host, port, folders)
    try:
        print(f"Serving on {server.url}")
        print(f"The token is {VARIABLE}." if token.from_environment else "`aigo serve --print-token` prints the token.")
        print("Ctrl+C stops it.", flush=True)
        if not is_loopback(options.host):
            complain("Other computers can reach this server, and nothing is encrypted: the token can be overheard.")
        with suppress(asyncio.CancelledError):  # a signal is how a server is meant to end
            await start_mcp(app)
            await asyncio.Event().wait()
    finally:
        await server.stop()
    return 0


def _port(written: str) -> int:
    if not (written.isdecimal() and int(written) <= 65535):
        raise argparse.ArgumentTypeError("must be a number from 0 to 65535")
    return int(written)
