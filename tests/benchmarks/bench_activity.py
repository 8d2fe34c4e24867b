"""The Activity page over a log of 100,000 calls."""

import json
import sqlite3
import statistics
import time
from contextlib import closing

from PySide6.QtWidgets import QApplication, QLineEdit, QTableView

from aigo_desktop.app import running_app
from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.ui.activity.page import ActivityPage
from aigo_desktop.ui.event_loop import run_on_qt
from aigo_desktop.ui.kit.theme import LIGHT, apply_theme
from tests.benchmarks.figure import Figure
from tests.support.harness import until
from tests.support.qt import FakeWindow

MANY, FEW = 100_000, 100


def fill(app, numbers):
    app.activity.stamp()
    rows = [(json.dumps({"path": f"folder/file-{number}.txt", "content": "word " * 40}),) for number in numbers]
    with closing(sqlite3.connect(app.services.paths.root / "activity.db")) as connection, connection:
        sql = "INSERT INTO activity VALUES (NULL, 1e9, 'chat', 'c', 'write_file', 'click', 'success', 1, '', ?)"
        connection.executemany(sql, rows)


async def timed(page, rows, action):
    """Milliseconds until that many rows are painted."""
    started = time.perf_counter()
    action()
    await until(lambda: page.findChild(QTableView).model().rowCount() == rows)
    page.repaint()
    return (time.perf_counter() - started) * 1000


async def costs(app, rows):
    page = ActivityPage(FakeWindow(app).host)
    page.resize(1000, 700)
    opening = await timed(page, rows, page.show)
    bar = page.findChild(QTableView).verticalScrollBar()
    jumps = [await timed(page, rows, lambda step=step: bar.setValue(rows * step // 20)) for step in range(1, 16)]
    filtering = await timed(page, 1, lambda: page.findChild(QLineEdit).setText("file-7.txt"))
    page.hide()
    return opening, statistics.median(jumps), filtering


async def figures():
    async with running_app(DataPaths.locate()) as app:
        fill(app, range(FEW))
        await costs(app, FEW)
        few = await costs(app, FEW)
        fill(app, range(FEW, MANY))
        many = await costs(app, MANY)
    return [
        Figure(f"Activity: {name} {MANY:,} calls against {FEW}", large / small, target, detail=detail)
        for name, target, large, small in zip(("opening", "scrolling", "filtering"), (4, 2, 20), many, few, strict=True)
        for detail in [f"{large:.0f} ms against {small:.0f} ms"]
    ]


def measure():
    application = QApplication.instance() or QApplication([])
    application.setQuitOnLastWindowClosed(False)
    apply_theme(application, LIGHT)
    return run_on_qt(application, figures())
