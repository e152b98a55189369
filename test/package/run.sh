#!/usr/bin/env bash
# Installs the committed Weir outside the checkout, from a tarball and from git, and uses it as a user would.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Any attempt to compile native code fails.
mkdir "$scratch/no-compiler"
for tool in cc c++ gcc g++ clang make node-gyp; do
  printf '#!/bin/sh\necho "%s was called" >&2\nexit 1\n' "$tool" >"$scratch/no-compiler/$tool"
  chmod +x "$scratch/no-compiler/$tool"
done
export PATH="$scratch/no-compiler:$PATH"

check() {
  local project="$scratch/$1"
  mkdir "$project" && cd "$project"
  echo '{ "private": true }' >package.json
  npm install --silent "$2"
  local weir="$project/node_modules/.bin/weir"

  "$weir" "$checkout/perf/corpus/runs/cargo/output.txt" | grep -F 'mismatched types' >/dev/null
  "$weir" "$checkout/perf/corpus/structured/json-array/output.txt" | grep -F 'IBAN checksum' >/dev/null
  "$weir" run --follow --timeout 60 -- echo ready | grep ready >/dev/null

  cp "$checkout/test/package/app.mts" .
  awk '/^```/ { name = /^```js/ ? "example" NR ".mts" : ""; next } name { print > name }' "$checkout/docs/library.md"
  "$checkout/node_modules/.bin/tsc" app.mts example*.mts --strict --module nodenext --target es2023 \
    --typeRoots "$checkout/node_modules/@types" --types node
  for target in cjs:bundle.cjs esm:bundle.mjs; do
    "$checkout/node_modules/.bin/esbuild" app.mjs --bundle --platform=node --external:xxhash-addon \
      --log-level=warning --format="${target%:*}" --outfile="${target#*:}"
  done
  for app in app.mjs bundle.cjs bundle.mjs; do
    test "$(node "$app" session)" = 'compacted compacted compacted compacted compacted duplicate'
  done

  HERMES_HOME="$project/hermes" "$weir" hermes install >/dev/null
  test -f hermes/plugins/weir/plugin.yaml
  grep -q weir hermes/config.yaml
  echo "ok: installed from $1"
}

check tarball "$scratch/$(cd "$checkout" && npm pack --silent --pack-destination "$scratch" | tail -n 1)"
check git "git+file://$checkout"
