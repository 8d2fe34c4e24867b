"""One reply in each wire format, for the scripted server: signed reasoning, text, and calls to `echo`."""

import json

from tests.support.model_server import Raw, chunk

KINDS = ["openai-compatible", "openai", "anthropic", "gemini"]


def reply_in(kind, text, *echoes, signature="sig-1", cut_off=False):
    """Its usage is 100 tokens in, 60 of them cached, and 7 out."""
    calls = [(f"id_{signature}_{number}", {"text": each}) for number, each in enumerate(echoes)]
    build = {"openai-compatible": _chat, "openai": _responses, "anthropic": _messages, "gemini": _gemini}[kind]
    return Raw(build(text, calls, signature, cut_off))


def _chat(text, calls, signature, cut_off):
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 60}}
    detail = {"type": "reasoning.text", "index": 0}
    return [
        chunk(reasoning="Hm.", reasoning_details=[detail | {"text": "Hm."}]),
        chunk(reasoning_details=[detail | {"signature": signature}]),
        chunk(content=text),
        *(
            chunk(tool_calls=[{"index": n, "id": id_, "function": {"name": "echo", "arguments": json.dumps(given)}}])
            for n, (id_, given) in enumerate(calls)
        ),
        chunk("length" if cut_off else "stop"),
        {"choices": [], "usage": usage},
    ]


def _responses(text, calls, signature, cut_off):
    summary = [{"type": "summary_text", "text": "Hm."}]
    items = [
        {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": signature},
        {"type": "message", "id": "msg_1", "phase": "commentary", "content": [{"type": "output_text", "text": text}]},
        *(
            {"type": "function_call", "id": f"fc_{id_}", "call_id": id_, "name": "echo", "arguments": json.dumps(given)}
            for id_, given in calls
        ),
    ]
    usage = {"input_tokens": 100, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 60}}
    response = {"usage": usage, "incomplete_details": {"reason": "max_output_tokens"} if cut_off else None}
    return [
        {"type": "response.reasoning_summary_text.delta", "delta": "Hm."},
        {"type": "response.output_text.delta", "delta": text},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.incomplete" if cut_off else "response.completed", "response": response},
    ]


def _messages(text, calls, signature, cut_off):
    blocks = [
        ({"type": "thinking", "thinking": "", "signature": ""}, [{"thinking": "Hm."}, {"signature": signature}]),
        ({"type": "redacted_thinking", "data": "hidden"}, []),
        ({"type": "text", "text": ""}, [{"text": text}]),
        *(
            ({"type": "tool_use", "id": id_, "name": "echo", "input": {}}, [{"partial_json": json.dumps(given)}])
            for id_, given in calls
        ),
    ]
    usage = {"input_tokens": 10, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 60, "output_tokens": 1}
    events = [{"type": "message_start", "message": {"usage": usage}}]
    for index, (block, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
    ending = {"stop_reason": "max_tokens" if cut_off else "end_turn"}
    return [*events, {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 7}}]


def _gemini(text, calls, signature, cut_off):
    last = [{"functionCall": {"name": "echo", "args": given}} for _, given in calls] or [{"text": ""}]
    last[0]["thoughtSignature"] = signature
    parts = [{"text": "Hm.", "thought": True}, {"text": text}, *last]
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 4, "thoughtsTokenCount": 3}
    return [
        *({"candidates": [{"content": {"parts": [part]}}]} for part in parts),
        {"candidates": [{"finishReason": "MAX_TOKENS" if cut_off else "STOP"}], "usageMetadata": usage},
    ]
