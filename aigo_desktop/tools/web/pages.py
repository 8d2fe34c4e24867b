"""Turns what a server sent into text worth reading."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urljoin

import trafilatura

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.tools.documents.extraction import pdf_text
from aigo_desktop.tools.web.exchange import Reply

MAX_HTML_LENGTH = 5_000_000
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_NO_TEXT = "The page has no readable text; it may need JavaScript or a login. Set raw to see its HTML."


@dataclass(frozen=True)
class Page:
    title: str
    content: str
    notice: str = ""


def read_page(reply: Reply, raw: bool, check_stopped: Callable[[], None]) -> Page:
    """Blocks. Raises ToolError."""
    if reply.data.startswith(b"%PDF-") or reply.media_type == "application/pdf":
        document = pdf_text(reply.data, check_stopped)
        return Page(document.title, document.text, document.notice)
    text = reply.text()
    if text is None:
        raise ToolError(
            ErrorKind.FAILED, f"This is not a page, text or PDF ({reply.describe()}), so it cannot be read."
        )
    is_html = reply.media_type in _HTML_TYPES or (not reply.media_type and "<html" in text[:1000].lower())
    return _article(text, str(reply.url)) if is_html and not raw else Page("", text)


def _article(html: str, url: str) -> Page:
    # The tag may be left out of a page, but trafilatura turns away a short one without it.
    tree = trafilatura.load_html(("" if "html" in html[:50].lower() else "<html>") + html[:MAX_HTML_LENGTH])
    if tree is None:
        return Page("", "", _NO_TEXT)
    title = " ".join((tree.findtext(".//title") or "").split())
    base = next((_joined(url, each.get("href")) for each in tree.iterfind(".//base[@href]")), url)
    for link in tree.iterfind(".//a[@href]"):
        link.set("href", _joined(base, link.get("href")))
    content = trafilatura.extract(tree, output_format="markdown", include_links=True) or trafilatura.html2txt(tree)
    if not content:
        return Page(title, "", _NO_TEXT)
    cut = f"Only the first {MAX_HTML_LENGTH:,} characters of the page's HTML were read."
    return Page(title, content, cut if len(html) > MAX_HTML_LENGTH else "")


def _joined(base: str, link: str | None) -> str:
    try:
        return urljoin(base, (link or "").strip())
    except ValueError:
        return ""
