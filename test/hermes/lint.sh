#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/../.."
source test/hermes/environment.sh
use_environment linters

ruff check src/hermes test/hermes
ruff format --check src/hermes test/hermes
mypy
