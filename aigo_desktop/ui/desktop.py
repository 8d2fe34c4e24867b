"""Qt's own clipboard and notifications, for systems where the tools' libraries have no back end."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from aigo_desktop.ui.shell import Shell

_SHOWN_MS = 8000


class QtDesktop:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell

    def read_clipboard(self) -> str:
        return QApplication.clipboard().text()

    def write_clipboard(self, text: str) -> None:
        QApplication.clipboard().setText(text)

    def notify(self, title: str, message: str) -> None:
        if QSystemTrayIcon.isSystemTrayAvailable():
            tray = QSystemTrayIcon(QApplication.windowIcon(), self._shell)
            tray.messageClicked.connect(self._shell.activateWindow)
            tray.show()
            tray.showMessage(title, message, msecs=_SHOWN_MS)
            QTimer.singleShot(_SHOWN_MS, tray, tray.deleteLater)
        else:
            self._shell.toast.say(f"{title}: {message}")
            QApplication.alert(self._shell)
