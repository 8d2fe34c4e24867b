"""Describes this interpreter as one line of JSON, and compiles the sources in `sys.argv` for it."""

# ruff: noqa: PTH112, PTH123

import importlib.util
import json
import marshal
import os
import site
import sys


def describe(package_names: str, *files: str) -> None:
    in_venv = sys.prefix != sys.base_prefix
    user_site = "" if in_venv else site.getusersitepackages()
    sys.path.append(user_site or sys.prefix)
    compiled = []
    for file in files:
        with open(file, "rb") as source:
            compiled.append(compile(source.read(), "<sandbox>", "exec", optimize=2))
    facts = {
        "version": sys.version.split()[0],
        # A venv is recognised by the path it is started through; any other link or shim is only in the way.
        "executable": sys.executable if in_venv else os.path.realpath(sys.executable),
        "prefixes": [sys.prefix, sys.base_prefix],
        "user_site": user_site if os.path.isdir(user_site) else "",
        "packages": [name for name in package_names.split() if importlib.util.find_spec(name)],
        "compiled": marshal.dumps(compiled).hex(),
    }
    print("\n" + json.dumps(facts))


if __name__ == "__main__":
    describe(*sys.argv[1:])
