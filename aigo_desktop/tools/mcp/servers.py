from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.storage.secrets import Secrets
from aigo_desktop.storage.settings_store import SettingsStore
from aigo_desktop.tools.registry import Registry


class McpServers:
    def __init__(self, paths: DataPaths, settings: SettingsStore, secrets: Secrets, registry: Registry) -> None:
        self._paths = paths
        self._settings = settings
        self._secrets = secrets
        self._registry = registry

    async def close(self) -> None:
        pass

    async def start(self) -> None:
        """Connects the configured servers, and returns once each is ready or has failed."""
