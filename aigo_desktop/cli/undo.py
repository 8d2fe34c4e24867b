"""Undo a conversation's latest turn that changed files."""

import argparse
import asyncio
import sys

from aigo_desktop.app import App
from aigo_desktop.changes.journal import Journal
from aigo_desktop.changes.summary import TurnChanges
from aigo_desktop.system.errors import AigoError
from aigo_desktop.system.plain_text import reveal_in_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "conversation_id",
        metavar="CONVERSATION_ID",
        help="as in `aigo conversations list`; `call` for `aigo tools call`, `rest` for the REST API",
    )
    parser.add_argument("--redo", action="store_true", help="bring back what was undone last")


async def run(app: App, options: argparse.Namespace) -> int:
    return await asyncio.to_thread(_reverse, app.services.journal, options.conversation_id, options.redo)


def _reverse(journal: Journal, conversation_id: str, redo: bool) -> int:
    chosen = _latest(journal, conversation_id, redo)
    problems = (journal.redo if redo else journal.undo)(chosen.turn)
    after = journal.changes(chosen.turn)
    done = [change for change in (after.changes if after else chosen.changes) if not change.problem]
    for change in done:
        print(reveal_in_line(f"{'Redone' if redo else 'Undone'}: {change.verb} {change.name(None)}"))
    for problem in problems:
        print(reveal_in_line(f"Left alone: {problem.path}. {problem.reason}"), file=sys.stderr)
    return 1 if problems else 0


def _latest(journal: Journal, conversation_id: str, undone: bool) -> TurnChanges:
    records = [record for record in journal.turns(conversation_id) if record.undone == undone]
    if undone:
        records.sort(key=lambda record: record.time)
    for record in reversed(records):
        if changes := journal.changes(record.turn):
            return changes
    raise AigoError(
        f"There is nothing to {'redo' if undone else 'undo'} in conversation {conversation_id!r}. "
        "Check the id with `aigo conversations list`."
    )
