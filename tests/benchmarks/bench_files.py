"""Searching, querying and paging against the best tool for each job, and the cost of showing a huge result."""

import asyncio
import random
import shutil
import subprocess
import tempfile
import time
import tracemalloc
from pathlib import Path

import duckdb
from PySide6.QtWidgets import QApplication, QMainWindow

from aigo_desktop.app import running_app
from aigo_desktop.conversation.results import ToolResult
from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.ui.event_loop import run_on_qt
from aigo_desktop.ui.kit.theme import LIGHT, apply_theme
from aigo_desktop.ui.results.views import result_view
from tests.benchmarks.figure import Figure
from tests.support.harness import Harness
from tests.support.qt import FakeWindow

FILES = 20_000
ROWS = 3_000_000
LOG_MEGABYTES = (20, 2000)
LOG_LINE = b"2026-01-02 10:30:00 INFO the quick brown fox answered in 12 ms\n"
GROUPING = "SELECT city, count(*), sum(amount) FROM {} GROUP BY city"
ROUNDS = 7


async def compared(name, target, ours, theirs, their_name):
    """The best of several rounds, taken in turn so that both meet the same load."""
    best = [float("inf")] * 2
    for _ in range(ROUNDS):
        for side, work in enumerate((ours, lambda: asyncio.to_thread(theirs))):
            started = time.perf_counter()
            await work()
            best[side] = min(best[side], time.perf_counter() - started)
    detail = f"{best[0] * 1000:.0f} ms; {their_name} {best[1] * 1000:.0f} ms"
    return Figure(f"{name}, against {their_name}", best[0] / best[1], target, detail=detail)


async def searching(harness, folder):
    generator = random.Random(1)
    words = ["".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(500)]
    lines = [" ".join(generator.choices(words, k=10)) + "\n" for _ in range(2000)]
    for number in range(FILES):
        path = folder / "tree" / f"folder-{number // 100}" / f"note-{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(generator.choices(lines, k=40)) + "invoice 4711\n" * (number % 1000 == 0))
    figures = []
    for pattern in ("invoice", r"invoice\s+\d{4}"):

        async def ours(pattern=pattern):
            assert (
                len((await harness.output("search_content", pattern=pattern, path="tree"))["matches"]) == FILES // 1000
            )

        def theirs(pattern=pattern):
            subprocess.run(["rg", "-n", pattern, folder / "tree"], check=True, capture_output=True)

        figures.append(await compared(f"search_content for `{pattern}` in 20,000 files", 3, ours, theirs, "ripgrep"))
    return figures


async def grouping(harness, folder):
    path = folder / "sales.csv"
    rows = "range id, 'city ' || range % 50 city, hash(range) % 100000 / 100 amount"
    rows += ", DATE '2020-01-01' + range::INT % 999"
    duckdb.connect().execute(f"COPY (SELECT {rows} AS day, 'order ' || range note FROM range({ROWS})) TO '{path}'")

    async def ours():
        assert len((await harness.output("sql_query", sql=GROUPING.format("t"), tables={"t": path}))["rows"]) == 50

    def theirs():
        with duckdb.connect() as db:
            db.execute(GROUPING.format(f"'{path}'")).fetchall()

    return await compared("sql_query grouping 3 million rows", 1.5, ours, theirs, "bare DuckDB")


async def paging(harness, folder):
    peaks = []
    for megabytes in LOG_MEGABYTES:
        with (folder / "app.log").open("wb") as log:
            log.writelines(LOG_LINE * (1_000_000 // len(LOG_LINE)) for _ in range(megabytes))
        tracemalloc.start()
        started = time.perf_counter()
        await harness.output("read_file", path="app.log", offset=megabytes * 15_000)
        seconds = time.perf_counter() - started
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    detail = f"{peaks[1]:.1f} MB and {peaks[0]:.1f} MB; the 2 GB log in {seconds:.1f} s"
    return Figure("read_file's memory for a 2 GB log, against a 20 MB one", peaks[1] / peaks[0], 1.5, detail=detail)


async def expanding(app):
    rows = [{"id": number, "note": "word " * 20} for number in range(100_000)]
    results = {
        "table": ToolResult("sql_query", {"columns": ["id", "note"], "rows": rows}),
        "text": ToolResult("read_clipboard", {"text": "a line of text\n" * 700_000}),
        "one line": ToolResult("read_file", {"content": "word " * 2_000_000, "total_lines": 1, "truncated": False}),
        "diff": ToolResult("edit_file", {"diff": "-old line\n+new line\n" * 500_000}),
        "JSON": ToolResult("json_query", {"result": rows}),
    }
    apply_theme(QApplication.instance(), LIGHT)
    window, costs = QMainWindow(), {}
    window.resize(760, 600)
    window.show()
    for name, result in results.items():
        await asyncio.sleep(0.5)
        started = time.perf_counter()
        window.setCentralWidget(result_view(FakeWindow(app).host, result))
        window.grab()
        costs[name] = (time.perf_counter() - started) * 1000
    window.close()
    detail = ", ".join(f"{name} {cost:.0f} ms" for name, cost in costs.items())
    return Figure("Expanding a 10 MB result", max(costs.values()), 100, " ms", detail)


async def figures(folder):
    async with running_app(DataPaths.locate()) as app:
        harness = Harness(app, folder)
        found = await searching(harness, folder)
        return [*found, await grouping(harness, folder), await paging(harness, folder), await expanding(app)]


def measure():
    if not shutil.which("rg"):
        raise SystemExit("Install ripgrep (rg) to run this benchmark.")
    with tempfile.TemporaryDirectory() as folder:
        application = QApplication.instance() or QApplication([])
        application.setQuitOnLastWindowClosed(False)
        yield from run_on_qt(application, figures(Path(folder).resolve()))
