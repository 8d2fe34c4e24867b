"""A pytest plug-in for packaging/wine.sh, which skips the tests that Wine would only pretend to run."""

import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _no_links(tmp_path, monkeypatch):
    """After `tmp_path`, because pytest makes a link of its own to it."""

    def skip(*_, **__):
        pytest.skip("Wine reports a symbolic link as made, and makes none")

    monkeypatch.setattr(os, "symlink", skip)
    monkeypatch.setattr(Path, "symlink_to", skip)
