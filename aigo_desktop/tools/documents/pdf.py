"""The text of a PDF, page by page."""

import re
from itertools import groupby
from typing import Any, BinaryIO

from aigo_desktop.conversation.results import Output
from aigo_desktop.tools.documents.extraction import DocumentText, Kind, locked

MAX_RANGES_NAMED = 30
# PDFium marks a hyphen at the end of a line with one of these.
_SOFT_HYPHEN = re.compile("[\x02\ufffe]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f]")


def text(file: BinaryIO) -> DocumentText:
    document = _open(file)
    parts, without_text = [], []
    for number, page in enumerate(document, 1):
        words = _CONTROL.sub("", _SOFT_HYPHEN.sub("-", page.get_textpage().get_text_bounded())).strip()
        page.close()
        parts.append(f"[Page {number}]\n{words}\n" if words else f"[Page {number} has no text]\n")
        if not words:
            without_text.append(number)
    return DocumentText("\n".join(parts), _notice(without_text), len(parts), document.get_metadata_value("Title"))


def facts(file: BinaryIO) -> Output:
    document = _open(file)
    return {"pages": len(document), "title": document.get_metadata_value("Title")}


def _open(file: BinaryIO) -> Any:
    import pypdfium2

    try:
        return pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise locked(Kind.PDF) from error
        raise


def _notice(pages: list[int]) -> str:
    if not pages:
        return ""
    if len(pages) == 1:
        return f"Page {pages[0]} has no text: it is blank, or a scan or picture, which cannot be read."
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda each: each[1] - each[0])]
    named = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:MAX_RANGES_NAMED]]
    listed = ", ".join(named) + (" and more" if len(runs) > len(named) else "")
    return f"Pages {listed} have no text: they are blank, or scans or pictures, which cannot be read."
