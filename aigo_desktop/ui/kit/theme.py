"""The light and dark colours, and the style sheet made from them."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from aigo_desktop.system.resources import resource_path

BASE_PIXELS = 14
_MONOSPACE = ["SF Mono", "Menlo", "Cascadia Mono", "Consolas", "JetBrains Mono", "DejaVu Sans Mono", "monospace"]


@dataclass(frozen=True)
class Colors:
    window: str
    sidebar: str
    surface: str
    raised: str
    hover: str
    selected: str
    border: str
    outline: str
    text: str
    muted: str
    faint: str
    """Too pale to read: only for what is disabled, and for the edges of controls."""
    accent: str
    accent_hover: str
    on_accent: str
    link: str
    accent_tint: str
    selection: str
    success: str
    success_tint: str
    warning: str
    warning_tint: str
    caution: str
    caution_tint: str
    danger: str
    danger_tint: str
    keyword: str
    function: str


LIGHT = Colors(
    window="#ffffff",
    sidebar="#f7f7f9",
    surface="#f5f5f8",
    raised="#ffffff",
    hover="#eeeef2",
    selected="#e5e5ec",
    border="#e5e5ea",
    outline="#d2d2da",
    text="#1b1b20",
    muted="#5c5d68",
    faint="#8b8c96",
    accent="#4f46e5",
    accent_hover="#4338ca",
    on_accent="#ffffff",
    link="#4338ca",
    accent_tint="#eeedfd",
    selection="#d9d7fa",
    success="#15693a",
    success_tint="#e4f5ea",
    warning="#7d5400",
    warning_tint="#fdf3d7",
    caution="#a33f06",
    caution_tint="#feeadb",
    danger="#b4202a",
    danger_tint="#fdebec",
    keyword="#8a2bb8",
    function="#0b5fae",
)
DARK = Colors(
    window="#1c1c21",
    sidebar="#151519",
    surface="#16161a",
    raised="#24242a",
    hover="#2c2c34",
    selected="#34343e",
    border="#31313a",
    outline="#43434e",
    text="#ececf1",
    muted="#a9aab6",
    faint="#777884",
    accent="#5b54e8",
    accent_hover="#6560ea",
    on_accent="#ffffff",
    link="#a9a8ff",
    accent_tint="#2a2950",
    selection="#3d3b7a",
    success="#6fd49a",
    success_tint="#183324",
    warning="#eec35e",
    warning_tint="#392f14",
    caution="#ffa36b",
    caution_tint="#402818",
    danger="#ff9096",
    danger_tint="#421f23",
    keyword="#d6a2ff",
    function="#7fbcff",
)


def colors() -> Colors:
    """Of the theme in use. Ask again on each paint or style change, never once."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def scaled(pixels: float) -> int:
    """A length that follows the user's text size."""
    size = QApplication.font().pixelSize()
    return round(pixels * size / BASE_PIXELS) if size > 0 else round(pixels)


def monospace() -> QFont:
    font = QFont(_MONOSPACE)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPixelSize(scaled(13))
    return font


def apply_theme(application: QApplication, theme: Colors, text_scale: float = 1) -> None:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    if font.family() in ("Sans Serif", "Sans", "DejaVu Sans"):  # the desktop has made no choice of its own
        font.setFamilies(["Inter", "Noto Sans", font.family()])
    font.setPixelSize(round(BASE_PIXELS * text_scale))
    application.setFont(font)
    application.setPalette(_palette(theme))
    sizes = {f"{name}_size": f"{scaled(size)}px" for name, size in (("small", 12), ("heading", 16), ("title", 24))}
    template = Template(resource_path("style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(
        template.substitute(asdict(theme), controls=resource_path("controls").as_posix(), **sizes)
    )


def _palette(theme: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.window))
    for color, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)),
        (theme.raised, (role.Base, role.ToolTipBase)),
        (theme.surface, (role.AlternateBase,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.selection, (role.Highlight,)),
        (theme.link, (role.Link, role.LinkVisited)),
        (theme.accent, (role.Accent,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    return palette
