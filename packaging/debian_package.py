"""Packs the frozen app as a .deb."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from product import AUTHORS, DIST, FROZEN, NAME, PROJECT, SLUG, SUMMARY, SVG_ICON, VERSION

HOME = Path("/opt") / SLUG
DESKTOP_ENTRY = f"""\
[Desktop Entry]
Type=Application
Name={NAME}
Comment={SUMMARY}
Exec=aigo
Icon={SLUG}
Categories=Utility;
Keywords=AI;assistant;chat;LLM;
StartupWMClass={NAME}
"""
CONTROL = f"""\
Package: {SLUG}
Version: {VERSION}
Architecture: {{architecture}}
Maintainer: {AUTHORS}
Installed-Size: {{kilobytes}}
Depends: bubblewrap, ca-certificates, {{libraries}}
Recommends: python3, xdg-utils, libnotify-bin, fonts-dejavu-core
Section: utils
Priority: optional
Description: {SUMMARY}
 You see what will happen, nothing risky happens without your click, file
 changes can be undone, and code stays in its sandbox.
"""


def build_deb() -> Path:
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    package = DIST / f"{SLUG}_{VERSION}_{architecture}.deb"
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "root")

        def place(path: str | Path) -> Path:
            target = root / Path(path).relative_to("/")
            target.parent.mkdir(parents=True, exist_ok=True)
            return target

        shutil.copytree(FROZEN, place(HOME), symlinks=True)
        place("/usr/bin/aigo").symlink_to(HOME / "aigo")
        place(f"/usr/share/applications/{SLUG}.desktop").write_text(DESKTOP_ENTRY, "utf-8")
        shutil.copy(SVG_ICON, place(f"/usr/share/icons/hicolor/scalable/apps/{SLUG}.svg"))
        shutil.copy(PROJECT / "LICENSE", place(f"/usr/share/doc/{SLUG}/copyright"))
        notices = "THIRD-PARTY-LICENCES.txt"
        place(f"/usr/share/doc/{SLUG}/{notices}").symlink_to(HOME / "_internal" / notices)
        size = sum(path.lstat().st_size for path in root.rglob("*"))
        control = place("/DEBIAN/control")
        libraries = _libraries(place(HOME), Path(scratch))
        control.write_text(
            CONTROL.format(architecture=architecture, kilobytes=size // 1024, libraries=libraries), "utf-8"
        )
        subprocess.check_call(["chmod", "-R", "u=rwX,go=rX", root])
        subprocess.check_call(["dpkg-deb", "--root-owner-group", "-Zzstd", "-z10", "--build", root, package])
    return package


def _libraries(app: Path, scratch: Path) -> str:
    """The system's packages that the app links to. Qt does without a plug-in that cannot load, except the window's."""
    files = [path for path in app.rglob("*.so*") if not path.is_symlink()]
    needed = [path for path in files if "plugins" not in path.parts or path.name == "libqxcb.so"]
    own_folders = {f"-l{path.parent}" for path in files}
    (scratch / "debian").mkdir()
    (scratch / "debian" / "control").touch()
    command = ["dpkg-shlibdeps", "-O", "--ignore-missing-info", "--warnings=0", *own_folders, app / "aigo", *needed]
    return subprocess.check_output(list(map(str, command)), cwd=scratch, text=True).strip().partition("=")[2]
