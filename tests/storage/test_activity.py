import json
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from aigo_desktop.storage.activity import ActivityEntry, ActivityFilter, ActivityLog

ENTRY = ActivityEntry(1.0, "chat", "c1", "read_file", "{}", "click", "success")


@pytest.fixture
def log(paths):
    with closing(ActivityLog(paths)) as activity:
        yield activity


def test_a_finished_call_replaces_its_own_entry_and_keeps_its_place(log):
    first = log.record(replace(ENTRY, outcome="unfinished"))
    second = log.record(replace(ENTRY, tool="calculator"))
    log.record(ENTRY, replacing=first)
    assert log.matching(ActivityFilter()) == [second, first]
    assert log.entries([first, 999]) == {first: ENTRY}


@pytest.mark.parametrize(
    ("wanted", "tools"),
    [
        (ActivityFilter(surface="rest"), ["b"]),
        (ActivityFilter(outcomes=("denied", "blocked")), ["c"]),
        (ActivityFilter(text="BUDGET"), ["b", "a"]),
        (ActivityFilter(text="budget 100%"), ["a"]),
        (ActivityFilter(text="budget", surface="chat"), ["a"]),
        (ActivityFilter(text="%"), ["a"]),
        (ActivityFilter(text="b_dget"), []),
        (ActivityFilter(text="C:\\Büro"), ["c", "b"]),
        (ActivityFilter(text="--allow"), ["b"]),
        (ActivityFilter(text="too risky!"), ["c"]),
        (ActivityFilter(text="it's \0 \ud800"), []),
        (ActivityFilter(text="budget " * 5000), ["b", "a"]),
    ],
)
def test_filters(log, wanted, tools):
    log.record(replace(ENTRY, tool="a", arguments='{"path": "budget 100%.csv"}'))
    log.record(
        replace(ENTRY, tool="b", surface="rest", approved_by="--allow", arguments=json.dumps("C:\\Büro\\budget"))
    )
    log.record(replace(ENTRY, tool="c", outcome="denied", message="Too risky!", arguments='"C:\\\\Büro"'))
    assert [entry.tool for entry in log.entries(log.matching(wanted)).values()] == tools


def test_the_stamp_moves_only_when_somebody_writes(log):
    before = log.stamp()
    assert log.stamp() == before
    writer = threading.Thread(target=log.record, args=[ENTRY])
    writer.start()
    writer.join()
    assert log.stamp() != before


def test_clearing_leaves_no_trace_and_a_running_call_replaces_no_later_one(log, paths):
    running = log.record(replace(ENTRY, arguments="my-private-words"))
    log.clear()
    assert not any(b"my-private-words" in file.read_bytes() for file in paths.root.glob("activity.db*"))
    log.record(replace(ENTRY, tool="later"))
    log.record(ENTRY, replacing=running)
    assert [entry.tool for entry in log.latest()] == ["later", "read_file"]
