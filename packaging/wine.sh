#!/usr/bin/env bash
# Runs Windows CPython under Wine, in the project's folder. Needs wine, binutils-mingw-w64-x86-64, micromamba and uv.
#   packaging/wine.sh                        the tests that mean something under Wine
#   packaging/wine.sh -m pytest tests/storage    or any other arguments of python.exe
set -euo pipefail
cd "$(dirname "$0")/.."
home="${AIGO_WINE_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/aigo-desktop-tests/wine}"
python="$home/python"

export WINEPREFIX="$home/prefix" WINEDEBUG=-all
# Microsoft's runtimes, which come with this Python. Wine's own lack functions that NumPy needs, and hang the engine.
export WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe=;ucrtbase,msvcp140,vcomp140=n,b"
export WINEPATH="Z:$python;Z:$python/Library/bin"
# Wine passes on a QT_ variable only with this prefix.
export WINEQT_QPA_PLATFORM="${WINEQT_QPA_PLATFORM:-offscreen}" WINEQT_QPA_FONTDIR="Z:/usr/share/fonts/truetype/dejavu"
export PYTEST_ADDOPTS="-p tests.support.wine -p no:cacheprovider"
export AIGO_SHARED_DATA="Z:${AIGO_SHARED_DATA:-$PWD/../shared/data}"
unset PYTHONPATH

if [ ! -e "$python/python.exe" ]; then
  micromamba create --quiet --yes --prefix "$python" --platform win-64 --channel conda-forge python=3.11
fi
wanted="$(cat pyproject.toml packaging/constraints.txt packaging/build-requirements.txt | sha256sum)"
if [ "$wanted" != "$(cat "$home/installed" 2>/dev/null)" ]; then
  # Later versions of Qt need icuuc.dll, which Wine 8 lacks.
  grep -Ev '^(pyside6-essentials|shiboken6)=' packaging/constraints.txt >"$home/constraints.txt"
  uv pip install --quiet --target "$python/Lib/site-packages" --only-binary=:all: \
    --python-platform x86_64-pc-windows-msvc --python-version 3.11 --constraints "$home/constraints.txt" \
    --requirements pyproject.toml --extra dev --requirements packaging/build-requirements.txt PySide6-Essentials==6.9.3
  echo "$wanted" >"$home/installed"
fi
if [ ! -d "$WINEPREFIX" ]; then
  wineboot --init
  wine winecfg -v win10
fi

shim="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
if [ ! -e "$shim" ]; then
  # Packages written in Rust, pydantic among them, need this one function, which Wine 8 has under another name.
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$home/shim.def"
  x86_64-w64-mingw32-ld --shared --entry 0 -o "$shim" "$home/shim.def"
fi

if [ $# = 0 ]; then
  set -- -m pytest -q
fi
# Through pipes, because Python under Wine cannot write to a redirected file.
wine "$python/python.exe" "$@" </dev/null 2>&1 | cat
