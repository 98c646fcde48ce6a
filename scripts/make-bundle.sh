#!/usr/bin/env bash
# Makes target/gpubench-linux-x64.tar.gz, or the file that the argument names: gpubench with a Java runtime of its own.
# The same sources and the same JDK give the same bytes.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

limit_mib=40
archive=${1:-$root/target/gpubench-linux-x64.tar.gz}

[[ $(uname -sm) == 'Linux x86_64' ]] || die "the bundle takes its runtime from this machine's JDK, so make it on x86-64 Linux."
need_jar

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
bundle=$stage/gpubench
mkdir "$bundle"

"$root/scripts/make-runtime.sh" "$bundle/runtime"
cp "$jar" "$bundle/gpubench.jar"
install "$root/scripts/bundle-launcher.sh" "$bundle/gpubench"
cp "$root/scripts/check-card.sh" "$root/target/gpubench-figures.jar" "$bundle"
cp -r "$root/src/bench/c" "$bundle/hosts"
cp "$root/docs/runpod.md" "$bundle/README.md"
(cd "$bundle" && find . -type f -printf '%P\0' | LC_ALL=C sort -z | xargs -0 sha256sum) >"$stage/SHA256SUMS"
mv "$stage/SHA256SUMS" "$bundle"

tar -C "$stage" --create --format=gnu --sort=name --mtime=2000-01-01T00:00:00Z --owner=0 --group=0 --numeric-owner \
  --mode='u=rwX,go=rX,a-s' gpubench | gzip -9 --no-name >"$stage/archive"
size=$(stat -c %s "$stage/archive")
((size < limit_mib << 20)) ||
  die "the bundle has $((size >> 20)) MiB, and the limit is $limit_mib. Set JAVA_HOME to a JDK without debug symbols."
mv "$stage/archive" "$archive"
sha256sum "$archive"
