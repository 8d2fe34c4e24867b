"""audio_transcribe with a real Whisper, on clips that espeak-ng speaks."""

import asyncio
import difflib
import re

import av
import psutil
import pytest

from aigo_desktop.conversation.events import CallProgressed
from aigo_desktop.conversation.results import ErrorKind
from aigo_desktop.permissions.questions import Decision
from tests.support.harness import until
from tests.support.speech import WORDS, built_model, serve_model, silence, speak
from tests.support.web_site import WebSite

pytestmark = [pytest.mark.live, pytest.mark.timeout(600)]

CODECS = {"wav": "pcm_s24le", "mp3": "mp3", "m4a": "aac", "ogg": "libopus", "flac": "flac"}
MEETING = (
    "Good morning everyone. Today we will talk about the budget for next year. First, we need to buy three new "
    "computers for the office. Second, the kitchen needs a new table and some chairs. We also want to hire two more "
    "people in the summer. The manager thinks that this is a good idea, but the bank has not answered yet. If you have "
    "any questions, please write them down and send them to me before Friday. After the meeting we will have lunch "
    "together in the garden. Please remember to close the windows when you leave the building. Next week we will meet "
    "again in the same room at the same time. Thank you for listening."
)


@pytest.fixture(scope="module")
def speech_model(tmp_path_factory):
    return built_model(tmp_path_factory.getbasetemp())


@pytest.fixture(autouse=True)
def chosen(app, speech_model):
    app.services.settings.set("models.speech_model", str(speech_model))


def converted(source, target):
    with av.open(source) as reading, av.open(target, "w") as writing:
        stream = writing.add_stream(CODECS[target.suffix[1:]], rate=48_000, layout="stereo")
        for frame in [*reading.decode(audio=0), None]:
            writing.mux(stream.encode(frame))
    return target


def words(text):
    return re.findall(r"\w+", text.lower())


def progress(harness):
    return [(event.text, event.fraction) for event in harness.events if isinstance(event, CallProgressed)]


@pytest.mark.parametrize("extension", CODECS)
async def test_each_format_is_transcribed_word_for_word(harness, folder, extension):
    clip = converted(speak(folder / "spoken.wav"), folder / f"메모 1.{extension}")
    heard = await harness.output("audio_transcribe", path=clip)
    assert (words(heard["text"]), heard["language"], heard["segments"]) == (words(WORDS), "en", [])


async def test_a_long_clip_loses_no_phrase_and_has_timestamps_and_progress(harness, folder):
    clip = speak(folder / "long.wav", MEETING)
    heard = await harness.output("audio_transcribe", path=clip, language="en-US", timestamps=True)
    starts = [segment["start"] for segment in heard["segments"]]
    assert starts == sorted(starts)
    assert 30 < heard["segments"][-1]["end"] < heard["duration"] + 1
    assert len(starts) > 5
    changes = difflib.SequenceMatcher(None, words(MEETING), words(heard["text"])).get_opcodes()
    assert max(end - start for change, start, end, *_ in [*changes, ("", 0, 0)] if change != "equal") <= 4
    assert any(text == "Transcribing" and 0 < fraction < 1 for text, fraction in progress(harness))


async def test_silence_gives_no_words(harness, folder):
    heard = await harness.output("audio_transcribe", path=silence(folder / "quiet.wav", 3))
    assert (heard["text"], heard["notice"]) == ("", "No speech was heard.")


async def test_an_unknown_language_is_named(harness, folder):
    error = await harness.error("audio_transcribe", path=silence(folder / "a.wav"), language="Elvish")
    assert error.kind is ErrorKind.INVALID_ARGUMENTS


async def test_stop_ends_the_worker(harness, folder):
    call = asyncio.create_task(harness.call("audio_transcribe", path=speak(folder / "long.wav", WORDS * 50)))
    await until(lambda: ("Transcribing", 0) in progress(harness), timeout=120)
    (worker,) = [child for child in psutil.Process().children() if "models.speech_worker" in child.cmdline()]
    call.cancel()
    await asyncio.wait([call])
    assert not worker.is_running()


async def test_the_model_is_downloaded_once_after_consent(harness, folder, speech_model, monkeypatch, tmp_path):
    harness.app.services.settings.set("models.speech_model", "tiny")
    harness.user.answer = lambda request: Decision(approved=True, remember=True)
    clip = speak(folder / "spoken.wav")
    with WebSite() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        serve_model(
            hub, "Systran/faster-whisper-tiny", {path.name: path.read_bytes() for path in speech_model.iterdir()}
        )
        assert words((await harness.output("audio_transcribe", path=clip))["text"]) == words(WORDS)
        assert any(text.startswith("Downloading") for text, _ in progress(harness))
        hub.requests.clear()
        await harness.output("audio_transcribe", path=clip)
        assert not hub.requests
    assert [bool(request.proposal.preview.caution) for request in harness.user.requests] == [True]
