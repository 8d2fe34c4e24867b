import time

import pytest

from aigo_desktop.changes import disk
from aigo_desktop.system.errors import AigoError
from tests.support.harness import until
from tests.support.trees import changes, plant, texts, undo, use_trash


@pytest.fixture(autouse=True)
def trash(monkeypatch, tmp_path):
    return use_trash(monkeypatch, tmp_path)


async def test_past_the_size_the_oldest_deletions_go_to_the_trash(harness, folder, trash):
    journal = harness.app.services.journal
    harness.app.services.settings.set("undo.max_size_mb", 1)
    files = {"first/in/a": "a" * 400_000, "second": "b" * 400_000, "third": "c" * 400_000}
    plant(folder, files)
    for name in ("first", "second", "third"):
        harness.session.turn_id = name
        await harness.output("delete_file", path=name, recursive=True)
    await until(lambda: journal.size() == 800_000)
    assert [record.turn.turn_id for record in journal.turns(harness.conversation.id)] == ["second", "third"]
    assert texts(trash) == {"first/in/a": files["first/in/a"]}
    assert undo(harness) == []


async def test_past_the_age_nothing_is_dropped_until_the_trash_takes_it(harness, folder, trash, monkeypatch):
    journal = harness.app.services.journal
    plant(folder, {"a": "A"})
    await harness.output("delete_file", path="a")
    later = time.time() + 31 * 86_400

    def refuse(path):
        raise OSError("There is no trash")

    with monkeypatch.context() as patch:
        patch.setattr(disk, "send_to_trash", refuse)
        patch.setattr(time, "time", lambda: later)
        assert journal.tidy()
    assert changes(harness) == {"a": "deleted"}
    monkeypatch.setattr(time, "time", lambda: later)
    assert journal.tidy()
    assert (texts(trash), journal.size()) == ({"a": "A"}, 0)
    with pytest.raises(AigoError, match="expired"):
        undo(harness)
