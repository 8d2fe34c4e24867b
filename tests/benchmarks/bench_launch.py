"""Launch, idle memory and idle CPU of the real `aigo`, against a bare Qt window. Needs a display."""

import subprocess
import sys
import time
from statistics import median

import psutil

from aigo_desktop.storage.paths import DataPaths
from tests.benchmarks.figure import Figure
from tests.support.model_server import ModelServer

LAUNCHES = 7
IDLE_SECONDS = 10


def launch(kind, idle=False):
    started = time.perf_counter()
    command = [sys.executable, "-m", "tests.benchmarks.window_probe", kind]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "a\n"
            if not idle:
                return time.perf_counter() - started
            time.sleep(4)
            process = psutil.Process(child.pid)
            return process.cpu_percent(IDLE_SECONDS), process.memory_info().rss / 1e6
        finally:
            child.terminate()


def measure():
    with ModelServer() as server:
        server.use_in(DataPaths.locate())
        launch("aigo")
        bare, ours = map(median, zip(*((launch("bare"), launch("aigo")) for _ in range(LAUNCHES)), strict=True))
        detail = f"{ours * 1000:.0f} ms against {bare * 1000:.0f} ms"
        yield Figure("Launch until the composer takes typing, against a bare Qt window", ours / bare, 2, detail=detail)
        (_, bare), (cpu, ours) = launch("bare", idle=True), launch("aigo", idle=True)
        yield Figure("Idle memory, against that window", ours / bare, 2, detail=f"{ours:.0f} MB against {bare:.0f} MB")
        yield Figure("Idle CPU", cpu, 1, "%", f"over {IDLE_SECONDS} s")
