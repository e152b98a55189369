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

cat >"$scratch/use.mts" <<'TS'
import { compact, createCompactor, createSession, type Digest } from 'weir';

const log: string = 'step done\n'.repeat(900) + 'error: no route\n';
const compactor = createCompactor();
compactor.end(log);
const session = createSession();
const call = { tool: 'terminal', result: JSON.stringify({ output: log, exit_code: 1 }) };
const digests: Digest[] = [await compact(log), await compactor.digest, await session.compact(call), await session.compact(call)];
console.log(digests.map(({ mode, text }) => `${mode}:${text.includes('no route')}`).join(' '));
TS

check() {
  local project="$scratch/$1"
  mkdir "$project" && cd "$project"
  echo '{ "private": true }' >package.json
  npm install --silent "$2"
  local weir="$project/node_modules/.bin/weir"

  "$weir" "$checkout/perf/corpus/runs/cargo/output.txt" | grep -F 'mismatched types' >/dev/null
  "$weir" "$checkout/perf/corpus/structured/json-array/output.txt" | grep -F 'IBAN checksum' >/dev/null
  "$weir" run --follow --timeout 60 -- echo ready | grep ready >/dev/null

  cp ../use.mts .
  "$checkout/node_modules/.bin/tsc" use.mts --strict --module nodenext --target es2023 \
    --typeRoots "$checkout/node_modules/@types" --types node
  test "$(node use.mjs)" = 'compacted:true compacted:true compacted:true duplicate:true'

  HERMES_HOME="$project/hermes" "$weir" hermes install >/dev/null
  test -f hermes/plugins/weir/plugin.yaml
  grep -q weir hermes/config.yaml
  echo "ok: installed from $1"
}

check tarball "$scratch/$(cd "$checkout" && npm pack --silent --pack-destination "$scratch" | tail -n 1)"
check git "git+file://$checkout"
