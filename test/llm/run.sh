#!/usr/bin/env bash
# Checks the round trip with a real model. The first run fetches about 1 GB.
set -euo pipefail
cd "$(dirname "$0")/../.."

npm run -s build
bash test/llm/serve.sh --version
node test/llm/real-model.js
node test/llm/real-proxy.js
