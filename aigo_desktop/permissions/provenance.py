"""What a conversation has seen, for the rule that makes fetch_url ask again."""

from dataclasses import dataclass

from aigo_desktop.conversation.results import ToolResult


@dataclass
class Provenance:
    """Fed by the executor as calls end, and by the agent from stored history after a restart."""

    holds_private_data: bool = False

    def note_user_text(self, text: str) -> None:
        pass

    def note_result(self, result: ToolResult, *, private: bool) -> None:
        self.holds_private_data |= private and result.output is not None
