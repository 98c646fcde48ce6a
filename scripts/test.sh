#!/usr/bin/env bash
# Installs what the tests use, then lints, builds and tests.
# usage: scripts/test.sh [--fast] [MAVEN ARGUMENT...]
# --fast stops after the unit tests, and installs only the linters.
# A test whose tool cannot be had is skipped and listed; with CI=true it fails.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

fast=false
maven_arguments=()
for argument; do
  if [[ $argument == --fast ]]; then fast=true; else maven_arguments+=("$argument"); fi
done

optional() { conda_install "$@" || say "could not install ${*:2} from conda-forge, which takes micromamba, mamba or conda"; }

install_linters() {
  apt_install shellcheck gcc libc6-dev python3 mypy
  optional deno 'deno=2.8'
  optional ruff 'ruff=0.14'
  optional actionlint 'actionlint=1.7'
  optional clang-format "$clang_format_package"
}

install_integration_tools() {
  need_pocl
  apt_install git oclgrind locales binutils g++ openssh-client chromium-headless-shell
  # Debian starts a server as soon as it is installed, which nobody should get unasked.
  [[ ${CI:-} != true ]] || apt_install nginx-light openssh-server munge slurmctld slurmd slurm-client
  # conda-forge has NVRTC 11.8 only as a part of the whole toolkit.
  optional nvrtc11 'cudatoolkit=11.8'
  optional nvrtc12 'cuda-nvrtc=12.8'
  optional nvrtc13 'cuda-nvrtc=13.0'
  optional sass 'cuda-cuobjdump=13.0' 'cuda-nvdisasm=13.0'
  # The drivers' stubs list the symbols that real drivers have.
  optional stubs12 'cuda-driver-dev=12.2' 'cuda-nvml-dev=12.2'
  optional stubs13 'cuda-driver-dev=13' 'cuda-nvml-dev=13'
  # Debian's PoCL has no sub-groups.
  optional pocl7 'pocl-cpu=7.1'
  [[ $(uname -m) != x86_64 ]] || optional intel-opencl 'intel-opencl-rt=2026.2'
  need_nvcc || say "could not install nvcc from conda-forge, which takes micromamba, mamba or conda"
}

# Checks everything that is not Java. Maven checks the Java.
lint() {
  shellcheck -x .ci/run scripts/*.sh src/main/resources/gpubench/fleet/host.sh
  gcc -Wall -Wextra -Werror -fsyntax-only src/bench/c/*.c
  mypy --strict --no-error-summary --cache-dir="$tools/mypy" examples/*/*.py
  if [[ -x $tools/ruff/bin/ruff || ${CI:-} == true ]]; then
    "$tools/ruff/bin/ruff" check --quiet --no-cache examples src/test/cuda-sim{,/run,/selftest}
  else
    say "the Python is not linted without ruff"
  fi
  if [[ -x $tools/actionlint/bin/actionlint || ${CI:-} == true ]]; then
    awk '/^```/ { inside = /yaml/; next } inside' docs/guard.md | "$tools/actionlint/bin/actionlint" -
  else
    say "the manual's workflow is not checked without actionlint"
  fi
  if [[ -x $clang_format || ${CI:-} == true ]]; then
    "$clang_format" --dry-run --Werror kernels/*/*.[ch]
  else
    say "the kernels' layout is not checked without clang-format"
  fi
  local deno=$tools/deno/bin/deno
  if [[ -x $deno || ${CI:-} == true ]]; then
    export DENO_NO_UPDATE_CHECK=1 DENO_DIR=$tools/deno/cache
    "$deno" lint --quiet src/main/resources/gpubench/results/report/report.js
    "$deno" check --quiet src/main/resources/gpubench/results/report/report.js
  else
    say "the page's script is not checked without deno"
  fi
}

need_jdk
need_maven
install_linters
$fast || install_integration_tools
lint

# Maven's own work is too short to repay Java's optimizing compiler.
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC ${MAVEN_OPTS:-}"
skipped=target/skipped-tests.txt
# Old classes must go, because those that scripts/run.sh compiled have escaped Error Prone.
if $fast; then
  # Unlike 'clean', this keeps the jar and the formatter's list of the files that it has checked.
  rm -rf target/{classes,test-classes} "$skipped"
  maven spotless:check test "${maven_arguments[@]}"
else
  maven clean spotless:check verify "${maven_arguments[@]}"
fi
if [[ -s $skipped ]]; then
  echo "Skipped for lack of:"
  sort "$skipped" | uniq -c
fi
