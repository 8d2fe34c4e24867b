import json

from aigo_desktop.conversation.messages import Conversation, Message, Role, Text, ToolCall
from aigo_desktop.conversation.results import ToolResult

REPLY = (
    "Answer {number}, with **bold** and `code`.\n\n- one point\n- another, which is a good deal longer than the first"
)


def stored_chat(store, count, title="Long"):
    """Every fifth message is a tool call."""
    conversation = Conversation(title=title)
    store.save(conversation)
    for number in range(count):
        if number % 5 in (0, 3):
            message = Message(Role.USER, [Text(f"Question {number}?")])
        elif number % 5 == 1:
            result = ToolResult("calculator", {"result": str(number)}, duration_ms=1)
            arguments = json.dumps({"expression": str(number)})
            message = Message(Role.ASSISTANT, [ToolCall(f"call_{number}", "calculator", arguments, result=result)])
        else:
            message = Message(Role.ASSISTANT, [Text(REPLY.format(number=number))])
        store.append(conversation.id, message)
    return conversation
