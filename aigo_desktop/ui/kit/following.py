"""Keeps a widget in step with a part of the core that announces its changes."""

from collections.abc import Callable

from PySide6.QtCore import QObject


def follow(owner: QObject, refresh: Callable[[], None], *listener_lists: list[Callable[[], None]]) -> None:
    """For as long as `owner` exists."""

    def leave() -> None:
        for listeners in listener_lists:
            listeners.remove(refresh)

    for listeners in listener_lists:
        listeners.append(refresh)
    owner.destroyed.connect(leave)
