#!/bin/sh
# Runs gpubench on the Java runtime beside this file.
home=$(dirname -- "$(readlink -f -- "$0")")

# In an ASCII locale, Java could not start from a folder with accents in its name.
[ "$(locale charmap 2>/dev/null)" = UTF-8 ] || export LC_ALL=C.UTF-8
# Options meant for another Java could keep this one from starting.
unset JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS

java=$home/runtime/bin/java
options='-XX:+UseSerialGC -XX:-UsePerfData'

# Login nodes limit what a process may have. Collect the limits that are low enough to keep Java from starting.
limits='' memory_mib=''
limit_memory() {
  limits="$limits, $(($1 >> 20)) MiB of $2"
  [ "${memory_mib:-$1}" -lt $(($1 >> 20)) ] || memory_mib=$(($1 >> 20))
}
[ ! -r /proc/self/limits ] || while read -r _ first second third _; do
  case "$first $second $third" in
  'address space '[0-9]*) limit_memory "$third" 'address space (ulimit -v)' ;;
  'data size '[0-9]*) limit_memory "$third" 'data (ulimit -d)' ;;
  'processes '[0-9]*) [ "$second" -gt 4096 ] || limits="$limits, $second threads for each user (ulimit -u)" ;;
  'open files '[0-9]*) [ "$third" -ge 64 ] || limits="$limits, $third open files (ulimit -n)" ;;
  esac
done </proc/self/limits

trial=''
if [ -n "$memory_mib" ]; then
  # Left alone, Java and malloc reserve gigabytes that they never use.
  export MALLOC_ARENA_MAX="${MALLOC_ARENA_MAX:-2}"
  options="$options -Xms16m -XX:ErgoHeapSizeLimit=$((memory_mib / 4))m"
  options="$options -XX:CompressedClassSpaceSize=32m -XX:ReservedCodeCacheSize=64m"
  # The trial below takes more, so that the real command has room to grow.
  trial='-XX:ReservedCodeCacheSize=160m -XX:InitialCodeCacheSize=64m'
fi

# A Java that cannot start writes a crash report that names no limit, so try it first.
# shellcheck disable=SC2086 # The options are separate words.
if [ -n "$limits" ] && [ -x "$java" ] &&
  ! ("$java" $options $trial -XX:ErrorFile=/dev/null -XX:-CreateCoredumpOnCrash -version && :) >/dev/null 2>&1; then
  echo "gpubench: Java cannot start, most likely because a process here is limited to ${limits#, }." \
    "Raise the limit, or use a machine or job without it." >&2
  exit 2
fi

# shellcheck disable=SC2086
exec "$java" $options -jar "$home/gpubench.jar" "$@"
