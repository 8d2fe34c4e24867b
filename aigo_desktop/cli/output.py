"""Prints text from models, files and pages so that it cannot drive the terminal."""

import json
import re
import sys
from collections.abc import Sequence
from typing import Any

from aigo_desktop.system.plain_text import reveal_hidden, well_formed

# Controls, and the characters that reorder a line. Joiners and the like stay: emoji and Persian need them.
_STEERS_A_TERMINAL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """For prose. What the user is to approve goes through `reveal_hidden`, which spells out more."""
    return _STEERS_A_TERMINAL.sub(lambda match: reveal_hidden(match[0]), text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def complain(message: str) -> None:
    print(f"aigo: {inert(message)}", file=sys.stderr)


def print_json(value: Any) -> None:
    text = json.dumps(well_formed(value), ensure_ascii=False, indent=2)
    print(_STEERS_A_TERMINAL.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The last column is not padded, so free text belongs there."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
