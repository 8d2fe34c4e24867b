"""Notices a model that goes round in circles."""

import json

from aigo_desktop.conversation.arguments import arguments_or_empty
from aigo_desktop.conversation.messages import Message, ToolCall

WARN_AT = 3
PAUSE_AT = 5
WARNING = "[You have repeated this call and its result is the same. Do not make it again. Answer, or try another way.]"


class Repeats:
    """Anything new starts the count again, so polling that changes, or a check after each edit, is no loop."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def note(self, step: Message) -> int:
        """The most times that one of this step's calls has given the same result with nothing new in between."""
        seen = {_fingerprint(call) for call in step.calls}
        if seen <= self._counts.keys():
            self._counts |= {each: self._counts[each] + 1 for each in seen}
        else:
            self._counts = dict.fromkeys([*self._counts, *seen], 1)
        return max((self._counts[each] for each in seen), default=0)


def _fingerprint(call: ToolCall) -> int:
    outcome = call.result and (call.result.tool, call.result.output, str(call.result.error))
    return hash(json.dumps([arguments_or_empty(call.arguments), outcome], sort_keys=True))
