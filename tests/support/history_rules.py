"""What real providers refuse in a history, taking the strictest of those that speak each format."""

import json
import re


class _RefusedError(Exception):
    pass


def problem_with(path, body):
    """None for a request that is in order."""
    try:
        if path.endswith("/chat/completions"):
            _check_chat_completions(body)
    except _RefusedError as refused:
        return str(refused)
    return None


def _require(condition, problem):
    if not condition:
        raise _RefusedError(problem)


def _check_call(call_id, name, seen):
    _require(call_id and call_id not in seen, f"The call id {call_id!r} is empty or used twice.")
    _require(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII), f"{name!r} is not a function name.")
    seen.add(call_id)


def _check_arguments(written):
    try:
        _require(isinstance(json.loads(written), dict), "Arguments must be an object.")
    except ValueError:
        _require(False, "Arguments must be valid JSON.")


def _check_chat_completions(body):
    _require(body.get("tools") != [], "`tools` must not be empty.")
    messages = body["messages"][1:] if body["messages"][0]["role"] == "system" else body["messages"]
    may_follow = {None: ["user"], "user": ["assistant"], "assistant": ["user", "tool"], "tool": ["tool", "assistant"]}
    previous, unanswered, seen = None, [], set()
    for message in messages:
        role = message["role"]
        _require(role in may_follow[previous], f"Unexpected role {role!r} after role {previous!r}.")
        _require(message["content"] or message.get("tool_calls"), f"A message of role {role!r} is empty.")
        if role == "tool":
            _require(message["tool_call_id"] in unanswered, "A result answers no call.")
            unanswered.remove(message["tool_call_id"])
        else:
            _require(not unanswered, f"No result for {unanswered}.")
        for call in message.get("tool_calls", []):
            _check_call(call["id"], call["function"]["name"], seen)
            _check_arguments(call["function"]["arguments"])
            unanswered.append(call["id"])
        previous = role
    _require(not unanswered and previous in ("user", "tool"), "The last message must be the user's or a result.")
