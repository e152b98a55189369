#!/usr/bin/env bash
# Tests the plugin by itself, then inside the real Hermes. Needs Python 3.11 to 3.13, bash and zsh.
set -euo pipefail
cd "$(dirname "$0")/../.."
source test/hermes/environment.sh
use_environment hermes

npm run -s build
python -B -m unittest discover --start-directory test/hermes/plugin
bash test/run.sh test/hermes/real/*.e2e.js
