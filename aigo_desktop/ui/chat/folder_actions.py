"""Permitting a folder, whether it was picked, dropped or pasted."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from aigo_desktop.agent.sessions import checked_folder
from aigo_desktop.system.errors import AigoError
from aigo_desktop.ui.chat.open_chat import OpenChat
from aigo_desktop.ui.host import Host
from aigo_desktop.ui.kit.dialogs import pick_folder


def permit_folder(host: Host, chat: OpenChat, path: Path) -> None:
    try:
        folder = checked_folder(path, host.app.services)
    except AigoError as error:
        host.toast(str(error))
        return
    if folder not in chat.conversation.folders:
        chat.edit(folders=[*chat.conversation.folders, folder])
    host.toast(f"This conversation can now work in {Path(folder).name or folder}.")


async def pick_and_permit_folder(host: Host, chat: OpenChat, parent: QWidget) -> None:
    if path := await pick_folder(parent, "Permit a folder"):
        permit_folder(host, chat, path)
