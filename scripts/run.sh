#!/usr/bin/env bash
# Sets up, builds and runs gpubench, passing the arguments on.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

need_device
need_jar
exec "$JAVA_HOME/bin/java" -jar "$jar" "$@"
