#!/bin/sh
# Builds static release archives and their checksums into dist/VERSION.
#
#   scripts/release.sh v1.0.0                every target
#   scripts/release.sh v1.0.0 linux/amd64    only these
set -eu
cd "$(dirname "$0")/.."

all="linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"

misuse() {
	echo "release: $1" >&2
	exit 2
}

version=${1:-}
printf '%s\n' "$version" | grep -Eqx 'v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?' ||
	misuse "name a version such as v1.0.0, and then any of: $all"
shift
targets=${*:-$all}
for target in $targets; do
	case " $all " in
	*" $target "*) ;;
	*) misuse "there is no target $target; choose from: $all" ;;
	esac
done
case $targets in
*windows/*) command -v zip >/dev/null || misuse "the Windows archives need the zip command" ;;
esac
[ -z "$(git status --porcelain 2>/dev/null)" ] || echo "release: warning: this includes uncommitted changes" >&2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
mkdir "$work/archives"

for target in $targets; do
	os=${target%/*} arch=${target#*/} suffix=
	[ "$os" != windows ] || suffix=.exe
	name=hookline_${version#v}_${os}_$arch
	echo "building $name" >&2
	mkdir "$work/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -o "$work/$name" \
		-ldflags "-s -w -X $(go list -m)/internal/app/cli.version=$version" ./cmd/indexer ./cmd/mcp ./cmd/trader
	for command in indexer mcp trader; do
		mv "$work/$name/$command$suffix" "$work/$name/hookline-$command$suffix"
	done
	cp -R LICENSE README.md docs "$work/$name"
	if [ "$os" = windows ]; then
		(cd "$work" && zip -qrX "archives/$name.zip" "$name")
	else
		tar -C "$work" -czf "$work/archives/$name.tar.gz" "$name"
	fi
done

# The checksums cover every archive of the version, also those of an earlier run.
mkdir -p "dist/$version"
mv "$work"/archives/* "dist/$version"
cd "dist/$version"
if command -v sha256sum >/dev/null; then
	sha256sum hookline_* >SHA256SUMS
else
	shasum -a 256 hookline_* >SHA256SUMS
fi
cat SHA256SUMS
