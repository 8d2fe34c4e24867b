"""llama.cpp's own server, found on the PATH and started by the app."""

import os
from pathlib import Path

import httpx
import pytest

from aigo_desktop.providers.protocol import ChatRequest, UserTurn
from tests.support.gguf_files import write_babbling_model

pytestmark = pytest.mark.live


async def test_an_installed_server_is_preferred_and_takes_the_key(app, llama_server, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(llama_server).parent}{os.pathsep}{os.environ['PATH']}")
    connection = await app.models.connect(f"local/{write_babbling_model(tmp_path / 'babble.gguf')}")
    loaded = app.models.engine.loaded
    assert loaded.program == Path(llama_server)
    assert (connection.info.context_window, connection.info.supports_tools) == (4096, True)
    request = ChatRequest("", "", [UserTurn("Hi")], temperature=0, max_output_tokens=2)
    assert [event async for event in connection.provider.stream(request)][-1].parts[0].text.split() == ["la", "la"]
    async with httpx.AsyncClient(trust_env=False) as stranger:
        assert (await stranger.post(f"{loaded.process.address}/v1/chat/completions", json={})).status_code == 401
