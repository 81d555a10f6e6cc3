"""Downloads a SmolLM2 model and writes it for Ollama and llama.cpp, with 8-bit weights: to-gguf.py REPOSITORY FILE."""

import json
import os
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

repository, target = sys.argv[1:]


def document(name):
    return json.loads(Path(hf_hub_download(repository, name)).read_text())


def tensors():
    """A safetensors file is the length of a JSON index, the index, and the data."""
    file = np.memmap(hf_hub_download(repository, "model.safetensors"), mode="r")
    start = 8 + int.from_bytes(file[:8].tobytes(), "little")
    index = json.loads(file[8:start].tobytes())
    index.pop("__metadata__", None)
    for name, entry in index.items():
        assert entry["dtype"] == "BF16", f"{name} is {entry['dtype']}"
        first, last = entry["data_offsets"]
        halves = np.asarray(file[start + first : start + last]).view(np.uint16)
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleaved(weights, heads):
    """llama.cpp rotates neighbouring rows of a head, where Transformers rotates its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer, config):
    tokenizer = document("tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(document("tokenizer_config.json")["chat_template"])


def add_weights(writer, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in tensors():
        heads = rotated.get(name.split(".")[-2])
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        data = gguf.quantize(interleaved(weights, heads) if heads else weights, kind)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), data, raw_dtype=kind)


config = document("config.json")
partial = f"{target}.{os.getpid()}"
writer = gguf.GGUFWriter(partial, "llama")
for add in (add_shape, add_tokenizer, add_weights):
    add(writer, config)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
os.rename(partial, target)
