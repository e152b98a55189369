#!/usr/bin/env bash
# Installs a packed Weir beside the pinned hosts, and drives each of them against a scripted model.
set -euo pipefail
cd "$(dirname "$0")/../../.."
pins=$PWD/test/hosts/real
hosts=$PWD/.cache/hosts

command -v rg >/dev/null || { echo "The hosts search with ripgrep. Install it first." >&2 && exit 1; }

# pi and the AI SDK need a newer Node than Weir does.
if ! node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(+(a * 100 + b < 2219))'; then
  if [[ ! -x $hosts-node/bin/node ]]; then
    command -v micromamba >/dev/null || { echo 'Run this with Node 22.19 or later, or install micromamba.' >&2 && exit 1; }
    micromamba create --quiet --yes --prefix "$hosts-node" --override-channels --channel conda-forge nodejs=22
  fi
  export PATH=$hosts-node/bin:$PATH
fi

if ! cmp -s "$pins/package-lock.json" "$hosts/pins.json"; then
  mkdir -p "$hosts"
  cp "$pins"/package{,-lock}.json "$hosts"
  npm ci --prefix "$hosts" --silent --ignore-scripts
  # These link the programs for this machine.
  for package in opencode-ai @opencode/cli; do node "$hosts/node_modules/$package/postinstall.mjs"; done
  cp "$pins/package-lock.json" "$hosts/pins.json"
fi

# An application that depends on Weir. It finds the hosts' packages one folder up.
HOSTS_APP=$(mktemp -d "$hosts/app.XXXXXX")
trap 'rm -rf "$HOSTS_APP"' EXIT
echo '{ "private": true, "type": "module" }' >"$HOSTS_APP/package.json"
cp "$pins"/app/* "$HOSTS_APP"
tarball=$(npm pack --silent --pack-destination "$HOSTS_APP" | tail -n 1)
npm install --prefix "$HOSTS_APP" --silent --prefer-offline "$HOSTS_APP/$tarball"
export HOSTS_APP PATH=$hosts/node_modules/.bin:$HOSTS_APP/node_modules/.bin:$PATH

# Where the system allows it, the hosts have no network but loopback.
isolated=(unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh)
"${isolated[@]}" true 2>/dev/null || isolated=(env)
(($#)) || set -- "$pins"/*.e2e.js
"${isolated[@]}" bash test/run.sh "$@"
