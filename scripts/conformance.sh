#!/bin/sh
# Runs the scenarios of the official MCP conformance suite that apply to this
# server. The others call fixtures, such as a tool named test_simple_text.
#
# The suite needs Node.js 22 or later. Where that is not the default:
#   micromamba create -y -p /tmp/node22 -c conda-forge nodejs=22
#   PATH=/tmp/node22/bin:$PATH scripts/conformance.sh
set -eu
cd "$(dirname "$0")/.."

suite=@modelcontextprotocol/conformance@0.1.16
scenarios="server-initialize ping tools-list resources-list dns-rebinding-protection"

if [ "$(node -p 'parseInt(process.versions.node)')" -lt 22 ]; then
	echo "conformance: Node.js 22 or later is needed, not $(node --version)" >&2
	exit 1
fi

work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server" 2>/dev/null; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

go build -o "$work/mcp" ./cmd/mcp
npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$work" "$suite"

# No scenario calls a tool, so the server needs no index and asks no endpoint.
: >"$work/log"
env -i "$work/mcp" --db "$work/index.db" --tools trade,payments --http 0 2>>"$work/log" &
server=$!
until url=$(grep -o 'http://127[^ ]*/api/mcp' "$work/log"); do
	kill -0 "$server" 2>/dev/null || { cat "$work/log" >&2; exit 1; }
	sleep 1
done

status=0
for scenario in $scenarios; do
	if (cd "$work" && node_modules/.bin/conformance server --url "$url" --scenario "$scenario") >"$work/out" 2>&1; then
		echo "ok    $scenario ($(grep -o 'Passed: [0-9/]*' "$work/out"))"
	else
		echo "FAIL  $scenario"
		cat "$work/out"
		status=1
	fi
done
exit "$status"
