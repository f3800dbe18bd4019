#!/bin/sh
# Installs the commands of the last commit as a user would, once from a git URL and
# once from a module archive, both made here. Each set then indexes a local chain
# and trades on it, outside the checkout. Your module cache is only read.
set -eu
cd "$(dirname "$0")/.."

module=$(go list -m)
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
dependencies="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"

# check NAME VERSION VARIABLE... installs that version with those variables set.
check() {
	bin=$work/$1 version=$2
	shift 2
	# -trimpath lets the build cache serve a module cache in another place.
	(cd "$work" && env GOBIN="$bin" GOMODCACHE="$work/modules" GONOSUMDB="$module" GIT_ALLOW_PROTOCOL=file CGO_ENABLED=0 "$@" \
		go install -trimpath "$module/cmd/indexer@$version" "$module/cmd/mcp@$version" "$module/cmd/trader@$version")
	for command in indexer mcp trader; do
		"$bin/$command" --version | grep -F "$version"
	done
	go test ./internal/testkit/guard -count 1 -run '^TestTheMainJob$' -installed "$bin"
}

echo "From a git URL"
git init --quiet --bare "$work/hookline.git"
git -C "$work/hookline.git" config receive.shallowUpdate true
git push --quiet --no-verify "$work/hookline.git" HEAD:refs/tags/v0.0.1-git
check git v0.0.1-git GOPROXY="$dependencies" GONOPROXY="$module" \
	GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$work/hookline.git.insteadOf" GIT_CONFIG_VALUE_0="https://$module"

echo "From a module archive"
version=v0.0.1-archive
versions=$work/proxy/$module/@v
mkdir -p "$versions"
git archive --format zip --prefix "$module@$version/" --output "$versions/$version.zip" HEAD
git show HEAD:go.mod >"$versions/$version.mod"
echo "{\"Version\": \"$version\"}" >"$versions/$version.info"
echo "$version" >"$versions/list"
check archive "$version" GOPROXY="file://$work/proxy,$dependencies" GONOPROXY=none
