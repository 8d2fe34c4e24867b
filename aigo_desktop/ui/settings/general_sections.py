"""How the window looks, and how models reply."""

from PySide6.QtCore import QEvent

from aigo_desktop.ui.appearance import Appearance
from aigo_desktop.ui.host import Host
from aigo_desktop.ui.kit.buttons import ComboBox
from aigo_desktop.ui.kit.pages import Section
from aigo_desktop.ui.settings.fields import NumberField, ParagraphField
from aigo_desktop.ui.window_state import TEXT_SIZES, THEMES


class AppearanceSection(Section):
    def __init__(self, appearance: Appearance) -> None:
        self._state = appearance.state
        self._size = ComboBox([f"{size}%" for size in TEXT_SIZES], TEXT_SIZES.index(self._state.text_size))
        super().__init__("Appearance")
        theme = ComboBox(["Follow the system", "Light", "Dark"], THEMES.index(self._state.theme))
        theme.currentIndexChanged.connect(lambda index: appearance.set_theme(THEMES[index]))
        self._size.activated.connect(lambda index: appearance.set_text_size(TEXT_SIZES[index]))
        self.add_row("Theme", theme, beside=True)
        self.add_row("Text size", self._size, beside=True)

    def changeEvent(self, event: QEvent) -> None:
        """The text size also changes by keyboard."""
        self._size.setCurrentIndex(TEXT_SIZES.index(self._state.text_size))


class RepliesSection(Section):
    def __init__(self, host: Host) -> None:
        super().__init__("Replies", "These apply to every conversation. Automatic lets the model decide.")
        settings = host.app.services.settings
        instructions = ParagraphField(settings, "chat.instructions", "For example: Answer briefly, in metric units.")
        self.add_row("Custom instructions", instructions)
        for label, key, hint in (
            ("Temperature", "chat.temperature", "From 0, the most predictable, to 2."),
            ("Top P", "chat.top_p", "Up to 1. Lower keeps to the likeliest words."),
            ("Longest reply", "chat.max_output_tokens", "In tokens."),
        ):
            self.add_row(label, NumberField(settings, key, placeholder="Automatic"), hint, beside=True)
        for label, key, hint in (
            ("Steps in a chat", "chat.max_steps", "A reply pauses after this many rounds of tools."),
            ("Steps in a Cowork run", "chat.max_agent_steps", ""),
        ):
            self.add_row(label, NumberField(settings, key), hint, beside=True)
