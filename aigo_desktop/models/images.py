from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.storage.secrets import Secrets
from aigo_desktop.storage.settings_store import SettingsStore
from aigo_desktop.system.http import HttpClients


class ImageGenerator:
    def __init__(self, paths: DataPaths, settings: SettingsStore, secrets: Secrets, http: HttpClients) -> None:
        self._paths = paths
        self._settings = settings
        self._secrets = secrets
        self._http = http

    async def close(self) -> None:
        pass
