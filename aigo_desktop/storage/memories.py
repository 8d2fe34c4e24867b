from aigo_desktop.storage.paths import DataPaths


class MemoryBank:
    def __init__(self, paths: DataPaths) -> None:
        self._paths = paths

    async def close(self) -> None:
        pass
