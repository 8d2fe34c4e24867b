"""Gathers the licences of the packages that a frozen build holds."""

import re
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from product import NAME, PACKAGING, SLUG

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_INTRODUCTION = f"""{NAME} includes the software below, each part under its own licence.

Qt and PySide6 are used unchanged under the LGPL 3. They are separate library files, which you may replace.
Their source is at https://code.qt.io.

The PyAV package includes FFmpeg, built with x264 and x265, which are under the GPL.
Its sources and build scripts are at https://github.com/PyAV-Org/pyav-ffmpeg.
"""


def third_party_notices(modules: Iterable[str]) -> str:
    owners = metadata.packages_distributions()
    names = {name for module in modules for name in owners.get(module.partition(".")[0], ())} - {SLUG}
    sections = [_INTRODUCTION, _python()]
    sections += [_package(metadata.distribution(name)) for name in sorted(names, key=str.lower)]
    # Some packages name one of these and leave its text out.
    sections += [path.read_text("utf-8") for path in sorted((PACKAGING / "licences").iterdir())]
    return f"\n\n{'=' * 80}\n\n".join(sections)


def _python() -> str:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return f"Python {sys.version.split()[0]}\n\n{next(Path(folder).glob('LICENSE*.txt')).read_text('utf-8')}"


def _package(package: metadata.Distribution) -> str:
    facts = [
        f"{field}: {value}"
        for field in ("License-Expression", "License", "Classifier", "Author", "Home-page", "Project-URL")
        for value in package.metadata.get_all(field, [])
        if field != "Classifier" or value.startswith("License")
    ]
    texts = [
        Path(file.locate()).read_text("utf-8", errors="replace")
        for file in package.files or ()
        if _LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc", ".pyi")
    ]
    return "\n\n".join([f"{package.name} {package.version}", "\n".join(facts), *texts])
