"""Converting a Whisper model from the Transformers layout to CTranslate2's, without PyTorch."""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from ctranslate2.specs import WhisperSpec
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from hemicycle.core.rows import Array

_SECONDS_PER_TIMESTAMP = 0.02


def convert(source: Path, target: Path) -> None:
    """Fill the empty folder `target` with the model in 8-bit integers. Raises KeyError for a missing weight."""
    config = _read_json(source / "config.json")
    generation = config | _read_json(source / "generation_config.json")
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    spec = WhisperSpec(config["encoder_layers"], config["encoder_attention_heads"], layers, heads)
    _fill(spec, _Weights(source))

    tokenizer = _tokenizer(source)
    tokens = [tokenizer.id_to_token(number) for number in range(min(tokenizer.get_vocab_size(), config["vocab_size"]))]
    tokens += [f"<|{step * _SECONDS_PER_TIMESTAMP:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens)
    spec.config.lang_ids = list(range(tokens.index("<|startoftranscript|>") + 1, tokens.index("<|translate|>")))
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    # A distilled model may list the heads of its deeper teacher. Without a list, Whisper uses the upper layers.
    listed = [(layer, head) for layer, head in generation.get("alignment_heads") or () if layer < layers]
    spec.config.alignment_heads = listed or list(product(range(layers // 2, layers), range(heads)))
    spec.validate()
    spec.optimize("int8")
    spec.save(str(target))
    tokenizer.save(str(target / "tokenizer.json"))
    (target / "preprocessor_config.json").write_text(json.dumps({"feature_size": config["num_mel_bins"]}))


class _Weights:
    def __init__(self, folder: Path) -> None:
        files = sorted(folder.glob("model-*.safetensors")) or [folder / "model.safetensors"]
        self._arrays = {name.removeprefix("model."): array for file in files for name, array in _tensors(file)}

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name]

    def output_projection(self) -> Array:
        return self._arrays.get("proj_out.weight", self["decoder.embed_tokens.weight"])

    def linear(self, spec: Any, *names: str) -> None:
        """Several layers are stacked into one. The projections of keys have no bias."""
        weights = [self[f"{name}.weight"] for name in names]
        biases = (
            self._arrays.get(f"{name}.bias", np.zeros(len(weight), weight.dtype))
            for name, weight in zip(names, weights, strict=True)
        )
        spec.weight, spec.bias = np.concatenate(weights), np.concatenate(list(biases))

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.weight"], self[f"{name}.bias"]


def _fill(spec: Any, weights: _Weights) -> None:
    weights.linear(spec.encoder.conv1, "encoder.conv1")
    weights.linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights.output_projection()
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        weights.norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            _fill_attention(layer.self_attention, weights, f"{name}.self_attn", ["qkv"])
            if side == "decoder":
                _fill_attention(layer.attention, weights, f"{name}.encoder_attn", ["q", "kv"])
            weights.linear(layer.ffn.linear_0, f"{name}.fc1")
            weights.linear(layer.ffn.linear_1, f"{name}.fc2")
            weights.norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")


def _fill_attention(spec: Any, weights: _Weights, name: str, stacked: list[str]) -> None:
    for linear, parts in zip(spec.linear, [*stacked, ["out"]], strict=True):
        weights.linear(linear, *(f"{name}.{part}_proj" for part in parts))
    weights.norm(spec.layer_norm, f"{name}_layer_norm")


def _tensors(file: Path) -> Iterator[tuple[str, Array]]:
    """In single precision. NumPy has no bfloat16, which is the upper half of a float32."""
    for name, tensor in safetensors.deserialize(file.read_bytes()):
        if tensor["dtype"] == "BF16":
            values = (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4")
        else:
            values = np.frombuffer(tensor["data"], {"F32": "<f4", "F16": "<f2"}[tensor["dtype"]])
        yield name, values.astype(np.float32, copy=False).reshape(tensor["shape"])


def _tokenizer(folder: Path) -> Tokenizer:
    """Many fine-tuned models have only the files of the older, slow tokenizer."""
    if (folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer = Tokenizer(models.BPE.from_file(str(folder / "vocab.json"), str(folder / "merges.txt")))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    added = _read_json(folder / "added_tokens.json")
    tokenizer.add_special_tokens(sorted(added, key=added.__getitem__))
    return tokenizer


def _read_json(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.exists() else {}
