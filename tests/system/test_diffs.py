import difflib
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aigo_desktop.system.diffs import NO_FINAL_NEWLINE, count_changes, unified_diff


def patched(old, diff):
    source, result, used = re.findall(r"[^\n]*\n|[^\n]+", old), [], 0
    for line in re.findall(r"[^\n]*\n(?:\\ No.*\n)?", diff)[2:]:
        line = line.removesuffix(NO_FINAL_NEWLINE)
        if hunk := re.match(r"@@ -(\d+)(,0)?", line):
            start = int(hunk[1]) - (not hunk[2])
            result += source[used:start]
            used = start
            continue
        if line[0] != "+":
            assert source[used] == line[1:]
            used += 1
        if line[0] != "-":
            result.append(line[1:])
    return "".join(result + source[used:])


texts = st.lists(st.sampled_from([*(f"{n}\n" for n in range(12)), "\n", "-- x\r\n", "\f", "end"])).map("".join)


@given(texts, texts)
def test_applying_the_diff_gives_the_new_text(old, new):
    assert patched(old, unified_diff(old, new)) == new


def test_it_is_the_usual_format():
    old = [f"{n}\n" for n in range(30)]
    new = [*old[:3], "x\n", *old[4:20], *old[22:], "y\n"]
    diff = unified_diff("".join(old), "".join(new))
    assert diff == "".join(difflib.unified_diff(old, new, "old", "new"))
    assert count_changes(diff) == (2, 3)


def test_scattered_changes_in_a_long_file_stay_small():
    old = "".join(f"line {n}\n\n" for n in range(50_000))
    assert count_changes(unified_diff(old, old.replace("00\n", "00!\n"))) == (499, 499)


@pytest.mark.timeout(60)
def test_repetitive_text_ends():
    old, new = ("".join(random.Random(seed).choices(["a\n", "b\n"], k=100_000)) for seed in (1, 2))
    assert patched(old, unified_diff(old, new)) == new
