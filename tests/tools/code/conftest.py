import sys

import pytest

from tests.support.levels import LEVELS, use_level


@pytest.fixture
def sandbox(app):
    """The sandbox folder, with code set to run on the tests' own Python."""
    app.services.settings.set("sandbox.python_path", sys.executable)
    folder = app.services.settings.sandbox_folder
    folder.mkdir()
    return folder


@pytest.fixture(params=LEVELS)
async def level(app, sandbox, request):
    return await use_level(app, request.param)
