"""The official `openai` client against the transcription route, with a real Whisper."""

import openai
import pytest

from tests.support.rest import aigo_serve
from tests.support.speech import WORDS, built_model, speak

pytestmark = [pytest.mark.live, pytest.mark.timeout(600)]


def test_the_openai_client_transcribes(app, folder, tmp_path_factory):
    app.services.settings.set("models.speech_model", str(built_model(tmp_path_factory.getbasetemp())))
    clip = speak(folder / "talk.wav")
    with (
        aigo_serve(AIGO_API_TOKEN="made-up-token") as (_, url),
        openai.OpenAI(base_url=f"{url}/api/v1", api_key="made-up-token") as client,
    ):

        def transcribe(file=clip, **options):
            return client.audio.transcriptions.create(model="whisper-1", file=file, **options)

        assert transcribe().text == WORDS
        verbose = transcribe(response_format="verbose_json", language="en", timestamp_granularities=["segment"])
        assert (verbose.language, verbose.segments[0].text in WORDS, verbose.duration > 2) == ("en", True, True)
        assert transcribe(response_format="srt", temperature=0).startswith("1\n00:00:0")
        with pytest.raises(openai.BadRequestError, match="holds no sound"):
            transcribe(("notes.wav", b"This is not a recording."))
    assert [entry.outcome for entry in app.activity.latest()] == ["invalid_arguments", *["success"] * 3]
