"""Fetches a SmolLM2 model from Hugging Face and writes it as GGUF: to_gguf.py REPOSITORY FILE.

llama.cpp's own converter is not in its conda package, and needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (teaches NumPy the bfloat16 that the weights are stored in)
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open


def pair_rotary_rows(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers rotates row i of a head with row i + half, and llama.cpp rotates neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def convert(repository: str, target: Path) -> None:
    def fetch(name: str) -> Path:
        return Path(hf_hub_download(repository, name, local_dir=target.parent / repository.split("/")[-1]))

    config = json.loads(fetch("config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama", use_temp_file=True)
    writer.add_name(repository)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads(fetch("tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    fetch("tokenizer_config.json")
    gguf.SpecialVocab(fetch("config.json").parent, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with safe_open(fetch("model.safetensors"), "numpy") as tensors:
        for name in tensors.keys():  # noqa: SIM118 (it is not a dict)
            weights = tensors.get_tensor(name).astype(np.float32)
            if heads := rotary_heads.get(name.split(".")[-2]):
                weights = pair_rotary_rows(weights, heads)
            stored = weights if weights.ndim == 1 else weights.astype(ml_dtypes.bfloat16).view(np.uint16)
            kind = None if weights.ndim == 1 else gguf.GGMLQuantizationType.BF16
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored, raw_dtype=kind)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]))
