#!/usr/bin/env bash
# Rewrites the Java sources and the kernels in the layout that scripts/test.sh checks.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

need_jdk
need_maven
maven -q spotless:apply
conda_install clang-format "$clang_format_package" || {
  say "could not install $clang_format_package from conda-forge, which takes micromamba, mamba or conda"
  exit 1
}
"$clang_format" -i "$root"/kernels/*/*.[ch]
