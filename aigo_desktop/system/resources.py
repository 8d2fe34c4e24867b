"""Finds the icons, style sheets and catalogues that ship with the app."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the folder inside the package; a checkout keeps it alongside.
_ROOT = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


def resource_path(name: str) -> Path:
    return _ROOT / name
