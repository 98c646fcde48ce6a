#!/bin/sh
# Runs gpubench on the Java runtime beside this file.
home=$(dirname -- "$(readlink -f -- "$0")")

# In an ASCII locale, Java could not start from a folder with accents in its name.
[ "$(locale charmap 2>/dev/null)" = UTF-8 ] || export LC_ALL=C.UTF-8
# Options meant for another Java could keep this one from starting.
unset JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS

exec "$home/runtime/bin/java" -XX:+UseSerialGC -XX:-UsePerfData -jar "$home/gpubench.jar" "$@"
