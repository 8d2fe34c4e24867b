import asyncio
import threading

import pytest

from aigo_desktop.conversation.events import CallChanged, CallState
from aigo_desktop.conversation.messages import ToolCall
from aigo_desktop.conversation.previews import Preview
from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.permissions.questions import Decision
from aigo_desktop.permissions.risk import Risk
from aigo_desktop.tools.parameters import ReadPath, WritePath
from aigo_desktop.tools.tool import Category, tool
from tests.support.harness import until


@tool(Category.UTILITY, Risk.LOW, aliases=("repeat",))
def echo(call, text: str, times: int = 1):
    """Repeats text."""
    return {"text": text * times}


@tool(Category.UTILITY, Risk.LOW)
async def hang(call):
    """Never ends."""
    await asyncio.Event().wait()


@tool(Category.FILESYSTEM, Risk.MEDIUM)
def peek(call, path: ReadPath):
    """Reads."""
    return {"text": path.read_text()}


def preview_put(call, path, text):
    if text == "refuse":
        raise ToolError(ErrorKind.FAILED, "refused by the preview")
    return Preview(effect=path.read_text() if path.exists() else "new", replaces_existing=path.exists())


@tool(Category.FILESYSTEM, Risk.HIGH, preview=preview_put)
def put(call, path: WritePath, text: str):
    """Writes."""
    path.write_text(text)
    return {}


@pytest.fixture(autouse=True)
def sample_tools(app):
    app.registry.replace("samples", [echo, hang, peek, put])


async def test_the_envelope_names_the_canonical_tool(harness):
    result = await harness.call("repeat", text="a", times="2")
    assert result.to_json() | {"duration_ms": 0} == {
        "tool": "echo",
        "success": True,
        "output": {"text": "aa"},
        "error": None,
        "duration_ms": 0,
    }
    assert harness.user.requests == []


async def test_bad_arguments_are_explained_with_the_signature(harness):
    error = await harness.error("echo", txt="a")
    assert error.kind == "invalid_arguments"
    assert error.message == "text: is required; txt: is not a parameter. Call it as echo(text, times?)."


async def test_null_stands_for_an_absent_argument(harness):
    assert await harness.output("echo", text="a", times=None) == {"text": "a"}


@pytest.mark.parametrize("written", ['{"text": "hel', "[1]", '{"text": "\\ud800"}', '{"times": NaN}', "[" * 99_999])
async def test_unusable_json_runs_nothing(harness, written):
    (result,) = await harness.app.executor.run_batch(harness.session, [ToolCall("1", "echo", written)])
    assert result.error.kind == "invalid_arguments"


async def test_an_unknown_tool_suggests_the_nearest(harness):
    error = await harness.error("ecko")
    assert (error.kind, error.message) == ("unknown_tool", "There is no tool named 'ecko'. Did you mean echo?")


async def test_a_tool_that_was_not_offered_does_not_run(harness):
    harness.session.offered = frozenset({"peek"})
    assert (await harness.error("echo", text="a")).kind == "unknown_tool"


async def test_settings_switch_a_tool_off_or_make_it_stricter_but_never_looser(harness):
    settings = harness.app.services.settings
    settings.set("tools.risk", {"repeat": "critical", "put": "medium"})
    await harness.output("echo", text="a")
    await harness.output("put", path="a", text="a")
    assert [request.proposal.risk for request in harness.user.requests] == ["critical", "high"]
    settings.set("tools.disabled", ["repeat"])
    assert (await harness.error("echo", text="a")).kind == "blocked"


async def test_a_pending_approval_holds_back_no_independent_call(harness):
    answer = asyncio.get_running_loop().create_future()
    harness.user.answer = lambda request: answer
    batch = asyncio.create_task(harness.batch(("put", {"path": "a", "text": "1"}), ("echo", {"text": "b"})))
    await until(lambda: any(e.state is CallState.FINISHED and e.call.name == "echo" for e in harness.events))
    answer.set_result(Decision(approved=False, reason="not there"))
    denied, echoed = await batch
    assert (denied.error.kind, echoed.output) == ("denied", {"text": "b"})
    assert "not there" in denied.error.message


async def test_a_dependent_call_is_previewed_after_the_earlier_one(harness):
    results = await harness.batch(
        ("put", {"path": "a", "text": "1"}), ("put", {"path": "./a", "text": "2"}), ("peek", {"path": "a"})
    )
    assert [request.proposal.preview.effect for request in harness.user.requests[:2]] == ["new", "1"]
    assert results[2].output == {"text": "2"}


async def test_a_dependent_call_is_cancelled_when_the_earlier_one_fails(harness, folder):
    results = await harness.batch(("peek", {"path": "a"}), ("put", {"path": "a", "text": "2"}))
    assert [result.error.kind for result in results] == ["not_found", "cancelled"]
    assert not (folder / "a").exists()


async def test_a_target_that_changed_after_the_preview_asks_again(harness, folder):
    def edit_meanwhile(request):
        if not request.changed:
            (folder / "a").write_text("mine")
        return Decision(approved=not request.changed)

    harness.user.answer = edit_meanwhile
    assert (await harness.error("put", path="a", text="theirs")).kind == "denied"
    assert harness.preview.effect == (folder / "a").read_text() == "mine"


async def test_a_link_swapped_in_after_the_preview_asks_again(harness, folder, tmp_path):
    (tmp_path / "outside").write_text("private")

    def swap_meanwhile(request):
        if not request.outside:
            (folder / "a").symlink_to(tmp_path / "outside")
        return Decision(approved=not request.outside)

    harness.user.answer = swap_meanwhile
    assert (await harness.error("peek", path="a")).kind == "denied"


@pytest.mark.parametrize("path", ["../outside", ".env"])
async def test_a_preview_tells_the_model_nothing_about_a_file_before_the_user_agrees(harness, path):
    harness.user.answer = lambda request: Decision(approved=False)
    assert (await harness.error("put", path=path, text="refuse")).kind == "denied"
    harness.user.answer = lambda request: Decision(approved=True)
    assert (await harness.error("put", path=path, text="refuse")).message == "refused by the preview"


async def test_stop_gives_every_call_exactly_one_result(harness):
    harness.user.answer = lambda request: asyncio.Event().wait()
    calls = [ToolCall("1", "echo", '{"text": "a"}'), ToolCall("2", "hang", ""), ToolCall("3", "peek", '{"path": "a"}')]
    batch = asyncio.create_task(harness.app.executor.run_batch(harness.session, calls, harness.events.append))
    await until(lambda: calls[0].result and harness.user.requests)
    await until(lambda: CallChanged(calls[1], CallState.RUNNING) in harness.events)
    batch.cancel()
    with pytest.raises(asyncio.CancelledError):
        await batch
    assert [call.result.error and call.result.error.kind for call in calls] == [None, "cancelled", "cancelled"]
    assert sorted(entry.outcome for entry in harness.app.activity.latest()) == ["cancelled", "cancelled", "success"]


async def test_a_change_that_completes_despite_stop_is_reported_as_done(harness):
    started = threading.Event()

    @tool(Category.FILESYSTEM, Risk.HIGH)
    def slow_put(call, path: WritePath):
        """Finishes its write."""
        started.set()
        call.stopped.wait()
        return {"done": True}

    harness.app.registry.replace("slow", [slow_put])
    call = ToolCall("1", "slow_put", '{"path": "a"}')
    batch = asyncio.create_task(harness.app.executor.run_batch(harness.session, [call]))
    await until(started.is_set)
    batch.cancel()
    await asyncio.wait([batch])
    assert call.result.output == {"done": True}


async def test_a_call_is_on_record_while_it_runs(harness):
    batch = asyncio.create_task(harness.call("hang"))
    (entry,) = await until(harness.app.activity.latest)
    assert (entry.tool, entry.approved_by, entry.outcome) == ("hang", "low risk", "unfinished")
    batch.cancel()
    await asyncio.wait([batch])


async def test_a_call_that_cannot_be_recorded_does_not_run_and_says_why(harness, folder, paths):
    (paths.root / "activity.db").write_text("not a database, and long enough to have a header" * 10)
    assert "activity.db cannot be used" in (await harness.error("put", path="a", text="1")).message
    assert not (folder / "a").exists()


async def test_moves_into_one_folder_do_not_depend_on_each_other(harness, folder):
    (folder / "sub").mkdir()
    (folder / "b").write_text("b")
    missing, moved = await harness.batch(*(("move_file", {"source": name, "destination": "sub"}) for name in "ab"))
    assert (missing.error.kind, moved.success) == ("not_found", True)
