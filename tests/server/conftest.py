import pytest

from tests.support.rest import serving


@pytest.fixture
async def client(app, folder):
    async with serving(app, folder) as connected:
        yield connected
