import os
import shutil

import pytest


def require_program(name):
    """Its path. A missing program skips the test on a developer's machine, and fails it in CI."""
    if path := shutil.which(name):
        return path
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed")
