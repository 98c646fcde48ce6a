#!/usr/bin/env bash
# Rewrites the Java sources in the layout that scripts/test.sh checks.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

need_jdk
need_maven
maven -q spotless:apply
