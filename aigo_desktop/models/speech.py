from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.storage.settings_store import SettingsStore


class Transcriber:
    def __init__(self, paths: DataPaths, settings: SettingsStore) -> None:
        self._paths = paths
        self._settings = settings

    async def close(self) -> None:
        pass
