"""A conversation with the real test model: how much of each prompt is cached, and what the app adds to the engine."""

import asyncio
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from aigo_desktop.app import running_app
from aigo_desktop.conversation.events import Ending
from aigo_desktop.conversation.messages import Role
from aigo_desktop.storage.paths import DataPaths
from tests.benchmarks.figure import Figure
from tests.support.chat import Chat
from tests.support.chat_model import chat_model_path, make_default

QUESTIONS = ["What is the door code in notes.txt?", "What is the room number in visit.txt?"]


def measure():
    paths = DataPaths.locate()
    make_default(chat_model_path(), paths)
    with tempfile.TemporaryDirectory() as folder:
        bodies, usages, with_app = asyncio.run(_converse(paths, Path(folder).resolve()))
    engine_alone = asyncio.run(_replay(paths, bodies))
    steps = [(after.cached_tokens, before.input_tokens) for before, after in pairwise(usages)]
    yield Figure(
        "Share of the previous prompt served from cache, worst step",
        100 * min(1, *(cached / previous for cached, previous in steps)),
        90,
        "%",
        ", ".join(f"{cached} cached after {previous}" for cached, previous in steps),
        higher_is_better=True,
    )
    yield Figure(
        "Share of the first prompt read while the user types",
        100 * usages[0].cached_tokens / usages[0].input_tokens,
        80,
        "%",
        f"{usages[0].cached_tokens} of {usages[0].input_tokens} tokens",
        higher_is_better=True,
    )
    yield Figure(
        "A conversation in the app, against the same requests sent straight to the engine",
        with_app / engine_alone,
        1.1,
        detail=f"{with_app:.1f} s and {engine_alone:.1f} s for {len(bodies) - 1} requests",
    )


async def _converse(paths, folder):
    """The first of the bodies is the warm-up, which is not timed."""
    (folder / "notes.txt").write_text("The door code is 7391.\n")
    (folder / "visit.txt").write_text("The room number is 214.\n")
    bodies = []

    async def record(request):
        if request.url.path.endswith("/chat/completions"):
            bodies.append(request.content)

    async with running_app(paths) as app:
        app.services.settings.set("chat.max_output_tokens", 100)
        await app.models.connect("")
        client = await app.services.http.client_for(app.models.engine.loaded.process.address)
        client.event_hooks = {"request": [record]}
        chat = Chat(app, folder, tools=["read_file"])
        await app.agent.warm_up(chat.conversation, chat.session)
        started = time.perf_counter()
        outcomes = [await chat.send(question) for question in QUESTIONS]
        seconds = time.perf_counter() - started
        assert chat.calls, chat.history
        assert all(outcome.ending is Ending.ANSWERED for outcome in outcomes), outcomes
        return bodies, [message.usage for message in chat.history if message.role is Role.ASSISTANT], seconds


async def _replay(paths, bodies):
    """On a new engine, so that its cache starts as empty as the first one's did."""
    async with running_app(paths) as app:
        await app.models.connect("")
        engine = app.models.engine.loaded.process
        client = await app.services.http.client_for(engine.address)
        headers = {"Authorization": f"Bearer {engine.key}", "Content-Type": "application/json"}
        ends = []
        for body in bodies:
            url = f"{engine.address}/v1/chat/completions"
            (await client.post(url, content=body, headers=headers, timeout=None)).raise_for_status()
            ends.append(time.perf_counter())
        return ends[-1] - ends[0]
