"""The switch that runs the REST server beside the window, with its address and token."""

import asyncio

from PySide6.QtGui import QGuiApplication, QShowEvent

from aigo_desktop.server.control import ServerControl
from aigo_desktop.server.token import VARIABLE, ApiToken
from aigo_desktop.ui.host import Host
from aigo_desktop.ui.kit.banner import Banner
from aigo_desktop.ui.kit.buttons import Button
from aigo_desktop.ui.kit.dialogs import confirm
from aigo_desktop.ui.kit.layout import add, boxed, row
from aigo_desktop.ui.kit.pages import Section
from aigo_desktop.ui.kit.tasks import spawn
from aigo_desktop.ui.settings.fields import NumberField, SwitchField


class ServerSection(Section):
    def __init__(self, host: Host, control: ServerControl) -> None:
        super().__init__(
            "REST server",
            "Lets programs on this computer use the tools. One that holds the token is never asked for approval: "
            "it can run code and change files in the sandbox folder. Activity lists every call.",
        )
        self._host, self._control = host, control
        self._token = ApiToken(host.app.services.paths)
        switch = SwitchField(host.app.services.settings, "server.enabled")
        port = NumberField(host.app.services.settings, "server.port")
        self._status = Banner()
        self.add_row("Run the server while the app is open", switch, beside=True)
        add(self.body, self._status)
        self.add_row("Port", port, "0 takes any free one.", beside=True)
        buttons = row(Button("Copy token", self._copy_token, icon="copy"))
        if self._token.from_environment:
            hint = f"Set by {VARIABLE}."
        else:
            hint = "Treat it like a password."
            add(buttons, Button("Regenerate…", self._regenerate))
        self.add_row("Token", boxed(buttons), hint, beside=True)
        for field in (switch, port):
            field.saved.connect(lambda: spawn(self._apply()))

    def showEvent(self, event: QShowEvent) -> None:
        spawn(self._apply())

    async def _apply(self) -> None:
        await self._control.follow_settings()
        if url := self._control.url:
            self._status.say(f"Running at {url}", "success", Button("Copy address", lambda: self._copy(url)))
        else:
            self._status.say(self._control.problem, "danger", Button("Retry", self._apply))

    async def _copy_token(self) -> None:
        self._copy(await asyncio.to_thread(self._token.current))

    async def _regenerate(self) -> None:
        text = "Programs that use the present token stop working at once, until you give them the new one."
        if await confirm(self, "Make a new token?", text, "Make new token", destructive=True):
            await asyncio.to_thread(self._token.regenerate)
            self._host.toast("The old token no longer works")

    def _copy(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self._host.toast("Copied")
