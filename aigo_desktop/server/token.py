"""The token that every REST request must carry."""

import os
import secrets

from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.storage.versioned_file import VersionedFile
from aigo_desktop.system.logs import conceal

FORMAT_VERSION = 1
VARIABLE = "AIGO_API_TOKEN"


class ApiToken:
    """In an owner-only file, not the keyring: a headless server has nobody to unlock one."""

    def __init__(self, paths: DataPaths) -> None:
        self._file = VersionedFile(paths.root / "rest-token.json", FORMAT_VERSION)
        self._given = os.environ.get(VARIABLE, "").strip()

    @property
    def from_environment(self) -> bool:
        return bool(self._given)

    def current(self) -> str:
        """Made on first use. Read each time, so that replacing it in one process locks the old one out of all."""
        token = str(self._given or self._file.read().get("token") or self._store(replace=False))
        conceal(token)
        return token

    def regenerate(self) -> str:
        self._store(replace=True)
        return self.current()

    def _store(self, *, replace: bool) -> str:
        with self._file.editing() as data:
            if replace or not data.get("token"):
                data["token"] = f"aigo_{secrets.token_urlsafe(32)}"
            return str(data["token"])
