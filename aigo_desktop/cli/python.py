"""`aigo python`: the managed environment, for a computer with no window to click in."""

import argparse
import sys

from aigo_desktop.app import App
from aigo_desktop.sandbox.managed_environment import PACKAGE_LIST


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("setup", "remove"))


async def run(app: App, options: argparse.Namespace) -> int:
    sandbox = app.services.sandbox
    environment = sandbox.environment
    if options.action == "remove":
        await environment.remove()
        print("Removed the app's own Python.")
        return 0

    def show_progress() -> None:
        if environment.progress:
            print(environment.progress.text, file=sys.stderr)

    environment.listeners.append(show_progress)
    await environment.build()
    print(f"Python is ready, with {PACKAGE_LIST}: {environment.python}")
    if not sandbox.uses_managed_python:
        print("Code uses it once sandbox.python_path is empty: aigo config reset sandbox.python_path")
    return 0
