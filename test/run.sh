#!/usr/bin/env bash
# Runs the given test files, or all of them, one on each core. They are written with tap, but started by Node's runner:
# tap's own loads its hooks into every Node process that a test starts, which doubles the time.
set -euo pipefail
cd "$(dirname "$0")/.."

(($#)) || set -- $(find test -name '*.test.js' -not -path '*/node_modules/*')
# The dots do not show a skip, so test/support/programs.js lists them here.
SKIPPED_LIST=$(mktemp)
export SKIPPED_LIST
trap 'sort -u "$SKIPPED_LIST"; rm "$SKIPPED_LIST"' EXIT
TAP_TIMEOUT=600 node --test --test-reporter=dot --test-concurrency="$(getconf _NPROCESSORS_ONLN)" "$@"
