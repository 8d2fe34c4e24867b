import json

from tests.support.command import aigo
from tests.support.trees import picture, plant, texts


def test_each_undo_goes_one_turn_back_also_after_a_script(folder):
    def call(name, **arguments):
        assert aigo("tools", "call", name, json.dumps(arguments), "--folder", folder).returncode == 0

    sandbox = folder.parent / "data" / "code-exec-sandbox"
    plant(sandbox, {f"old/{number}": str(number) for number in range(20)})
    plant(folder, {"a": "old"})
    before = picture(sandbox)
    call("write_file", path="a", content="new")
    call("run_python", code="import shutil; shutil.rmtree('old')")
    assert picture(sandbox) == {}
    assert aigo("undo", "call").stdout.count("Undone: deleted") == 20
    assert (picture(sandbox), texts(folder)) == (before, {"a": "new"})

    (folder / "a").write_text("mine")
    kept = aigo("undo", "call")
    assert (kept.returncode, "changed since" in kept.stderr, texts(folder)) == (1, True, {"a": "mine"})


def test_nothing_to_undo():
    finished = aigo("undo", "no-such-id")
    assert finished.returncode == 1
    assert "nothing to undo" in finished.stderr
