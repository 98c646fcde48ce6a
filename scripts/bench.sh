#!/usr/bin/env bash
# Measures the figures in docs/performance.md on PoCL. Run it on an otherwise idle machine.
# usage: scripts/bench.sh [rate] [families] [recompile] [serve] [start] [scaling] [run]      (default: all)
# PAIRS is the number of alternating pairs, and GATHER the source of the random-read yardstick.
# ETHASH_RIVAL and KAWPOW_RIVAL name a pack, or a program that prints its Mhash/s, to take turns with.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

pairs=${PAIRS:-7}
gather_source=${GATHER:-$root/../shared/tools/gather.c}
export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-/etc/OpenCL/vendors/pocl.icd}
device=(--pack genesis-mh --lane opencl --device 0)

need_pocl
apt_install gcc libc6-dev jq
need_jar
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

gpubench() { "$JAVA_HOME/bin/java" -jar "$jar" "$1" "${device[@]}" "${@:2}"; }

# Prints the run's result.json.
result() { gpubench run --json --out "$work" "$@" 2>"$work/log" || die "the run failed: $(tail -n 1 "$work/log")"; }

# summarize FILE TITLE FILTER: the median and range of a jq expression over the file's documents.
summarize() {
  jq -rs --arg title "$2" "map($3) | sort | [(.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2, first, last]
    | map(. * 1000 | round / 1000) | \"\(\$title): median \(.[0]), from \(.[1]) to \(.[2])\"" "$work/$1"
}

figures() {
  [[ -r $gather_source ]] || die "cannot read $gather_source. Set GATHER to that program's source."
  gcc -O2 -pthread -o "$work/gather" "$gather_source"
  "$JAVA_HOME/bin/java" -cp "$jar" gpubench.figures.Figures --lane opencl --device 0 --gather "$work/gather" "$@"
}

# Three times the pairs, since differences of a percent are at stake.
rate() { figures --pack genesis-mh --pairs $((3 * pairs)) --hosts "$root/scripts/hosts"; }

families() {
  figures --pack ethash --pairs "$pairs" ${ETHASH_RIVAL:+--rival "$ETHASH_RIVAL"}
  figures --pack kawpow --pairs "$pairs" ${KAWPOW_RIVAL:+--rival "$KAWPOW_RIVAL"}
}

# Each sample is set against nvcc's of the same round.
recompile() {
  local major
  have nvcc || die "the compile figures need nvcc on the path."
  for major in 12.8 13.0; do
    conda_install "nvrtc${major%.*}" "cuda-nvrtc=$major" || die "could not install NVRTC $major, which takes micromamba, mamba or conda."
  done
  gpubench recompile --json --iter $((3 * pairs)) --nvrtc "$tools/nvrtc12/lib" --nvrtc "$tools/nvrtc13/lib" >"$work/timings"
  jq -r '.timings[] | "\(.compiler) \(.version): \([.stages[].median_ms, .median_ms, .first.total_ms, .cached.median_ms] | map(. * 10 | round / 10))"' "$work/timings"
  echo "(milliseconds of each stage, then in all: cold, first in the process, and cached)"
  for major in 12.8 13.0; do
    jq -c --arg version "$major" '.timings | [.[0], (.[] | select(.compiler == "nvrtc" and .version == $version))]
      | map(.stages.compile.samples_ms) | transpose[]' "$work/timings" >"$work/rounds"
    summarize rounds "NVRTC $major / nvcc" '.[1] / .[0]'
  done
}

serve() {
  figures --pack genesis-mh --pairs $((3 * pairs)) --serve
  figures --pack tiny-mh --serve-memory
}

# Seconds until the command prints the gate's verdict, after which it is stopped.
seconds_to_verdict() {
  local start=$EPOCHREALTIME
  coproc exec "$JAVA_HOME/bin/java" -jar "$jar" "$@" "${device[@]}" 2>&1
  local pid=$COPROC_PID
  grep -q '^OVERALL: PASS' <&"${COPROC[0]}" || die "the gate did not pass."
  jq -n "$EPOCHREALTIME - $start"
  kill "$pid" 2>/dev/null || true
  wait "$pid" || true
}

start() {
  local pair
  gpubench gate >/dev/null 2>&1
  for ((pair = 0; pair < pairs; pair++)); do
    seconds_to_verdict gate >>"$work/gate"
    seconds_to_verdict run --out "$work" >>"$work/run"
  done
  summarize gate "gate, kernels cached: seconds to the verdict" .
  summarize run "run, which compiles cold: seconds to the verdict" .
}

# PoCL allows a quarter of the memory in one buffer, so the largest size is 4000 MiB and the base a tenth of it.
# On a CPU device the buffers are host memory too, so they are taken off.
scaling() {
  local pair bare=(--pack "$work/small" --quick --sweep none --pack2 none --tune none --no-ceiling)
  "$JAVA_HOME/bin/java" -jar "$jar" pack new "$work/small" --dataset-seed genesis --program-seed genesis --dataset-mib 400 >/dev/null
  for ((pair = 0; pair < pairs; pair++)); do
    {
      result "${bare[@]}" --minutes 0.05
      result "${bare[@]}" --minutes 0.5
      result "${bare[@]}" --minutes 0.05 --dataset-mib 4000
    } | jq -cs 'map(.provenance | {mib: (.peak_host_mib - .peak_device_mib), set_up: (.step_seconds | .dataset + .gate)})' >>"$work/scaling"
  done
  summarize scaling "host MiB beyond the device's buffers" '.[0].mib'
  summarize scaling "more MiB for ten times the minutes" '.[1].mib - .[0].mib'
  summarize scaling "more MiB for ten times the dataset" '.[2].mib - .[0].mib'
  summarize scaling "set-up time for ten times the dataset, as a ratio" '.[2].set_up / .[0].set_up'
}

run() {
  local start=$SECONDS
  result --quick >/dev/null
  echo "run --quick: $((SECONDS - start)) s"
  result --minutes 0.2 | jq -r '
    "tuning: \(.tuning.honest.seconds + .tuning.inline.seconds) s",
    "inline cache lines / ceiling at 256 MiB: \(.inline.mhash_per_s * 1e6 * 1024 / (.sweep[] | select(.dataset_mib == 256) | .ceiling.reads_per_s))"'
}

parts=(rate families recompile serve start scaling run)
(($#)) || set -- "${parts[@]}"
for part; do
  [[ " ${parts[*]} " == *" $part "* && $part != *' '* ]] || die "no benchmark is called '$part'. Choose from: ${parts[*]}."
done
for part; do "$part"; done
