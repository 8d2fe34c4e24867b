import pytest

from tests.support.harness import until
from tests.support.model_server import Pause, call

OPTIONS = [{"label": "By month", "value": "month"}, {"label": "By year", "value": "year", "description": "Fewer"}]


@pytest.fixture
async def cowork(window, model):
    window.chat.edit(folders=[])
    await window.click("Cowork")
    return window


async def test_a_run_works_in_its_own_folder_which_its_details_show(cowork, model, paths):
    model.script(
        call("write_file", path="a.txt", content="1"),
        call("run_python", code="print(open('a.txt').read() * 3)"),
        "Done.",
    )
    await cowork.send("Work")
    await cowork.approve()
    await cowork.approve()
    await cowork.idle()
    folder = paths.default_sandbox / "runs" / cowork.chat.id
    assert ((folder / "a.txt").read_text(), cowork.results[1].output["stdout"].strip()) == ("1", "111")
    await cowork.click("Folders, limits and permissions")
    for shown in (str(folder), "Status\nFinished", "Steps\n3"):
        await cowork.shows(shown)
    await cowork.click("How permissions work")
    await cowork.shows("always asks")
    await cowork.click("Close")
    await cowork.click("Remove")
    await cowork.click("Move to trash")
    await until(lambda: not folder.exists())


@pytest.mark.parametrize(("button", "value"), [("By year", "year"), ("Cancel", "")])
async def test_select_option_resumes_the_run_with_the_click(cowork, model, button, value):
    model.script(call("select_option", question="Sort how?", options=OPTIONS), "Sorted.")
    await cowork.send("Sort")
    await cowork.click(button)
    await cowork.shows("Sorted.")
    assert cowork.results[0].output == {"value": value}


async def test_chat_never_offers_select_option(window, model):
    model.script(call("select_option", question="Sort how?", options=OPTIONS), "No.")
    await window.send("Sort")
    await window.idle()
    assert "select_option" not in model.requests[0].tool_names
    assert not window.results[0].success


async def test_a_background_run_waits_in_the_sidebar_instead_of_raising_a_dialog(cowork, model, notifications):
    model.script([first := Pause(), call("write_file", path="a", content="1")], [second := Pause(), "Done."])
    await cowork.send("Work")
    await until(lambda: first.reached)
    run, badges = cowork.chat, cowork.window.sidebar.model.badges
    await cowork.click("New chat")
    assert badges[run.id] == "Running"
    first.release()
    await until(lambda: notifications == [("AIGO needs you", "Work")])
    assert (badges[run.id], cowork.open_dialog) == ("Needs you", None)
    cowork.window.open_conversation(run.id)
    await cowork.approve()
    await cowork.click("New chat")
    second.release()
    await until(lambda: badges[run.id] == "Finished" and notifications[-1] == ("AIGO has finished", "Work"))


async def test_the_step_limit_in_the_drawer_pauses_the_run(cowork, model):
    cowork.chat.edit(max_steps=2)
    model.otherwise = lambda request: call("calculator", expression=str(len(request.results)))
    await cowork.send("Count")
    await cowork.shows("Continue")
    assert len(cowork.results) == 2


async def test_withdrawing_a_folder_takes_effect_at_once(window, folder):
    await window.click("Folders, limits and permissions")
    assert window.chat.session.gate.folders.reaches(folder)
    await window.click("Stop permitting documents")
    assert not window.chat.session.gate.folders.reaches(folder)
