#!/usr/bin/env bash
# Makes packs/ again from kernels/ and the CPU reference. A test fails while the two differ.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

need_jar

make_pack() {
  local name=$1
  shift
  rm -rf "${root:?}/packs/$name"
  "$JAVA_HOME/bin/java" -jar "$jar" pack new "$root/packs/$name" "$@"
}

make_pack genesis-mh --dataset-seed genesis --program-seed genesis --cache-mib 256 --dataset-mib 1024
make_pack hourly --dataset-kind closed-form --dataset-seed hourly --program-seed hourly/0 --dataset-mib 1024
make_pack tiny-mh --dataset-seed tiny --program-seed tiny --cache-mib 1 --dataset-mib 4
make_pack ethash --family ethash --block 0
make_pack kawpow --family kawpow --block 0
