"""The child process that reads one document from standard input, and answers in JSON."""

import json
import os
from dataclasses import asdict
from typing import Any, BinaryIO

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.tools.documents import office, pdf, workbook
from aigo_desktop.tools.documents.extraction import Kind, damaged

MAX_CHARACTERS = 30_000_000
_READERS = {
    Kind.PDF: pdf.text,
    Kind.WORD: office.word_text,
    Kind.SLIDES: office.slides_text,
    Kind.WORKBOOK: workbook.text,
}
_FACTS = {Kind.PDF: pdf.facts, Kind.WORD: office.facts, Kind.SLIDES: office.facts, Kind.WORKBOOK: workbook.facts}


def main(arguments: list[str]) -> int:
    job, kind, options = arguments[0], Kind[arguments[1]], json.loads(arguments[2])
    with os.fdopen(0, "rb") as file, os.fdopen(1, "wb") as reply:
        try:
            answer = {"result": _do(job, kind, file, options)}
        except Exception as error:  # each parser has errors of its own, and they all mean the same
            known = error if isinstance(error, ToolError) else damaged(kind, str(error) or type(error).__name__)
            answer = {"error": known.kind, "message": known.message}
        reply.write(json.dumps(answer).encode())
    return 0


def _do(job: str, kind: Kind, file: BinaryIO, options: dict[str, str]) -> Any:
    if kind is not Kind.PDF:
        office.check_container(file, kind)
    if job == "facts":
        return _FACTS[kind](file)
    if job == "sheet":
        return workbook.export_sheet(file, **options)
    document = _READERS[kind](file)
    if len(document.text) > MAX_CHARACTERS:
        advice = "Use sql_query on it." if kind is Kind.WORKBOOK else "Split it up."
        raise ToolError(ErrorKind.TOO_LARGE, f"The {kind} has over {MAX_CHARACTERS:,} characters. {advice}")
    return asdict(document)
