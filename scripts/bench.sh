#!/usr/bin/env bash
# Measures the figures in docs/performance.md on PoCL. Run it on an otherwise idle machine.
# usage: scripts/bench.sh [PART...]      (default: all the parts, which are listed at the end of this file)
# BASELINE names the jar of another build of gpubench, against which the parts gate and quick are timed.
# PAIRS is the number of alternating pairs, and GATHER another source for the random-read yardstick.
# ETHASH_RIVAL, ARGON2_RIVAL and so on name a pack, or a program that prints its Mhash/s, to take turns with.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

pairs=${PAIRS:-7}
gather_source=${GATHER:-$root/src/bench/c/gather.c}
export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-/etc/OpenCL/vendors/pocl.icd}
export PACK=genesis-mh
device=(--lane opencl --device 0)

need_pocl
apt_install gcc libc6-dev jq
need_jar
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GPUBENCH_TUNING_DIR=$work/tunings

gpubench() { "$JAVA_HOME/bin/java" -jar "$jar" "$1" "${device[@]}" "${@:2}"; }

# Prints the run's result.json. The variable 'into' may name a folder for it below the scratch folder.
result() {
  forget_tunings
  gpubench run --json --out "$work/${into:-}" "$@" 2>"$work/log" || die "the run failed: $(tail -n 1 "$work/log")"
}

forget_tunings() { rm -rf "$GPUBENCH_TUNING_DIR"; }

# seconds COMMAND...: prints how long the command takes. Its standard output goes to $work/out.
seconds() {
  local start=$EPOCHREALTIME
  "$@" >"$work/out" 2>"$work/log" || die "'$*' failed: $(tail -n 1 "$work/log")"
  jq -n "$EPOCHREALTIME - $start"
}

# of_baseline COMMAND...: runs the command with BASELINE as the jar. Without a baseline, it prints null.
of_baseline() { if [[ -n ${BASELINE:-} ]]; then jar=$BASELINE "$@"; else echo null; fi; }

# summarize FILE TITLE FILTER: the median and range of a jq expression over the file's documents.
summarize() {
  jq -rs --arg title "$2" "map($3) | sort | [(.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2, first, last]
    | map(. * 1000 | round / 1000) | \"\(\$title): median \(.[0]), from \(.[1]) to \(.[2])\"" "$work/$1"
}

# timed COMMAND...: prints how long the command takes, and for how much of that time the device is idle, by PoCL's trace.
# The idle time is the host's share of the wait, which a faster device would not shorten.
timed() {
  local took
  # Each of the command's processes opens the trace anew, which would empty a file.
  mkfifo "$work/trace"
  awk -F ' [|] ' '$6 == "running" { busy -= $1 } $6 == "complete" { busy += $1 } END { print busy / 1e9 }' "$work/trace" >"$work/busy" &
  took=$(POCL_TRACING=text POCL_TRACING_OPT=$work/trace seconds "$@" 3>"$work/trace")
  wait $!
  rm "$work/trace"
  jq -c "{all: $took, idle: ($took - .)}" "$work/busy"
}

# summarize_pairs FILE TITLE: for a file in which each line has the times of the baseline and of this build.
summarize_pairs() {
  local share
  for share in all idle; do
    summarize "$1" "$2, $share: seconds" ".[1].$share"
    [[ -z ${BASELINE:-} ]] || summarize "$1" "$2, $share: over the baseline" ".[1].$share / .[0].$share"
  done
}

figures() {
  [[ -r $gather_source ]] || die "cannot read $gather_source. Set GATHER to that program's source."
  gcc -O2 -pthread -o "$work/gather" "$gather_source"
  "$JAVA_HOME/bin/java" -jar "$root/target/gpubench-figures.jar" --lane opencl --device 0 --gather "$work/gather" "$@"
}

# Three times the pairs, since differences of a percent are at stake.
rate() { figures --pack genesis-mh --pairs $((3 * pairs)) --hosts "$root/src/bench/c"; }

inline() { figures --pack genesis-mh --pairs $((3 * pairs)) --inline; }

# family NAME [PACK]
family() {
  local rival=${1^^}_RIVAL
  figures --pack "${2:-$1}" --pairs "$pairs" ${!rival:+--rival "${!rival}"}
}

families() {
  family ethash
  family kawpow
}

# CONTROLS chooses among them. The two datasets have 1 GiB, since a CPU takes many minutes to build the real ones.
controls() {
  local name
  for name in ${CONTROLS:-argon2 scrypt fishhash autolykos2}; do
    if [[ $name == argon2 || $name == scrypt ]]; then
      family "$name"
    else
      "$JAVA_HOME/bin/java" -jar "$jar" pack new "$work/$name" --family "$name" --dataset-mib 1024 >/dev/null
      family "$name" "$work/$name"
    fi
  done
}

# Each sample is set against nvcc's of the same round.
recompile() {
  local major
  need_nvcc || die "could not install nvcc, which takes micromamba, mamba or conda."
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

# The first pair is left out, since it fills the caches.
gate() {
  local pair name
  for name in genesis-mh ethash; do
    for ((pair = 0; pair <= pairs; pair++)); do
      of_baseline timed gpubench gate --pack "$name"
      timed gpubench gate --pack "$name"
    done | jq -cs 'range(2; length; 2) as $i | .[$i:$i + 2]' >"$work/pairs"
    summarize_pairs pairs "gate --pack $name"
  done
}

# Times a command through the jar and through the bundle.
through_both() {
  local pair
  for ((pair = 0; pair <= pairs; pair++)); do
    seconds "$JAVA_HOME/bin/java" -jar "$jar" "$@"
    seconds "$work/gpubench/gpubench" "$@"
  done | jq -cs 'range(2; length; 2) as $i | .[$i:$i + 2]' >"$work/pairs"
  summarize pairs "${*##*/}, seconds through the jar" '.[0]'
  summarize pairs "${*##*/}, seconds through the bundle" '.[1]'
}

commands() {
  local name stored=$root/src/test/resources/stored
  "$root/scripts/make-bundle.sh" "$work/bundle.tar.gz" >/dev/null
  tar -xzf "$work/bundle.tar.gz" -C "$work"
  through_both version
  through_both devices
  through_both pack check genesis-mh
  through_both pack check "$root/examples/two-stage"
  through_both verify "$stored/schema-1"
  through_both report "$stored/schema-1" --out "$work/page.html"
  for name in ${GATED:-tiny-mh hourly genesis-mh argon2 scrypt ethash kawpow}; do
    through_both gate --pack "$name"
  done
}

# The partial kernel's rate over the model's. PARTIAL_PACK names another pack than genesis-mh.
partial() {
  local pair percent
  for ((pair = 0; pair < pairs; pair++)); do
    result --pack "${PARTIAL_PACK:-genesis-mh}" --stored 0,50,75,90,99 --quick --batches 7 --minutes 0.02 \
      --sweep none --pack2 none --no-compile-times --no-ceiling
  done >"$work/partial"
  for percent in 0 50 75 90 99; do
    summarize partial "$percent% stored, over the model" ".tradeoff[] | select(.stored_percent == $percent) | .ratio / .model_ratio"
  done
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
  result --quick --pack ethash >/dev/null
  echo "run --quick --pack ethash: $((SECONDS - start)) s"
  result --minutes 0.2 | jq -r '"tuning: \(.tuning.honest.seconds + .tuning.inline.seconds) s; error bound of a full run: \(100 * .raw.error_bound)%"'
}

# The first run on a machine searches for its tuning, and the next one remembers it. Honest runs should agree on the
# fraction of the ceiling, and raise no alarm.
quick() {
  local pair baseline run
  for ((pair = 0; pair < pairs; pair++)); do
    baseline=$(of_baseline timed gpubench run --quick --out "$work")
    forget_tunings
    for run in first next; do
      timed gpubench run --quick --json --out "$work" | jq -c "[$baseline, .]" >>"$work/$run"
      cat "$work/out" >>"$work/quick"
    done
  done
  summarize_pairs first "run --quick, the first time"
  summarize_pairs next "run --quick, the next time"
  summarize quick "seconds of the raw run" .raw.seconds
  summarize quick "fewest hashes checked at a size of the sweep" '[.sweep[].checked_hashes] | min'
  summarize quick "fraction of the ceiling" .ceiling.fraction
  summarize quick "error bound, %" '100 * .raw.error_bound'
  summarize quick "wall rate over event rate" '.raw | .wall_mhash_per_s / .mhash_per_s'
  jq -rs '"runs by kind of doubt: \(map([.doubts[].kind] | unique[]) | group_by(.) | map("\(.[0]) \(length)") | join(", "))"' "$work/quick"
}

# Each point is a new program, which is the hardest case for memory since PoCL keeps every program loaded.
study() {
  local start=$EPOCHREALTIME
  gpubench study tiny-mh --vary "program_seed=$(seq -s , -f p%g 100)" --minutes 0.002 --batches 1 --tune none --no-ceiling --out "$work" &>"$work/log" ||
    die "the study failed: $(tail -n 1 "$work/log")"
  jq -rs --argjson start "$start" 'map(.provenance) | "seconds for a point beyond its steps: \((now - $start - (map(.step_seconds[]) | add)) / length)",
    "peak host MiB at points 1, 10, 50 and 100: \([.[0, 9, 49, 99].peak_host_mib])"' "$work"/study-*/{,repeat/}results-*/result.json
}

# The stored run, stretched to what ten minutes on a card leave: full series of rates and sensors, and noise of its own.
report() {
  local count pair start
  mkdir "$work/runs"
  jq -c 'def noise: (. * 12.9898 | sin) * 43758.5453 | . - floor;
    def sensors($seed; $count): [range($count) | {seconds: (. * 2.35), watts: (300 + (. + $seed | noise) * 9), core_mhz: 1980, memory_mhz: 2619, celsius: 61}];
    range(1000) as $n | .label = "pod-\($n)" | .raw.mhash_per_s += $n / 1000
    | .raw.series = {batches_per_point: 8, seconds: [range(512) | 1.1 + (. + $n | noise) / 9], mhash_per_s: [range(512) | 2 + (. - $n | noise)]}
    | .telemetry = {mean_watts: 304, joules_per_mhash: 150, series: sensors($n; 255)} | .sweep[].telemetry = {series: sensors($n; 25)}' \
    "$root"/src/test/resources/stored/schema-1/*/result.json | split -l 1 -d -a 3 - "$work/runs/"
  for ((pair = 0; pair < pairs; pair++)); do
    for count in '0??' '???'; do
      start=$EPOCHREALTIME
      # shellcheck disable=SC2086 # The count is a pattern.
      "$JAVA_HOME/bin/java" -jar "$jar" report "$work"/runs/$count --out "$work/page.html" 2>/dev/null
      echo "{\"seconds\": $(jq -n "$EPOCHREALTIME - $start"), \"bytes\": $(stat -c %s "$work/page.html")}"
    done | jq -cs . >>"$work/pages"
  done
  summarize pages "100 runs, seconds" '.[0].seconds'
  summarize pages "100 runs, MiB" '.[0].bytes / 1048576'
  summarize pages "1,000 runs over 100, in time" '.[1].seconds / .[0].seconds'
  summarize pages "1,000 runs over 100, in size" '.[1].bytes / .[0].bytes'
}

# alarms FOLDER: compares every unchanged run with every other run in that folder.
alarms() {
  local base new
  for base in "$work"/unchanged/results-*; do
    for new in "$work/$1"/results-*; do
      [[ $base == "$new" ]] || "$JAVA_HOME/bin/java" -jar "$jar" compare --json "$base" "$new" 2>/dev/null || (($? == 4))
    done
  done | jq -rs --arg title "$1" '"\($title): status 4 in \(map(select(.regression)) | length) of \(length) pairs",
    "  by the threshold alone: \(map(select(any(.figures[]; .guards and .change < -0.03))) | length)",
    "  causes named: \(map(.cause.kind // empty) | group_by(.) | map("\(.[0]) \(length)") | join(", "))"'
}

# slowed NAME TIMES: makes a copy of genesis-mh whose threads first hash other nonces TIMES times, for nothing.
slowed() {
  "$JAVA_HOME/bin/java" -jar "$jar" pack new "$work/$1" --dataset-seed genesis --program-seed genesis "${@:3}" >/dev/null
  sed -i -e "s|^  Words r\[8\];|&\n  NO_UNROLL for (int again = $2; again >= 0; again--) {|" \
    -e 's|&header, first_nonce|& + ((u64)again << 40)|' -e '$s|}|}}|' "$work/$1/hash.c"
}

# With NEIGHBOUR=1, another process takes a core for nine seconds in every eighteen, until stop_neighbour.
start_neighbour() {
  [[ ${NEIGHBOUR:-} == 1 ]] || return 0
  touch "$work/neighbour"
  while [[ -e $work/neighbour ]]; do
    timeout 9 sh -c 'while :; do :; done' || sleep 9
  done &
}

stop_neighbour() {
  rm -f "$work/neighbour"
  wait
}

# One study of genesis-mh, of copies of it, and of copies with a quarter more work, whose true ratios are 1 and 0.8.
turns() {
  local pair points=("$work/same")
  slowed same 0
  slowed more-work 'get_group_id(0) % 4 == 0'
  for ((pair = 0; pair < pairs; pair++)); do points+=("$work/same" "$work/more-work"); done
  start_neighbour
  gpubench study "${points[@]}" --tune none --tune-inline none --no-ceiling --json --out "$work" >"$work/study" 2>"$work/log" ||
    die "the study failed: $(tail -n 1 "$work/log")"
  stop_neighbour
  jq -r '.points[0].mhash_per_s as $first | .points[1:][]
    | "\(.pack): \([.relative.ratio, .relative.low, .relative.high, .mhash_per_s / $first] | map(. * 1000 | round / 1000))"' "$work/study"
  echo "(the ratio in turns, the ends of its interval, and the ratio of the two points' own runs)"
}

# library_ms argon2 MEMORY_KIB PASSES LANES, or library_ms scrypt N R P: the median time of libargon2 or OpenSSL on one core.
library_ms() {
  taskset -c 0 python3 - "$@" <<'PYTHON'
import ctypes, hashlib, statistics, sys, timeit
a, b, c = map(int, sys.argv[2:])
def argon2():
    out = ctypes.create_string_buffer(32)
    assert ctypes.CDLL("libargon2.so.1").argon2id_hash_raw(b, a, c, bytes(40), 40, bytes(16), 16, out, 32) == 0
def scrypt():
    hashlib.scrypt(bytes(40), salt=bytes(16), n=a, r=b, p=c, maxmem=2**31 - 1, dklen=32)
print(1000 * statistics.median(timeit.repeat(globals()[sys.argv[1]], number=1, repeat=7)))
PYTHON
}

# verify_ms over the time that the system's library takes.
verifiers() {
  local pack pair values
  apt_install python3 libargon2-1
  for pack in argon2:memory_kib={1024,19456},passes=2,lanes=1 argon2:memory_kib=65536,passes=3,lanes=4 scrypt:n={1024,16384,131072},r=8,p=1; do
    read -ra values <<<"$(tr -c 0-9 ' ' <<<"${pack#*:}")"
    for ((pair = 0; pair < pairs; pair++)); do
      GPUBENCH_KERNEL_CACHE=1 result --pack "$pack" --costs --quick --minutes 0.002 --batches 1 --tune none --sweep none --pack2 none \
        --no-compile-times --no-ceiling | jq .costs.verify.median_ms
      library_ms "${pack%%:*}" "${values[@]}"
    done | jq -cs 'range(0; length; 2) as $i | .[$i:$i + 2]' >"$work/pairs"
    summarize pairs "$pack, ms" '.[0]'
    summarize pairs "$pack, over the library" '.[0] / .[1]'
  done
}

compare() {
  local number kind options=(--quick --no-compile-times)
  slowed more-work-pack 'get_group_id(0) % 5 < 2'
  slowed third-pack 2
  start_neighbour
  for ((number = 0; number < 2 * pairs; number++)); do
    into=unchanged result "${options[@]}" >>"$work/unchanged.json"
    case $((number % 7)) in
      1 | 4) into=more-work result "${options[@]}" --pack "$work/more-work-pack" >>"$work/more-work.json" ;;
      2) into=third result "${options[@]}" --pack "$work/third-pack" >>"$work/third.json" ;;
      5) POCL_MAX_PTHREAD_COUNT=$(($(nproc) / 2)) into=half-machine result "${options[@]}" >>"$work/half-machine.json" ;;
    esac
  done
  stop_neighbour
  for kind in unchanged more-work third half-machine; do
    summarize "$kind.json" "$kind: Mhash/s" .raw.mhash_per_s
    summarize "$kind.json" "$kind: fraction of the ceiling" .ceiling.fraction
    alarms "$kind"
  done
}

# Counts guard's verdicts on a copy of a warpmix pack, and on one with a fifth more work. PAIRS is the number of runs of each.
guard() {
  local kind pair size=(--dataset-mib 128 --cache-mib 32)
  slowed old 0 "${size[@]}"
  slowed unchanged 0 "${size[@]}"
  slowed more-work 'get_group_id(0) % 5 == 0' "${size[@]}"
  start_neighbour
  for ((pair = 0; pair < pairs; pair++)); do
    for kind in unchanged more-work; do
      gpubench guard --json "$work/old" "$work/$kind" 2>"$work/log" >>"$work/$kind.json" || (($? > 3)) ||
        die "guard failed: $(tail -n 1 "$work/log")"
    done
  done
  stop_neighbour
  for kind in unchanged more-work; do
    echo "$kind: $(jq -rs 'group_by(.verdict) | map("\(length) \(.[0].verdict)") | join(", ")' "$work/$kind.json")"
    summarize "$kind.json" "$kind: ratio" '.relative.ratio // empty'
    summarize "$kind.json" "$kind: pairs of turns" '.relative.pairs // empty'
    summarize "$kind.json" "$kind: hashes compared" .compared_hashes
  done
}

# One sshd on loopback plays every host, so this machine's cores do the work of both ends. WAIT is the fixed wait in seconds.
fleet() {
  local pair count start sshd port=${PORT:-22422} wait=${WAIT:-30}
  [[ -x /usr/sbin/sshd ]] || die "the fleet's figure needs sshd (apt: openssh-server)."
  ((EUID != 0)) || mkdir -p /run/sshd
  mkdir -p "$work/stand-in/gpubench"
  printf '#!/bin/sh\nsleep %q; mkdir out; cp -r %q/results-* out\n' "$wait" "$root/src/test/resources/stored/schema-1" |
    install /dev/stdin "$work/stand-in/gpubench/gpubench"
  tar -czf "$work/bundle.tar.gz" -C "$work/stand-in" gpubench
  ssh-keygen -q -t ed25519 -N '' -f "$work/key"
  printf 'UserKnownHostsFile %s\nIdentitiesOnly yes\nIdentityFile %s\n' "$work/known" "$work/key" >"$work/ssh_config"
  /usr/sbin/sshd -D -f /dev/null -h "$work/key" -o "ListenAddress 127.0.0.1:$port" -o "AuthorizedKeysFile $work/key.pub" -o "SetEnv HOME=$work" \
    -o 'StrictModes no' -o 'PasswordAuthentication no' -o 'MaxStartups 100' -o 'PidFile none' &
  sshd=$!
  # shellcheck disable=SC2064 # The function's variables are gone by then.
  trap "kill $sshd; rm -rf '$work'" EXIT
  for ((pair = 0; pair < pairs; pair++)); do
    for count in 1 32; do
      seq -f "ssh://127.0.0.1:$port pod-%g" "$count" >"$work/hosts"
      rm -rf "$work/gpubench-fleet"
      start=$EPOCHREALTIME
      "$JAVA_HOME/bin/java" -jar "$jar" fleet --hosts "$work/hosts" --ssh-config "$work/ssh_config" --bundle "$work/bundle.tar.gz" --out "$work" &>"$work/log" ||
        die "the fleet failed: $(tail -n 1 "$work/log")"
      jq -n "$EPOCHREALTIME - $start"
    done | jq -cs . >>"$work/fleets"
  done
  summarize fleets "one host, seconds" '.[0]'
  summarize fleets "32 hosts, seconds" '.[1]'
  summarize fleets "32 hosts over one" '.[1] / .[0]'
}

parts=(gate quick commands rate inline families controls partial recompile serve scaling run study turns verifiers report compare guard fleet)
(($#)) || set -- "${parts[@]}"
for part; do
  [[ " ${parts[*]} " == *" $part "* && $part != *' '* ]] || die "no benchmark is called '$part'. Choose from: ${parts[*]}."
done
for part; do "$part"; done
