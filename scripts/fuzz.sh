#!/bin/sh
# Runs each fuzz target in turn, and fails if any does. Go leaves a failing input
# under the package's testdata/fuzz, where it becomes a test.
#
#   scripts/fuzz.sh                    every target, for 10s each
#   scripts/fuzz.sh 1m ./chain/...     these packages, for a minute each
set -eu
cd "$(dirname "$0")/.."

time=${1:-10s}
[ $# -eq 0 ] || shift
[ $# -gt 0 ] || set -- ./...
dirs=$(go list -f '{{.Dir}}' "$@")

count=0 failed=0
IFS='
'
for dir in $dirs; do
	for target in $(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' "$dir"/*_test.go 2>/dev/null); do
		count=$((count + 1))
		# Unbounded, shrinking one long input can take up the whole run.
		if out=$(go test "$dir" -run '^$' -fuzz "^$target\$" -fuzztime "$time" -fuzzminimizetime 100x 2>&1); then
			echo "ok    ${dir#"$PWD"/} $target ($(printf '%s\n' "$out" | grep -o 'execs: [0-9]*' | tail -n 1))"
		else
			printf 'FAIL  %s %s\n%s\n' "${dir#"$PWD"/}" "$target" "$out"
			failed=$((failed + 1))
		fi
	done
done
echo "$count targets, $failed failed"
[ "$count" -gt 0 ] && [ "$failed" -eq 0 ]
