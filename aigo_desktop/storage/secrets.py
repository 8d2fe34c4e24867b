"""API keys: in the system's keyring, or in an owner-only file where there is none."""

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.storage.versioned_file import StorageError, VersionedFile
from aigo_desktop.system.logs import conceal

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

FORMAT_VERSION = 1


class Secrets:
    """Every method may wait for the keyring to unlock, so call them off the event loop."""

    def __init__(self, paths: DataPaths) -> None:
        self._file = VersionedFile(paths.root / "keys.json", FORMAT_VERSION)
        self._service = f"AIGO Desktop ({paths.root})"

    @cached_property
    def _keyring(self) -> "KeyringBackend | None":
        import keyring

        backend = keyring.get_keyring()
        # Below 1 are the placeholder back ends, and those that store plain text.
        return backend if backend.priority >= 1 else None

    @property
    def uses_keyring(self) -> bool:
        return self._keyring is not None

    def describe(self) -> str:
        if self.uses_keyring:
            return "Keys are kept in your system's keyring."
        return f"This system has no keyring, so keys are kept in a file that only you can read: {self._file.path}"

    def has(self, name: str) -> bool:
        """Does not open the keyring."""
        return name in self._entries(self._file.read())

    def get(self, name: str) -> str:
        """Empty when there is none."""
        value = self._read(name)
        conceal(value)
        return value

    def _read(self, name: str) -> str:
        entry = self._entries(self._file.read()).get(name, {})
        if not entry.get("in_keyring"):
            return str(entry.get("value", ""))
        if self._keyring is None:
            raise StorageError("The key is in the system's keyring, which is not running. Enter it again in Settings.")
        try:
            return self._keyring.get_password(self._service, name) or ""
        except Exception as error:  # each back end raises its own types
            raise StorageError(f"The system's keyring did not give the key ({error}). Unlock it and retry.") from error

    def set(self, name: str, value: str) -> None:
        """An empty value removes the key."""
        conceal(value)
        with self._file.editing() as data:
            keys = self._entries(data)
            if keys.pop(name, {}).get("in_keyring") and self._keyring and not value:
                with suppress(Exception):  # already removed by hand
                    self._keyring.delete_password(self._service, name)
            if value and self._keyring:
                try:
                    self._keyring.set_password(self._service, name, value)
                except Exception as error:
                    raise StorageError(
                        f"The system's keyring refused the key ({error}). Unlock it and retry."
                    ) from error
                keys[name] = {"in_keyring": True}
            elif value:
                keys[name] = {"value": value}

    def _entries(self, data: dict[str, Any]) -> dict[str, dict[str, Any]]:
        keys = data.setdefault("keys", {})
        if not isinstance(keys, dict) or not all(isinstance(entry, dict) for entry in keys.values()):
            raise self._file.damaged("it is not in the expected form")
        return keys
