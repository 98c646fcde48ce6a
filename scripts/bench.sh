#!/usr/bin/env bash
# Measures the figures in docs/performance.md on PoCL. Run it on an otherwise idle machine.
# usage: scripts/bench.sh [rate] [quick] [memory]      (default: all three)
# PAIRS is the number of alternating pairs, and GATHER the source of the random-read probe.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

pairs=${PAIRS:-7}
gather_source=${GATHER:-$root/../shared/tools/gather.c}
readonly reads_per_hash=128 reads_per_inline_hash=1024 dataset_mib=1024 cache_mib=256

need_pocl
apt_install gcc libc6-dev jq procps
need_jar
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Starts a run in the background, so that its process id is known.
start_run() {
  OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-/etc/OpenCL/vendors/pocl.icd} "$JAVA_HOME/bin/java" -jar "$jar" \
    run --quick --pack genesis-mh --lane opencl --device 0 --json --out "$work" "$@" >"$work/result.json" 2>"$work/log" &
  run_pid=$!
}

await_run() { wait "$run_pid" || die "the run failed: $(tail -n 1 "$work/log")"; }

# summarize TITLE FILTER: the median and range of a jq expression over the pairs.
summarize() {
  jq -rs --arg title "$1" "map($2) | sort | [(.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2, first, last]
    | map(. * 1000 | round / 1000) | \"\(\$title): median \(.[0]), from \(.[1]) to \(.[2])\"" "$work/pairs"
}

best_gather() { "$work/gather" "$1" 6 | jq -s max; }

rate() {
  [[ -r $gather_source ]] || die "cannot read $gather_source. Set GATHER to the probe's source."
  gcc -O2 -pthread -o "$work/gather" "$gather_source"
  local pair at_dataset at_cache
  for ((pair = 1; pair <= pairs; pair++)); do
    at_cache=$(best_gather $cache_mib)
    at_dataset=$(best_gather $dataset_mib)
    start_run --minutes 0.1 --batches 10 --sweep none --pack2 none
    await_run
    jq -c "{gather: $at_dataset, gather_at_cache: $at_cache, raw: .raw.mhash_per_s, wall: .raw.wall_mhash_per_s,
      inline: .inline.mhash_per_s, inline_ratio: .inline.ratio}" "$work/result.json" | tee -a "$work/pairs" >&2
  done
  summarize "probe, million reads/s" ".gather / 1e6"
  summarize "genesis-mh, Mhash/s" ".raw"
  summarize "honest reads / probe" ".raw * 1e6 * $reads_per_hash / .gather"
  summarize "inline reads / probe at the cache's size" ".inline * 1e6 * $reads_per_inline_hash / .gather_at_cache"
  summarize "inline / honest" ".inline_ratio"
  summarize "wall rate / event rate" ".wall / .raw"
}

quick() {
  local start=$SECONDS
  POCL_CACHE_DIR=$(mktemp -d -p "$work") start_run
  await_run
  echo "run --quick with no kernel cached: $((SECONDS - start)) s"
}

# On a CPU device the buffers are host memory too, so they are taken off.
memory() {
  local minutes resident peak
  for minutes in 0.2 2; do
    start_run --minutes $minutes
    peak=0
    while resident=$(ps -o rss= -p "$run_pid" --ppid "$run_pid" | jq -s 'add // 0'); do
      peak=$((resident > peak ? resident : peak))
      sleep 0.5
    done
    await_run
    echo "--minutes $minutes: peak of $((peak / 1024 - dataset_mib - cache_mib)) MiB beyond the device's buffers, all processes together"
  done
}

(($#)) || set -- rate quick memory
for part; do
  [[ $part =~ ^(rate|quick|memory)$ ]] || die "no benchmark is called '$part'. Choose from rate, quick and memory."
done
for part; do "$part"; done
