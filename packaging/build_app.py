"""Builds the app and this system's installer in dist/: python packaging/build_app.py [--no-installer]"""

import argparse
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from debian_package import build_deb
from PIL import Image
from product import AUTHORS, BUILD, DIST, FROZEN, ICO_ICON, NAME, PACKAGING, PNG_ICON, SLUG, SVG_ICON, VERSION
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

ICON_SIZE = 1024


def draw_icons() -> None:
    image = QImage(ICON_SIZE, ICON_SIZE, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(SVG_ICON)).render(painter)
    image.save(str(PNG_ICON))
    with Image.open(PNG_ICON) as picture:
        picture.save(ICO_ICON)


def freeze() -> None:
    options = ["--noconfirm", "--log-level=WARN", f"--distpath={DIST}", f"--workpath={BUILD}"]
    subprocess.check_call([sys.executable, "-m", "PyInstaller", *options, PACKAGING / "aigo.spec"])


def build_setup() -> Path:
    setup = DIST / f"{SLUG}-{VERSION}-setup.exe"
    values = {"NAME": NAME, "VERSION": VERSION, "AUTHORS": AUTHORS, "ICON": ICO_ICON, "APP": FROZEN, "SETUP": setup}
    defines = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.check_call(["makensis", "-V2", "-WX", *defines, PACKAGING / "installer.nsi"])
    return setup


def build_dmg() -> Path:
    image = DIST / f"{SLUG}-{VERSION}-{platform.machine()}.dmg"
    with tempfile.TemporaryDirectory() as volume:
        # ditto keeps the links and attributes that the bundle's signature covers.
        subprocess.check_call(["ditto", DIST / f"{NAME}.app", Path(volume, f"{NAME}.app")])
        Path(volume, "Applications").symlink_to("/Applications")
        options = ["-ov", "-volname", NAME, "-srcfolder", volume, "-format", "ULFO"]
        subprocess.check_call(["hdiutil", "create", *options, image])
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-installer", action="store_true", help="stop at the folder that holds the app")
    options = parser.parse_args()
    BUILD.mkdir(exist_ok=True)
    draw_icons()
    freeze()
    build_installer = {"win32": build_setup, "darwin": build_dmg}.get(sys.platform, build_deb)
    print(FROZEN if options.no_installer else build_installer())


if __name__ == "__main__":
    main()
