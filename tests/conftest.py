import asyncio
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from aigo_desktop.app import running_app
from aigo_desktop.storage.paths import DataPaths
from tests.support.harness import Harness

pytest_plugins = ["tests.support.hub_server", "tests.support.model_server", "tests.support.qt", "tests.support.window"]

PROJECT = Path(__file__).parent.parent

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
os.environ["PYTHONPATH"] = str(PROJECT)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_asyncio_loop_factories(config, item):
    from tests.support.qt import qt_event_loop

    return {"qt": qt_event_loop} if "qapp" in item.fixturenames else {"plain": asyncio.new_event_loop}


@pytest.fixture(autouse=True)
def paths(tmp_path, monkeypatch):
    """Keeps every test, and every child of one, away from the developer's own data, trash and keys."""
    monkeypatch.setenv("AIGO_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
    for name in ("AIGO_API_KEY", "AIGO_API_TOKEN", "BRAVE_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    return DataPaths.locate()


@pytest.fixture
def folder(tmp_path):
    """The user's permitted folder."""
    path = tmp_path.resolve() / "documents"
    path.mkdir()
    return path


@pytest.fixture
async def app(paths):
    async with running_app(paths) as running:
        yield running


@pytest.fixture
def harness(app, folder):
    return Harness(app, folder)


@pytest.fixture
def shared_data():
    """Public test files by other people, which are no part of the project."""
    path = Path(os.environ.get("AIGO_SHARED_DATA", PROJECT.parent / "shared" / "data"))
    if not path.is_dir():
        pytest.skip("the shared test data is not beside this checkout")
    return path
