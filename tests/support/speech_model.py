"""Builds a faster-whisper model folder from Whisper's published weights, without PyTorch."""

import json
import shutil
from pathlib import Path

import numpy as np
from ctranslate2.specs import WhisperSpec
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer


class Weights:
    """Copies named tensors into the parts of a CTranslate2 model."""

    def __init__(self, path: Path) -> None:
        self.tensors = {name.removeprefix("model."): t for name, t in load_file(path).items()}

    def linear(self, part, *names: str) -> None:
        weights = [self.tensors[f"{name}.weight"] for name in names]
        biases = [self.tensors.get(f"{n}.bias", np.zeros(len(w), w.dtype)) for n, w in zip(names, weights, strict=True)]
        part.weight, part.bias = np.concatenate(weights), np.concatenate(biases)

    def norm(self, part, name: str) -> None:
        part.gamma, part.beta = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]

    def attention(self, part, name: str, *fused: tuple[str, ...]) -> None:
        for linear, projections in zip(part.linear, fused, strict=True):
            self.linear(linear, *(f"{name}.{p}_proj" for p in projections))
        self.norm(part.layer_norm, f"{name}_layer_norm")

    def stack(self, part, side: str) -> None:
        part.position_encodings.encodings = self.tensors[f"{side}.embed_positions.weight"]
        self.norm(part.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(part.layer):
            name = f"{side}.layers.{index}"
            self.attention(layer.self_attention, f"{name}.self_attn", ("q", "k", "v"), ("out",))
            if side == "decoder":
                self.attention(layer.attention, f"{name}.encoder_attn", ("q",), ("k", "v"), ("out",))
            self.linear(layer.ffn.linear_0, f"{name}.fc1")
            self.linear(layer.ffn.linear_1, f"{name}.fc2")
            self.norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")


def build_speech_model(out: str, repo: str = "openai/whisper-tiny") -> None:
    source = Path(snapshot_download(repo, allow_patterns=["*config.json", "tokenizer.json", "model.safetensors"]))
    config = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    sizes = ("encoder_layers", "encoder_attention_heads", "decoder_layers", "decoder_attention_heads")
    spec = WhisperSpec(*(config[size] for size in sizes))

    weights = Weights(source / "model.safetensors")
    weights.linear(spec.encoder.conv1, "encoder.conv1")
    weights.linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights.tensors["decoder.embed_tokens.weight"]
    weights.stack(spec.encoder, "encoder")
    weights.stack(spec.decoder, "decoder")

    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    timestamps = [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(ids))]
    spec.register_vocabulary(sorted(ids, key=ids.get) + timestamps)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())

    Path(out).mkdir(parents=True, exist_ok=True)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(out)
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copy(source / name, out)
