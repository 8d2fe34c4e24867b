"""The window from launch to quit: the frame first, then the core behind it."""

import asyncio
import gc
import importlib
import sys

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.system.errors import AigoError
from aigo_desktop.system.resources import resource_path
from aigo_desktop.ui.appearance import Appearance
from aigo_desktop.ui.desktop import QtDesktop
from aigo_desktop.ui.event_loop import on_termination, run_on_qt
from aigo_desktop.ui.kit.buttons import Button
from aigo_desktop.ui.kit.opening import open_path
from aigo_desktop.ui.launch_request import LaunchRequest
from aigo_desktop.ui.shell import Shell
from aigo_desktop.ui.single_instance import SingleInstance
from aigo_desktop.ui.window_state import WindowState

_FIRST_PAINT_SECONDS = 0.03


def run_window(paths: DataPaths, request: LaunchRequest) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("AIGO Desktop")
    application.setDesktopFileName("aigo-desktop")
    # Nothing asynchronous can be cleaned up once Qt has begun to quit.
    application.setQuitOnLastWindowClosed(False)
    instance = SingleInstance(paths)
    if not instance.claim_or_hand_over(request):
        return 0
    try:
        application.setWindowIcon(QIcon(str(resource_path("app-icon.svg"))))
        appearance = Appearance(application, WindowState(paths))
        shell = Shell()
        shell.restoreGeometry(appearance.state.geometry)
        shell.show()
        return run_on_qt(application, _live(paths, request, shell, appearance, instance))
    finally:
        instance.release()


async def _live(
    paths: DataPaths, request: LaunchRequest, shell: Shell, appearance: Appearance, instance: SingleInstance
) -> int:
    closing = asyncio.Event()
    on_termination(shell, closing.set)
    shell.close_wanted.connect(closing.set)
    submitted_early = asyncio.Event()
    shell.composer.edit.submitted.connect(submitted_early.set)
    await asyncio.sleep(_FIRST_PAINT_SECONDS)
    await asyncio.to_thread(importlib.import_module, "aigo_desktop.ui.window")
    from aigo_desktop.app import running_app
    from aigo_desktop.ui.window import Window

    try:
        async with running_app(paths, QtDesktop(shell)) as app:
            window = Window(app, shell, appearance)
            try:
                shell.close_wanted.disconnect(closing.set)
                shell.close_wanted.connect(lambda: window.ask_to_quit(closing.set))
                await window.start(request, send=submitted_early.is_set())
                instance.listen(window.take_request)
                gc.freeze()  # what exists by now stays, so no collection need walk it again
                await closing.wait()
            finally:
                instance.stop_listening()
                await window.close()
    except AigoError as error:
        print(f"aigo: {error}", file=sys.stderr)
        if not closing.is_set():
            shell.composer.setEnabled(False)
            shell.report(str(error), Button("Open the folder", lambda: open_path(paths.root)))
            await closing.wait()
        return 1
    return 0
