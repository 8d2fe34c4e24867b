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
        elif path.endswith("/messages"):
            _check_messages(body)
        elif path.endswith("/responses"):
            _check_responses(body)
        else:
            _check_gemini(body)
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


def _check_alternation(roles, model):
    _require(roles == ["user", model] * (len(roles) // 2) + ["user"], "Roles must alternate, from user to user.")


def _check_messages(body):
    _require(body["max_tokens"] > 0, "max_tokens is required.")
    _require(json.dumps(body).count('"cache_control"') <= 4, "At most 4 blocks may have cache_control.")
    _require(not ("thinking" in body and "temperature" in body), "temperature may not be set with thinking.")
    _check_alternation([message["role"] for message in body["messages"]], "assistant")
    called, seen = [], set()
    for message in body["messages"]:
        blocks = message["content"]
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        _require(blocks and answered == called, "Each tool_use needs a tool_result in the next message.")
        called = [block["id"] for block in blocks if block["type"] == "tool_use"]
        for block in blocks:
            if block["type"] == "text":
                _require(block["text"].strip(), "Text blocks must not be blank.")
            elif block["type"] == "thinking":
                _require(block.get("signature"), "A thinking block needs its field for verification.")
            elif block["type"] == "tool_use":
                _check_call(block["id"], block["name"], seen)
                _require(re.fullmatch(r"[\w-]+", block["id"], re.ASCII), "tool_use.id has the wrong form.")
                _require(isinstance(block["input"], dict), "tool_use.input must be an object.")


def _check_responses(body):
    items, unanswered, seen = body["input"], [], set()
    for item, following in zip(items, [*items[1:], {}], strict=True):
        match item.get("type"):
            case "reasoning":
                _require(item.get("encrypted_content"), "Items are not persisted when `store` is false.")
                _require(following.get("id"), "An item was provided without its required following item.")
            case "function_call":
                _check_call(item["call_id"], item["name"], seen)
                _check_arguments(item["arguments"])
                unanswered.append(item["call_id"])
            case "function_call_output":
                _require(item["call_id"] in unanswered, "No call was found for an output.")
                unanswered.remove(item["call_id"])
    _require(not unanswered, f"No output was found for {unanswered}.")


def _check_gemini(body):
    _check_alternation([content["role"] for content in body["contents"]], "model")
    called = []
    for content in body["contents"]:
        parts = content["parts"]
        answered = [part["functionResponse"]["name"] for part in parts if "functionResponse" in part]
        _require(parts and answered == called, "There must be as many responses as calls, in the next turn.")
        calls = [part for part in parts if "functionCall" in part]
        _require(not calls or calls[0].get("thoughtSignature"), "The first call of a step is not signed.")
        called = [part["functionCall"]["name"] for part in calls]
