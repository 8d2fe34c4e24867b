"""Turns a model's name, `<provider id>/<model>`, into something to talk to."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from pydantic import ValidationError

from aigo_desktop.models.servers import LOCAL, Servers, checked_base_url
from aigo_desktop.providers.presets import PRESETS
from aigo_desktop.providers.protocol import ModelInfo, Provider
from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.storage.secrets import Secrets
from aigo_desktop.storage.settings import ProviderSettings
from aigo_desktop.storage.settings_store import SettingsStore
from aigo_desktop.system.errors import AigoError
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
        self._settings = settings
        self.on_change: list[Callable[[], None]] = []
        """Called on the event loop when `choices` may have changed."""
        self.servers = Servers(settings, secrets, http, self._changed)

    def choices(self) -> list[ModelChoice]:
        """Quick, and makes no request."""
        return [
            ModelChoice(f"{server_id}/{model}", model, server.name, False, self.servers.supports_tools(server, model))
            for server_id, server in self.servers.all.items()
            for model in server.models
        ]

    def default(self) -> str:
        """The setting if its model or server is still there, else the first of the choices, else empty."""
        wanted = self._settings.current.models.default
        names = [choice.name for choice in self.choices()]
        return wanted if wanted in names or self._is_on_server(wanted) else next(iter(names), "")

    async def from_flags(self, model: str | None, base_url: str | None, provider: str | None) -> str:
        """The name for the command line's MODEL flags, among `choices` until the app quits. Empty without flags."""
        if provider == LOCAL and base_url:
            raise AigoError("--provider local runs a model on this computer, so it takes no --base-url.")
        if base_url or (provider and provider != LOCAL):
            return await self._from_address(model, base_url, provider or "openai-compatible")
        name = self._find(model) if model else ""
        self.servers.takes_environment_key = (name or self.default()).partition("/")[0]
        return name

    async def connect(self, name: str, on_status: Callable[[str], None] = lambda _: None) -> Connection:
        """Starts the local engine if need be. An empty name means the default. Raises AigoError."""
        if not (name := name or self.default()):
            raise AigoError(
                "There is no model yet. Download one in the Model Library or with `aigo models pull`, "
                "or connect a server in Settings → Models or with --base-url."
            )
        if not self._is_on_server(name):
            raise AigoError(f"The model {name} is no longer connected. Choose another model.")
        server_id, _, model = name.partition("/")
        return Connection(*await self.servers.connect(server_id, model))

    async def close(self) -> None:
        pass

    def _is_on_server(self, name: str) -> bool:
        """A server may offer more than it lists, so any model of a known server counts."""
        server_id, _, model = name.partition("/")
        return bool(model) and server_id in self.servers.all

    def _find(self, typed: str) -> str:
        choices = self.choices()
        if any(choice.name == typed for choice in choices):
            return typed
        matches = [choice.name for choice in choices if choice.label.casefold() == typed.casefold()]
        if len(matches) > 1:
            raise AigoError(f"More than one model is called {typed}. Choose from: {', '.join(matches)}.")
        if matches:
            return matches[0]
        if self._is_on_server(typed):
            return typed
        raise AigoError(
            f"There is no model {typed!r}. `aigo models list` shows the names; "
            "for a model on a server, add --base-url or --provider."
        )

    async def _from_address(self, model: str | None, base_url: str | None, kind: str) -> str:
        preset = next((each for each in PRESETS if each.id == kind), None)
        if not (address := base_url or (preset and preset.base_url)):
            raise AigoError(f"--provider {kind} needs --base-url, such as http://localhost:11434/v1.")
        if not model and not base_url:
            raise AigoError(f"--provider {kind} needs --model, to say which of its models to use.")
        address = checked_base_url(address)
        try:
            server = ProviderSettings.model_validate(
                {"name": urlsplit(address).netloc, "kind": preset.kind if preset else kind, "base_url": address}
            )
        except ValidationError as error:
            raise AigoError(f"There is no provider {kind!r}. {error.errors()[0]['msg']}, or 'local'.") from error
        key = await self.servers.key_for(address)
        if model:
            server = server.model_copy(update={"models": [model]})
        elif not (server := await self.servers.with_models(server, key)).models:
            raise AigoError(f"The server at {address} lists no model. Load one there, or name it with --model.")
        return f"{self.servers.add_temporary(server, key)}/{server.models[0]}"

    def _changed(self) -> None:
        for listener in list(self.on_change):
            listener()
