#!/usr/bin/env bash
# Makes target/gpubench-linux-x64.tar.gz (-aarch64 on Arm), or the file that the argument names: gpubench with a Java
# runtime of its own, which comes from this machine's JDK.
# The same sources and the same JDK give the same bytes.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

limit_mib=40
case $(uname -sm) in
'Linux x86_64') processor=x64 ;;
'Linux aarch64') processor=aarch64 ;;
*) die "the bundle takes its runtime from this machine's JDK, so make it on Linux for x86-64 or aarch64." ;;
esac
archive=${1:-$root/target/gpubench-linux-$processor.tar.gz}
need_jar

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
bundle=$stage/gpubench
mkdir "$bundle"

"$root/scripts/make-runtime.sh" "$bundle/runtime"
cp "$jar" "$bundle/gpubench.jar"
install "$root/scripts/bundle-launcher.sh" "$bundle/gpubench"
(cd "$stage" && "$JAVA_HOME/bin/jar" --extract --file "$jar" META-INF/THIRD-PARTY-NOTICES.txt)
{
  cat "$stage/META-INF/THIRD-PARTY-NOTICES.txt"
  printf '\n==== The Java runtime in runtime/ ====\n\n%s\nIts licences and notices are in runtime/legal.\n' "$("$JAVA_HOME/bin/java" --version | sed -n 2p)"
} >"$bundle/THIRD-PARTY-NOTICES.txt"
cp "$root/scripts/check-card.sh" "$root/scripts/container-start.sh" "$root/target/gpubench-figures.jar" "$bundle"
cp -r "$root/src/bench/c" "$bundle/hosts"
cp "$root/docs/cards.md" "$bundle/README.md"
(cd "$bundle" && find . -type f -printf '%P\0' | LC_ALL=C sort -z | xargs -0 sha256sum) >"$stage/SHA256SUMS"
mv "$stage/SHA256SUMS" "$bundle"

tar -C "$stage" --create --format=gnu --sort=name --mtime=2000-01-01T00:00:00Z --owner=0 --group=0 --numeric-owner \
  --mode='u=rwX,go=rX,a-s' gpubench | gzip -9 --no-name >"$stage/archive"
size=$(stat -c %s "$stage/archive")
((size < limit_mib << 20)) ||
  die "the bundle has $((size >> 20)) MiB, and the limit is $limit_mib. Set JAVA_HOME to a JDK without debug symbols."
mv "$stage/archive" "$archive"
sha256sum "$archive"
