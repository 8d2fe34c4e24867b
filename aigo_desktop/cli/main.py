"""Reads the command line and hands over to one command."""

import importlib
import sys

from aigo_desktop.system.workers import WORKER_FLAG


def main() -> int:
    arguments = sys.argv[1:]
    if arguments[:1] == [WORKER_FLAG] and arguments[1].endswith("_worker"):
        return int(importlib.import_module(f"aigo_desktop.{arguments[1]}").main(arguments[2:]) or 0)
    raise NotImplementedError
