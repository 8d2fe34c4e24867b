"""Writes the activity log as CSV for a spreadsheet, or as JSON for a program."""

import csv
import json
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from aigo_desktop.storage.activity import ActivityEntry, ActivityLog
from aigo_desktop.system.spreadsheets import as_text_cell
from aigo_desktop.system.times import iso_time

FORMAT_VERSION = 1
_ENTRIES_PER_READ = 500


def export_csv(log: ActivityLog, ids: Sequence[int], path: Path) -> None:
    # Excel reads a file as UTF-8 only if it starts with a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(field.name for field in fields(ActivityEntry))
        writer.writerows([as_text_cell(str(value)) for value in record.values()] for record in _records(log, ids))


def export_json(log: ActivityLog, ids: Sequence[int], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(f'{{"version": {FORMAT_VERSION}, "calls": [')
        for position, record in enumerate(_records(log, ids)):
            file.write(f"{',' if position else ''}\n{json.dumps(record, ensure_ascii=False)}")
        file.write("\n]}\n")


def _records(log: ActivityLog, ids: Sequence[int]) -> Iterator[dict[str, Any]]:
    for start in range(0, len(ids), _ENTRIES_PER_READ):
        for entry in log.entries(ids[start : start + _ENTRIES_PER_READ]).values():
            yield vars(entry) | {"time": iso_time(entry.time)}
