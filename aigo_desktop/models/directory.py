"""Turns a model's name, `<provider id>/<model>`, into something to talk to."""

from collections.abc import Callable
from dataclasses import dataclass

from aigo_desktop.providers.protocol import ModelInfo, Provider
from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.storage.secrets import Secrets
from aigo_desktop.storage.settings_store import SettingsStore
from aigo_desktop.system.http import HttpClients


@dataclass(frozen=True)
class ModelChoice:
    """One entry of the model picker."""

    name: str
    label: str
    group: str
    """"This computer", or the provider's name."""
    small: bool = False
    """Slow enough at reading prompts to be offered only a few tools by default."""
    supports_tools: bool | None = None


@dataclass(frozen=True)
class Connection:
    provider: Provider
    info: ModelInfo
    small: bool = False


class ModelDirectory:
    def __init__(self, paths: DataPaths, settings: SettingsStore, secrets: Secrets, http: HttpClients) -> None:
        self._paths = paths
        self._settings = settings
        self._secrets = secrets
        self._http = http
        self.on_change: list[Callable[[], None]] = []
        """Called on the event loop when `choices` may have changed."""

    def choices(self) -> list[ModelChoice]:
        """Quick, and makes no request."""
        raise NotImplementedError

    def default(self) -> str:
        """The setting if it is still among the choices, else the first of them, else empty."""
        raise NotImplementedError

    async def from_flags(self, model: str | None, base_url: str | None, provider: str | None) -> str:
        """The name for the command line's MODEL flags, among `choices` until the app quits. Empty without flags."""
        raise NotImplementedError

    async def connect(self, name: str, on_status: Callable[[str], None] = lambda _: None) -> Connection:
        """Starts the local engine if need be. An empty name means the default. Raises AigoError."""
        raise NotImplementedError

    async def close(self) -> None:
        pass
