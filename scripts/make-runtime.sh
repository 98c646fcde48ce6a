#!/usr/bin/env bash
# Links the smallest Java runtime that runs gpubench into a new folder.
# usage: scripts/make-runtime.sh FOLDER
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

output=${1:?name a folder for the runtime}
# JOCL and JCuda log through java.logging, java.net.http uploads, and jdk.unsupported lets a run ignore SIGHUP.
others=(java.logging java.net.http jdk.unsupported)

need_jdk
# A fleet runs this on login nodes, which often limit a process's address space.
tool() {
  MALLOC_ARENA_MAX=2 "$JAVA_HOME/bin/$1" -J-Xmx512m -J-XX:CompressedClassSpaceSize=32m -J-XX:ReservedCodeCacheSize=64m "${@:2}"
}

link() {
  tool jlink --output "$output" --add-modules "$(IFS=,; echo "java.base,${others[*]}")" \
    --strip-java-debug-attributes --no-header-files --no-man-pages --compress zip-6 "$@" >&2 ||
    die "jlink could not make a runtime from $JAVA_HOME. Set JAVA_HOME to another JDK 25, such as Temurin's."
}

# conda-forge's JDK has neither packaged modules nor leave to link from its own image, so package them again.
link_from_image() {
  local module
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  mkdir "$work"/{jmods,bin,lib}
  tool jimage extract --dir "$work/classes" --include "regex:/($(IFS='|'; echo "java.base|${others[*]}"))/.*" "$JAVA_HOME/lib/modules"
  rm "$work"/classes/java.base/jdk/internal/module/SystemModules\$*
  cp "$JAVA_HOME/bin/java" "$work/bin"
  (cd "$JAVA_HOME/lib" && cp -L --parents jrt-fs.jar jspawnhelper jvm.cfg tzdb.dat server/libjvm.so security/* \
    lib{java,jimage,jli,jsig,net,nio,syslookup,verify,zip}.so "$work/lib")
  for module in "${others[@]}"; do
    tool jmod create --class-path "$work/classes/$module" "$work/jmods/$module.jmod"
  done
  tool jmod create --class-path "$work/classes/java.base" --cmds "$work/bin" --libs "$work/lib" \
    --config "$JAVA_HOME/conf" --legal-notices "$JAVA_HOME/legal/java.base" \
    --module-path "$work/jmods" --hash-modules '.*' "$work/jmods/java.base.jmod"
  # The image has the classes of that plugin already.
  link --module-path "$work/jmods" --disable-plugin generate-jli-classes
}

if [[ -d $JAVA_HOME/jmods || $(tool jlink --help) == *'run-time image enabled'* ]]; then
  link
else
  link_from_image
fi
