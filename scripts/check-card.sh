#!/usr/bin/env bash
# Everything that needs a real card, the most valuable first. It goes on after a failure, and ends with a table of targets.
# usage: check-card.sh [OUT]      (default: card-check; inside the bundle, or beside a checkout's built bundle)
# docs/performance.md describes the variables that it reads.
set -uo pipefail

out=${1:-card-check}
pack=${PACK:-genesis-mh}
read -ra packs <<<"${PACKS-genesis-mh hourly tiny-mh ethash kawpow fishhash autolykos2 argon2 scrypt}"
read -ra families <<<"${FAMILIES-ethash kawpow fishhash autolykos2 argon2 scrypt}"
read -ra run_options <<<"${RUN_OPTIONS:-}"
pairs=${PAIRS:-7}
limit=${LIMIT_SECONDS:-470}
failed=()
unreached=()

die() { echo "check-card: $*" >&2; exit 2; }

[[ $limit =~ ^[1-9][0-9]*$ && $pairs =~ ^[1-9][0-9]*$ ]] || die "LIMIT_SECONDS and PAIRS must be whole numbers above 0."

bundle=$(dirname "$(readlink -f "$0")")
if [[ ! -d $bundle/runtime ]]; then
  archive=$bundle/../target/gpubench-linux-$(uname -m | sed s/x86_64/x64/).tar.gz
  [[ -r $archive ]] || die "there is no bundle. Run scripts/make-bundle.sh first."
  unpacked=$(mktemp -d) || exit 2
  trap 'rm -rf "$unpacked"' EXIT
  tar -xzf "$archive" -C "$unpacked" || exit 2
  bundle=$unpacked/gpubench
fi
gpubench=$bundle/gpubench
figures=("$bundle/runtime/bin/java" -jar "$bundle/gpubench-figures.jar")
mkdir -p "$out" || exit 2
# The table must never show what an earlier check left in this folder.
rm -f "$out"/{health,figures,figures-*,seconds-to-verdict,recompile,serve}.txt

# step NAME COMMAND...: keeps the output in OUT/NAME.txt. A step gets at most half the time, so that a hang cannot take it all.
step() {
  local name=$1 start=$SECONDS left=$((limit - SECONDS)) share=$((limit / 2 + 1)) status=0
  ((left > 0)) || { unreached+=("$name"); return; }
  timeout -k 10 $((left < share ? left : share)) "${@:2}" >"$out/$name.txt" 2>&1 || status=$?
  if ((status == 0)); then
    echo "$name: ok ($((SECONDS - start)) s)"
  elif ((status == 124 && left < share)); then
    unreached+=("$name")
  else
    echo "$name: status $status ($((SECONDS - start)) s), see $out/$name.txt"
    failed+=("$name")
  fi
}

# run_step NAME ARGUMENT...: a step of gpubench with RUN_OPTIONS. Each replaces the same option among the arguments,
# since gpubench refuses an option that is given twice.
run_step() {
  local word replaced=0 kept=()
  for word in "${@:2}"; do
    if [[ $word == --* ]]; then
      replaced=0
      [[ " ${run_options[*]%%=*} " != *" $word "* ]] || replaced=1
    fi
    ((replaced)) || kept+=("$word")
  done
  step "$1" "$gpubench" "${kept[@]}" "${run_options[@]}"
}

# Prints each lane that has a GPU. CUDA counts only where a compiler is listed under the card.
usable_lanes() {
  grep -A 1 '^  cuda [0-9]*: ' "$out/devices.txt" | grep -q '^    compiler: ' && echo cuda
  grep '^  opencl [0-9]*: ' "$out/devices.txt" | grep -qvE '\((CPU|not a GPU)\), driver ' && echo opencl
}

# median STEP FIGURE [SCALE]: prints what that step measured, if it got so far.
median() {
  awk -F ': median |, quartiles' -v figure="$2" -v scale="${3:-1}" '$1 == figure { print $2 / scale }' "$out/$1.txt" 2>/dev/null
}

# target FIGURE MEASURED TARGET PUBLISHED: a target is "at least N" or "at most N".
target() {
  local verdict=
  [[ -z $2 || -z $3 ]] || verdict=$(awk -v value="$2" -v target="$3" \
    'BEGIN { split(target, word); print (word[2] == "least" ? value >= word[3] : value <= word[3]) ? "met" : "MISSED" }')
  printf '| %s | %s | %s | %s | %s |\n' "$1" "${2:-not measured}" "$3" "$verdict" "${4:-}"
}

step devices "$gpubench" devices
read -ra lanes <<<"${LANES:-$(usable_lanes | xargs)}"
((${#lanes[@]})) || { cat "$out/devices.txt" >&2; die "no lane has a usable GPU. Follow the advice above, or name a lane in LANES."; }
lane=${lanes[0]}

step health "$gpubench" health --lane "$lane" --seconds 20 --out "$out"
run_step row --lane "$lane" --pack "$pack" --minutes 1 --out "$out"
step figures "${figures[@]}" --lane "$lane" --pack "$pack" --pairs "$pairs" --hosts "$bundle/hosts"
# shellcheck disable=SC2016 # The inner shell expands these.
step seconds-to-verdict bash -c 'for _ in $(seq "$0"); do TIMEFORMAT=%R; took=$({ time "$@" &>/dev/null; } 2>&1) || exit; echo "$took"; done' \
  "$pairs" "$gpubench" gate --lane "$lane" --pack "$pack"
for family in "${families[@]}"; do
  rival=$(printenv "${family^^}_RIVAL")
  step "figures-${family##*/}" "${figures[@]}" --lane "$lane" --pack "$family" --pairs "$pairs" ${rival:+--rival "$rival"}
done

brief=(--pack "$pack" --quick --pack2 none --out "$out/brief")
for other in "${lanes[@]:1}"; do
  step "health-$other" "$gpubench" health --lane "$other" --seconds 1 --out "$out"
  run_step "run-$other" --lane "$other" --sweep none "${brief[@]}"
done
for family in "${families[@]}"; do
  run_step "row-${family##*/}" --lane "$lane" --pack "$family" --quick --pack2 none --out "$out"
done
for binding in jni panama; do
  for each in "${lanes[@]}"; do
    for gated in "${packs[@]}"; do
      step "gate-$each-$binding-${gated##*/}" "$gpubench" gate --lane "$each" --binding "$binding" --pack "$gated"
    done
  done
done
step recompile "$gpubench" recompile --lane "$lane" --pack "$pack" --binding both --period 3m
step programs "$gpubench" gate --lane "$lane" --pack "$pack" --programs 20 --out "$out"
step serve "${figures[@]}" --lane "$lane" --pack "$pack" --pairs 2 --serve
run_step study study "$pack" --lane "$lane" --stored 0,50,90 --memory 64 --out "$out"
run_step sweep --lane "$lane" --binding jni --sweep auto "${brief[@]}"

echo
cat "$out"/{health,figures,recompile,serve}.txt "$out/results.md" 2>/dev/null
echo
((${#unreached[@]} == 0)) || echo "no time was left for: ${unreached[*]}. Raise LIMIT_SECONDS to reach them."
((${#failed[@]} == 0)) || echo "failed: ${failed[*]}"
grep "^  $lane [0-9]*: " "$out/devices.txt"
echo
echo '| figure | median | target on an H100 | | published |'
echo '|---|---|---|---|---|'
target "probe, G reads/s" "$(median figures 'probe, million reads/s' 1000)" "at least 28" "H100 28.75 (NVIDIA/cuCollections, pull request 573)"
target "${pack##*/} over the probe" "$(median figures 'hash reads / probe')" "at least 0.95"
target "Ethash over streaming" "$(median figures-ethash 'hash bytes / streaming')" "at least 0.90"
target "Ethash, Mhash/s" "$(median figures-ethash Mhash/s)" "" "RTX 4090 127, RTX 3090 120, RX 7900 XTX 102 (2miners/2cryptocalc-hashrates)"
target "KawPow over KAWPOW_RIVAL" "$(median figures-kawpow 'hash / rival')" "at least 1.00"
target "KawPow, Mhash/s" "$(median figures-kawpow Mhash/s)" "" "RTX 4090 65, RTX 3090 59, RX 7900 XTX 62 (the same)"
for family in fishhash autolykos2 argon2 scrypt; do
  target "$family over the probe" "$(median "figures-$family" 'hash reads / probe')" "at least 0.90"
done
for family in fishhash autolykos2 argon2; do
  target "$family over ${family^^}_RIVAL" "$(median "figures-$family" 'hash / rival')" "at least 1.00"
done
# scrypt should reach twice the rate of hashcat, whether hashcat runs here as the rival or not.
target "scrypt over SCRYPT_RIVAL" "$(median figures-scrypt 'hash / rival')" "at least 2.00"
target "scrypt, hash/s" "$(median figures-scrypt Mhash/s 0.000001)" "at least $((2 * 8456))" "hashcat 6.2.6: H100 PCIe 8456, RTX 4090 7126 (dosoos/hashcat_speeds)"
target "seconds to the gate's verdict" "$(sort -n "$out/seconds-to-verdict.txt" 2>/dev/null | awk '{ at[NR] = $1 } END { if (NR) print (at[int((NR + 1) / 2)] + at[int(NR / 2) + 1]) / 2 }')" "at most 3"
((${#failed[@]} + ${#unreached[@]} == 0))
