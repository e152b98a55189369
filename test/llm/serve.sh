#!/usr/bin/env bash
# Serves a small real model with llama.cpp. The arguments go to llama-server. What is missing is set up in .cache/llm.
# MODEL_REPOSITORY names another SmolLM2, and MODEL_GGUF a model that you have.
set -euo pipefail
cd "$(dirname "$0")/../.."

cache=$PWD/.cache/llm
repository=${MODEL_REPOSITORY:-HuggingFaceTB/SmolLM2-360M-Instruct}
model=${MODEL_GGUF:-$cache/${repository##*/}-Q8_0.gguf}
mkdir -p "$cache"

PATH=$PATH:$cache/llama/bin
if ! command -v llama-server >/dev/null; then
  command -v micromamba >/dev/null || {
    echo 'This needs llama-server on the PATH, or micromamba to install it with.' >&2
    exit 1
  }
  micromamba create -q -y -p "$cache/llama" --override-channels -c conda-forge 'llama.cpp=*=cpu*'
fi

if [ -z "${MODEL_GGUF:-}" ] && [ ! -f "$model" ]; then
  python3 -m venv "$cache/venv"
  "$cache/venv/bin/pip" install -q gguf==0.19.0 huggingface_hub ml_dtypes safetensors
  "$cache/venv/bin/python" test/llm/to_gguf.py "$repository" "$model.bf16"
  llama-quantize "$model.bf16" "$model.part" Q8_0 >"$cache/quantize.log" 2>&1
  rm "$model.bf16"
  mv "$model.part" "$model"
fi

exec llama-server --model "$model" --host 127.0.0.1 --parallel 1 "$@"
