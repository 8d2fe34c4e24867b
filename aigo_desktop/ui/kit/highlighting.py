"""Colours source code. Pygments is slow to import, so a language is loaded on a thread first."""

from functools import lru_cache
from typing import TYPE_CHECKING

from PySide6.QtGui import QColor, QTextCharFormat, QTextLayout

from aigo_desktop.ui.kit.theme import Colors

if TYPE_CHECKING:
    from pygments.lexer import Lexer

Spans = list[QTextLayout.FormatRange]

# The first match wins. Each is a Pygments token type, then the fields of Colors for its text and background.
_STYLES = (
    ("Token.Comment", "muted", ""),
    ("Token.Generic.Inserted", "success", "success_tint"),
    ("Token.Generic.Deleted", "danger", "danger_tint"),
    ("Token.Generic.Subheading", "link", ""),
    ("Token.Generic.Heading", "muted", ""),
    ("Token.Keyword", "keyword", ""),
    ("Token.Operator.Word", "keyword", ""),
    ("Token.Literal.String", "success", ""),
    ("Token.Literal", "caution", ""),
    *((f"Token.Name.{kind}", "function", "") for kind in ("Function", "Class", "Builtin", "Tag", "Decorator")),
)


@lru_cache(maxsize=64)
def load_lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def colour_lines(lines: list[str], lexer: "Lexer", theme: Colors) -> list[Spans]:
    spans: list[Spans] = [[] for _ in lines]
    line = column = 0
    for _, token, value in lexer.get_tokens_unprocessed("\n".join(lines) + "\n"):
        style = _style_of(token, theme)
        for index, piece in enumerate(value.split("\n")):
            if index:
                line, column = line + 1, 0
            length = len(piece.encode("utf-16-le", "replace")) // 2  # Qt counts UTF-16 units
            if style and length and line < len(spans):
                span = QTextLayout.FormatRange()
                span.start, span.length, span.format = column, length, style  # type: ignore[attr-defined,unused-ignore]
                spans[line].append(span)
            column += length
    return spans


@lru_cache(maxsize=512)
def _style_of(token: object, theme: Colors) -> QTextCharFormat | None:
    for prefix, foreground, background in _STYLES:
        if str(token).startswith(prefix):
            style = QTextCharFormat()
            style.setForeground(QColor(getattr(theme, foreground)))
            if background:
                style.setBackground(QColor(getattr(theme, background)))
            return style
    return None
