"""Runs every benchmark, or those named: python -m tests.benchmarks [sandbox window ...]"""

import importlib
import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


def main(names):
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    if unknown := set(names) - set(known):
        sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from: {', '.join(known)}.")
    os.environ["PYTHONPATH"] = str(HERE.parent.parent)
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    print("| Measure | Result | Target | | Raw figures |\n|---|---|---|---|---|")
    missed = False
    for name in names or known:
        with tempfile.TemporaryDirectory() as data:
            os.environ["AIGO_DATA_DIR"] = data
            for figure in importlib.import_module(f"tests.benchmarks.bench_{name}").measure():
                print(figure, flush=True)
                missed |= not figure.holds
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
