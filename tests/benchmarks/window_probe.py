"""A child process for bench_launch.py: a bare Qt window, or the real `aigo`, that reports when it takes a key."""

import sys


def report_when_typing_works():
    from PySide6.QtCore import QEvent, Qt, QTimer
    from PySide6.QtGui import QKeyEvent
    from PySide6.QtWidgets import QApplication, QPlainTextEdit

    box = next((each.focusWidget() or each for each in QApplication.topLevelWidgets() if each.isVisible()), None)
    if isinstance(box, QPlainTextEdit) and box.window().windowHandle().isExposed():
        QApplication.sendEvent(box, QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_A, Qt.KeyboardModifier.NoModifier, "a"))
        box.repaint()
        print(box.toPlainText()[-1], flush=True)
        box.clear()
    else:
        QTimer.singleShot(2, report_when_typing_works)


if __name__ == "__main__":
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication, QPlainTextEdit

    run = QApplication.exec
    QApplication.exec = lambda *_: (QTimer.singleShot(0, report_when_typing_works), run())[1]
    if sys.argv.pop() == "bare":
        application = QApplication([])
        window = QPlainTextEdit()
        window.resize(1180, 800)
        window.show()
        application.exec()
    else:
        from aigo_desktop.cli.main import main

        main()
