"""Recognises documents, and has a child process read them.

The parsers are native code that holds the GIL, cannot be interrupted, and can crash on a damaged file. In a child,
none of that reaches the window. The child gets the open file as its standard input, and never a path.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePath
from typing import Any, BinaryIO

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.system.workers import NO_WINDOW, worker_command

MAX_SECONDS = 120
_POLL_SECONDS = 0.05
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Kind(StrEnum):
    PDF = "PDF"
    WORD = "Word document"
    SLIDES = "PowerPoint presentation"
    WORKBOOK = "workbook"


_OFFICE_SUFFIXES = {
    Kind.WORD: (".docx", ".doc"),
    Kind.SLIDES: (".pptx", ".pptm", ".ppt"),
    Kind.WORKBOOK: (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".csv"),
}


@dataclass(frozen=True)
class DocumentText:
    text: str
    notice: str = ""
    """What the text lacks, such as a scanned page."""
    pages: int = 0
    title: str = ""


def document_kind(file: BinaryIO, name: str) -> Kind | None:
    """The content has its say too, since many an exported ".xls" is really text."""
    head, suffix = file.read(1024), PurePath(name).suffix.lower()
    file.seek(0)
    if head.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in head):
        return Kind.PDF
    if head.startswith((_ZIP, _COMPOUND_FILE)):
        return next((kind for kind, suffixes in _OFFICE_SUFFIXES.items() if suffix in suffixes), None)
    return None


def document_text(file: BinaryIO, kind: Kind, check_stopped: Callable[[], None]) -> DocumentText:
    """Blocks. Raises ToolError, naming a password or damage as the cause."""
    return DocumentText(**ask_worker(file, kind, check_stopped, "text"))


def pdf_text(data: bytes, check_stopped: Callable[[], None]) -> DocumentText:
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.flush()
        return document_text(file, Kind.PDF, check_stopped)  # type: ignore[arg-type, unused-ignore]


def ask_worker(file: BinaryIO, kind: Kind, check_stopped: Callable[[], None], job: str, **options: str) -> Any:
    command = worker_command("tools.documents.document_worker", job, kind.name, json.dumps(options))
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    deadline, reply = time.monotonic() + MAX_SECONDS, None
    with subprocess.Popen(
        command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, creationflags=NO_WINDOW
    ) as worker:
        try:
            while reply is None:
                check_stopped()
                if time.monotonic() > deadline:
                    raise ToolError(ErrorKind.TIMEOUT, f"The {kind} took over {MAX_SECONDS} s to read. Split it up.")
                with suppress(subprocess.TimeoutExpired):
                    reply = worker.communicate(timeout=_POLL_SECONDS)[0]
        finally:
            worker.kill()
    if worker.returncode:
        raise damaged(kind, "its reader crashed or ran out of memory")
    answer = json.loads(reply)
    if "error" in answer:
        raise ToolError(ErrorKind(answer["error"]), answer["message"])
    return answer["result"]


def damaged(kind: Kind, detail: str) -> ToolError:
    return ToolError(
        ErrorKind.FAILED, f"The {kind} is damaged or incomplete ({detail[:200]}). Save or download it again."
    )


def locked(kind: Kind) -> ToolError:
    return ToolError(ErrorKind.FAILED, f"The {kind} is protected by a password. Ask the user for a copy without one.")
