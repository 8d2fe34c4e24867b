"""Any sequence of file tools and scripts, undone, leaves the tree as it was, whatever cuts it short."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aigo_desktop.permissions.questions import Decision
from tests.support.file_work import MOVES, add_scripts, plant_start
from tests.support.harness import Harness
from tests.support.trees import picture

names = st.sampled_from(["a", "b", "d", "é", "new", "d/a", "d/e", "d/e/b", "d/empty", "new/a", "a/a"])
moves = st.lists(st.tuples(st.sampled_from(sorted(MOVES)), names, names), min_size=1, max_size=6)
transfer = st.fixed_dictionaries({"source": names, "destination": names})
ARGUMENTS = {
    "write_file": {"path": names, "content": st.sampled_from(["", "first\n", "other"]), "append": st.booleans()},
    "edit_file": {"path": names, "old_text": st.just("r"), "new_text": st.just("R")},
    "create_directory": {"path": names},
    "delete_file": {"path": names, "recursive": st.just(True)},
    "copy_file": {"items": st.lists(transfer, min_size=1, max_size=2), "overwrite": st.just(True)},
    "move_file": {"items": st.lists(transfer, min_size=1, max_size=2), "overwrite": st.just(True)},
    "script": {"folder": st.just("."), "moves": moves},
    "staged_script": {"folder": st.just("."), "moves": moves},
}
calls = st.one_of(st.tuples(st.just(name), st.fixed_dictionaries(fields)) for name, fields in ARGUMENTS.items())


@given(
    turns=st.lists(st.lists(calls, min_size=2, max_size=6), min_size=1, max_size=2), unticked=st.sets(st.integers(0, 3))
)
async def test_any_sequence_is_undone_and_redone_exactly(app, folder, turns, unticked):
    add_scripts(app)
    root = Path(tempfile.mkdtemp(dir=folder))
    plant_start(root)
    harness, journal = Harness(app, root), app.services.journal
    harness.user.answer = lambda _: Decision(approved=True, unticked=frozenset(map(str, unticked)))
    pictures = {}
    for number, turn in enumerate(turns):
        harness.session.turn_id, before = str(number), picture(root)
        for name, arguments in turn:
            earlier = picture(root)
            result = await harness.call(name, **arguments)
            assert result.success or (picture(root) == earlier and "unexpectedly" not in result.error.message)
        pictures[str(number)] = before, picture(root)

    recorded = [record.turn for record in journal.turns(harness.conversation.id)]
    for _ in range(2):
        for turn in reversed(recorded):
            assert journal.undo(turn) == []
            assert picture(root) == pictures[turn.turn_id][0]
        assert picture(root) == pictures["0"][0]
        for turn in recorded:
            assert journal.redo(turn) == []
            assert picture(root) == pictures[turn.turn_id][1]


REARRANGE = [["rename", "a", "d/moved"], ["append", "b", ""], ["remove", "d/e", ""], ["write", "d/e", "now a file"]]
SEQUENCES = {
    "tools": [
        ["write_file", {"path": "a", "content": "second"}],
        ["move_file", {"source": "a", "destination": "b", "overwrite": True}],
        ["move_file", {"source": "d/e", "destination": "new/e"}],
        ["copy_file", {"source": "b", "destination": "a"}],
        ["delete_file", {"path": "d", "recursive": True}],
    ],
    "script": [["script", {"folder": ".", "moves": REARRANGE}]],
    "on_folder": [["staged_script", {"folder": ".", "moves": REARRANGE}]],
    "between drives": [["move_file", {"source": "d", "destination": "far"}]],
}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="each attempt is a forked process")
@pytest.mark.timeout(600)
@pytest.mark.parametrize("fault", ["kill", "full disk"])
@pytest.mark.parametrize("sequence", SEQUENCES)
def test_a_fault_at_each_step_loses_nothing(tmp_path, sequence, fault):
    task = {"calls": SEQUENCES[sequence], "fault": fault, "drives": sequence == "between drives"}
    command = [sys.executable, "-m", "tests.changes.faults", str(tmp_path.resolve()), json.dumps(task)]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=590)
    assert finished.returncode == 0, finished.stderr
    assert int(finished.stdout) > 10, "the number of steps at which the fault struck"
