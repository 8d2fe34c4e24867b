"""What needs no real model. tests/live/test_speech.py has the rest."""

import io

import pytest

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.models import speech
from aigo_desktop.permissions.questions import Decision
from tests.support.speech import silence
from tests.support.web_site import WebSite


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with WebSite() as site:
        monkeypatch.setenv("HF_ENDPOINT", site.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        yield site


async def test_the_download_is_put_to_the_user_with_its_size(harness, folder, hub):
    harness.user.answer = lambda request: Decision(approved=False)
    await harness.error("audio_transcribe", path=silence(folder / "a.wav"))
    assert "Whisper small (about 490 MB)" in harness.preview.caution.text
    assert not hub.requests


async def test_a_caller_must_allow_the_download(app, hub):
    with pytest.raises(ToolError, match=r"490 MB.*allow_download") as refusal:
        await app.services.speech.transcribe(io.BytesIO(b"sound"))
    assert refusal.value.kind is ErrorKind.NOT_CONFIGURED
    assert not hub.requests


async def test_a_failed_download_leaves_no_model(harness, folder):
    error = await harness.error("audio_transcribe", path=silence(folder / "a.wav"))
    assert error.kind is ErrorKind.NETWORK
    assert harness.app.services.speech.locate_model()[1].name == "small"


@pytest.mark.parametrize("content", [b"", b"ffconcat version 1.0\nfile a.wav\n"], ids=["empty", "playlist"])
async def test_a_file_that_is_no_recording_is_refused_before_any_download(harness, folder, hub, content):
    silence(folder / "a.wav")
    (folder / "b.mp3").write_bytes(content)
    assert "holds no sound" in (await harness.error("audio_transcribe", path="b.mp3")).message
    assert not hub.requests


async def test_limits(harness, folder, monkeypatch):
    path = silence(folder / "long.wav", seconds=4 * 3600 + 1, rate=10)
    assert "longer than 4 hours" in (await harness.error("audio_transcribe", path=path)).message
    monkeypatch.setattr(speech, "MAX_AUDIO_BYTES", 1000)
    assert (await harness.error("audio_transcribe", path=path)).kind is ErrorKind.TOO_LARGE
    assert (await harness.error("audio_transcribe", path="missing.wav")).kind is ErrorKind.NOT_FOUND


async def test_a_wrong_or_damaged_model_names_the_setting(harness, folder, tmp_path):
    path = silence(folder / "a.wav")
    harness.app.services.settings.set("models.speech_model", str(tmp_path))
    assert (await harness.error("audio_transcribe", path=path)).kind is ErrorKind.NOT_CONFIGURED
    for name in ("model.bin", "tokenizer.json"):
        (tmp_path / name).write_bytes(b"")
    message = (await harness.error("audio_transcribe", path=path)).message
    assert "model.bin" in message
    assert "models.speech_model" in message
