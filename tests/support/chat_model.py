"""The real chat model of the live tests and benchmarks: SmolLM2 1.7B, built as a 1 GB GGUF from its published weights.

The published chat template drops tool definitions, so the one beside this file is embedded.
"""

import hashlib
import json
import os
import struct
from pathlib import Path

import gguf
import numpy as np
import platformdirs
from filelock import FileLock
from huggingface_hub import snapshot_download

from aigo_desktop.permissions.questions import Decision
from aigo_desktop.storage.settings_store import SettingsStore

REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
TEMPLATE = Path(__file__).with_name("smollm2-tools.jinja")
CACHE = platformdirs.user_cache_path("aigo-desktop-tests", appauthor=False)


def chat_model_path():
    """The file in AIGO_TEST_MODEL, or one that is built once into the user's cache folder."""
    if given := os.environ.get("AIGO_TEST_MODEL"):
        return Path(given).absolute()
    path = CACHE / hashlib.sha256(TEMPLATE.read_bytes()).hexdigest()[:8] / "smollm2.gguf"
    with FileLock(CACHE / "building.lock"):
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            build(draft := path.with_suffix(".part"))
            draft.replace(path)
    return path


def make_default(model, paths):
    """On the built-in engine and at temperature 0. Gives the model's name."""
    settings = SettingsStore(paths)
    settings.set("models.local_files", [str(model)])
    settings.set("models.llama_server_path", "built-in")
    settings.set("chat.temperature", 0)
    return f"local/{model}"


def only_inside(request):
    """The scripted user's answer to a real model, which can name any path on the computer."""
    return Decision(approved=not request.outside)


def describe_network(writer, config):
    writer.add_name("SmolLM2")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def describe_tokenizer(writer, config, tokenizer):
    ids = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    kinds = [gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(len(ids))]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types(kinds)
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(TEMPLATE.read_text(encoding="utf-8"))


def bfloat16_tensors(path):
    """NumPy has no bfloat16, so each value is widened to float32 by a shift."""
    with path.open("rb") as file:
        (header_size,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(header_size))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            file.seek(8 + header_size + start)
            bits = np.frombuffer(file.read(end - start), "<u2").astype(np.uint32) << 16
            yield name, bits.view(np.float32).reshape(entry["shape"])


def add_weights(writer, config, path):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in bfloat16_tensors(path):
        if heads := rotary_heads.get(name.split(".")[-2]):  # GGUF interleaves the two rotary halves
            tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        target = names.get_name(name, try_suffixes=(".weight",))
        if tensor.ndim == 1:
            writer.add_tensor(target, tensor)
        else:
            kind = gguf.GGMLQuantizationType["Q8_0" if "embed" in name else "Q4_0"]
            writer.add_tensor(target, gguf.quants.quantize(tensor, kind), raw_dtype=kind)


def build(out):
    source = Path(snapshot_download(REPOSITORY, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]))
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(out, "llama")
    describe_network(writer, config)
    describe_tokenizer(writer, config, json.loads((source / "tokenizer.json").read_bytes()))
    add_weights(writer, config, source / "model.safetensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
