"""Small GGUF files, written by the format's own library."""

import random

import gguf
import numpy as np

TOOL_TEMPLATE = "{% if tools %}{{ tools | tojson }}{% endif %}{% for m in messages %}{{ m.content }}{% endfor %}"
PLAIN_TEMPLATE = "{% for m in messages %}{{ m.content }}{% endfor %}"
TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), "▁la", "tools"]


def write_gguf(path, template=TOOL_TEMPLATE, architecture="llama", padding=0, describe=lambda writer: None):
    """A real header. Unless `describe` adds them, it has no weights."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(path, architecture)
    if architecture != "clip":
        writer.add_block_count(2)
        writer.add_context_length(4096)
    writer.add_token_list(TOKENS)
    if template:
        writer.add_chat_template(template)
    describe(writer)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    with path.open("ab") as file:
        file.write(random.Random(padding).randbytes(padding))
    return path


def write_babbling_model(path, template=TOOL_TEMPLATE):
    """A model that llama.cpp really runs. It says "la" until it is stopped."""
    width = 32

    def describe(writer):
        writer.add_embedding_length(width)
        writer.add_feed_forward_length(width)
        writer.add_head_count(1)
        writer.add_layer_norm_rms_eps(1e-5)
        writer.add_tokenizer_model("llama")
        kind = gguf.TokenType
        writer.add_token_types([kind.UNKNOWN, *[kind.CONTROL] * 2, *[kind.BYTE] * 256, *[kind.NORMAL] * 2])
        output = np.zeros((len(TOKENS), width), np.float32)
        output[TOKENS.index("▁la")] = 1
        writer.add_tensor("token_embd.weight", np.ones_like(output))
        writer.add_tensor("output.weight", output)
        writer.add_tensor("output_norm.weight", np.ones(width, np.float32))
        for block in range(2):
            for name in ("attn_norm", "ffn_norm"):
                writer.add_tensor(f"blk.{block}.{name}.weight", np.ones(width, np.float32))
            for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
                writer.add_tensor(f"blk.{block}.{name}.weight", np.zeros((width, width), np.float32))

    return write_gguf(path, template, describe=describe)
