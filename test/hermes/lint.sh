#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/../.."
source test/hermes/environment.sh
use_environment linters

ruff check .
ruff format --check .
mypy
