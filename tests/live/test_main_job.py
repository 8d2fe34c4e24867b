"""The real window and the real model on the built-in engine: a question, a click, a file read, an answer."""

import pytest

from tests.support.qt import visible_text

# Reading the prompt takes a slow, busy CPU several minutes.
PATIENCE = 900

pytestmark = [pytest.mark.live, pytest.mark.timeout(2 * PATIENCE, func_only=True)]


async def test_the_answer_comes_from_the_file_after_a_click(local_model, app, window, folder):
    (folder / "notes.txt").write_text("The door code is 48213.\n")
    await window.start(folders=[str(folder)], tools=["read_file"])
    await window.send("What is the door code in notes.txt?")

    asked = visible_text(await window.dialog(PATIENCE))
    assert "read_file" in asked
    assert str(folder / "notes.txt") in asked
    assert window.results == [None]
    assert "48213" not in window.text

    await window.approve()
    await window.idle(PATIENCE)
    assert window.results[0].output["content"].strip() == "The door code is 48213."
    assert "48213" in window.history[-1].text
    await window.shows(window.history[-1].text.strip())
    assert app.models.engine.loaded.program is None
