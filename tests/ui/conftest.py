import pytest


@pytest.fixture
def model(model_server, paths):
    """The scripted server, as the default model."""
    model_server.use_in(paths)
    return model_server
