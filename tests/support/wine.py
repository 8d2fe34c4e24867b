"""A pytest plug-in for packaging/wine.sh, which skips a test as soon as it needs what Wine only pretends to do."""

import pytest

PRETENDED = ("os.symlink", "pathlib.Path.symlink_to", "psutil.Process.net_connections")


@pytest.fixture(autouse=True)
def _skip_the_pretended(tmp_path, monkeypatch):
    """After `tmp_path`, because pytest makes a link of its own to it."""
    for name in PRETENDED:
        monkeypatch.setattr(name, lambda *_, name=name, **__: pytest.skip(f"{name} does nothing under Wine"))
