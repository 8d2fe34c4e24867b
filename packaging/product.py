"""What every package says about the app."""

import runpy
import tomllib
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
PROJECT = PACKAGING.parent
BUILD = PROJECT / "build"
DIST = PROJECT / "dist"
CONSTRAINTS = PACKAGING / "constraints.txt"
SVG_ICON = PROJECT / "resources" / "app-icon.svg"

NAME = "AIGO Desktop"
SLUG = "aigo-desktop"
AUTHORS = "The AIGO Desktop authors"
VERSION: str = runpy.run_path(str(PROJECT / "aigo_desktop" / "__init__.py"))["__version__"]
SUMMARY: str = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["description"]
OLDEST_MACOS = "14.0"

FROZEN = DIST / SLUG
"""PyInstaller's output, from which each installer is made."""
PNG_ICON = BUILD / "icon.png"
ICO_ICON = BUILD / "icon.ico"
