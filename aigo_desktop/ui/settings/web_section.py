"""Settings for web search, local hosts and the ask-again rule."""

import os
import re

from aigo_desktop.models.servers import checked_base_url
from aigo_desktop.system.errors import AigoError
from aigo_desktop.tools.web.addresses import host_and_port
from aigo_desktop.tools.web.search import BRAVE_SECRET, BRAVE_VARIABLE
from aigo_desktop.ui.host import Host
from aigo_desktop.ui.kit.pages import Section
from aigo_desktop.ui.settings.fields import LineField, SecretField, SwitchField


class WebSection(Section):
    def __init__(self, host: Host) -> None:
        super().__init__("Web", "Reading pages needs no set-up. Searching needs Brave or SearXNG.")
        self._settings = host.app.services.settings
        web = self._settings.current.web
        overridden = f" {BRAVE_VARIABLE} is set, and is used instead." if os.environ.get(BRAVE_VARIABLE) else ""
        self.add_row(
            "Brave Search API key",
            SecretField(host.app.services.secrets, BRAVE_SECRET, "Paste your key"),
            f"Get one at brave.com/search/api.{overridden}",
        )
        self.add_row(
            "SearXNG address",
            LineField(web.searxng_url, self._store_searxng, "For example, http://localhost:8080"),
            "Your own search server. When it is set, Brave is not used.",
        )
        self.add_row(
            "Allowed local hosts",
            LineField(", ".join(web.allowed_local_hosts), self._store_hosts, "For example, localhost:3000, nas.local"),
            "Web tools cannot reach this computer or your private network, except these hosts.",
        )
        self.add_row(
            "Ask again after reading private data",
            SwitchField(self._settings, "web.ask_again_after_private_data"),
            "Once a conversation has read your files, clipboard or memories, ask before opening an address that the "
            "model made up. An address can carry data out.",
            beside=True,
        )

    def _store_searxng(self, text: str) -> None:
        self._settings.set("web.searxng_url", text and checked_base_url(text))

    def _store_hosts(self, text: str) -> None:
        hosts = re.findall(r"[^\s,;]+", text)
        if wrong := next((each for each in hosts if host_and_port(each) is None), None):
            raise AigoError(
                f"{wrong} is not a host, so nothing was saved. Write each like nas.local or localhost:3000."
            )
        self._settings.set("web.allowed_local_hosts", hosts)
