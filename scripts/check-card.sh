#!/usr/bin/env bash
# Everything that needs a real card, from the bundle, in under 8 minutes. It goes on after a failure and lists them all.
# usage: check-card.sh [OUT]      (default: card-check; inside the bundle, or beside a checkout's built bundle)
# LANES, PACK, PACKS, FAMILIES, PAIRS and RUN_OPTIONS change what is run.
set -uo pipefail

out=${1:-card-check}
read -ra lanes <<<"${LANES:-cuda opencl}"
read -ra packs <<<"${PACKS:-genesis-mh hourly tiny-mh ethash kawpow}"
read -ra run_options <<<"${RUN_OPTIONS:-}"
export PACK=${PACK:-genesis-mh}
pairs=${PAIRS:-7}
deadline=$((SECONDS + 470))
failed=()

bundle=$(dirname "$(readlink -f "$0")")
if [[ ! -d $bundle/runtime ]]; then
  archive=$bundle/../target/gpubench-linux-x64.tar.gz
  [[ -r $archive ]] || { echo "check-card: there is no bundle. Run scripts/make-bundle.sh first." >&2; exit 2; }
  unpacked=$(mktemp -d) || exit 2
  trap 'rm -rf "$unpacked"' EXIT
  tar -xzf "$archive" -C "$unpacked" || exit 2
  bundle=$unpacked/gpubench
fi
gpubench=$bundle/gpubench
mkdir -p "$out" || exit 2

# step NAME COMMAND...: keeps the output in OUT/NAME.txt.
step() {
  local name=$1 start=$SECONDS verdict=ok
  if ((SECONDS >= deadline)); then
    verdict="no time was left"
  else
    timeout $((deadline - SECONDS)) "${@:2}" >"$out/$name.txt" 2>&1 || verdict="status $?, see $out/$name.txt"
  fi
  [[ $verdict == ok ]] || failed+=("$name")
  echo "$name: $verdict ($((SECONDS - start)) s)"
}

step devices "$gpubench" devices
for lane in "${lanes[@]}"; do
  for binding in panama jni; do
    for pack in "${packs[@]}"; do
      step "gate-$lane-$binding-${pack##*/}" "$gpubench" gate --lane "$lane" --binding "$binding" --pack "$pack"
    done
  done
done

# The row and the figures come next, as the parts least fit to be cut off.
step row "$gpubench" --lane "${lanes[0]}" --minutes 1 --out "$out" "${run_options[@]}"
step figures "$bundle/runtime/bin/java" -cp "$bundle/gpubench.jar" gpubench.figures.Figures \
  --lane "${lanes[0]}" --pack "$PACK" --pairs "$pairs" --hosts "$bundle/hosts"
# shellcheck disable=SC2016 # The inner shell expands these.
step seconds-to-verdict bash -c 'TIMEFORMAT=%R; for _ in $(seq "$0"); do time "$@" &>/dev/null || exit; done' \
  "$pairs" "$gpubench" gate --lane "${lanes[0]}"

step recompile "$gpubench" recompile --lane "${lanes[0]}" --binding both --period 3m
step programs "$gpubench" gate --lane "${lanes[0]}" --programs 20 --out "$out"
step serve "$bundle/runtime/bin/java" -cp "$bundle/gpubench.jar" gpubench.figures.Figures \
  --lane "${lanes[0]}" --pack "$PACK" --pairs 2 --serve

for pack in ${FAMILIES-ethash kawpow}; do
  step "row-$pack" "$gpubench" --lane "${lanes[0]}" --pack "$pack" --quick --pack2 none --out "$out" "${run_options[@]}"
done

brief=(--quick --pack2 none --out "$out/brief" "${run_options[@]}")
step sweep "$gpubench" --lane "${lanes[0]}" --binding jni --sweep auto "${brief[@]}"
for lane in "${lanes[@]:1}"; do
  for binding in panama jni; do
    step "run-$lane-$binding" "$gpubench" --lane "$lane" --binding "$binding" --sweep none "${brief[@]}"
  done
done

echo
cat "$out"/{figures,recompile,serve}.txt "$out/results.md" 2>/dev/null
echo "seconds from start to the gate's verdict: $(sort -n "$out/seconds-to-verdict.txt" 2>/dev/null | xargs)"
grep -rE '"peak_(host|device)_mib"' "$out" --include=result.json
((${#failed[@]} == 0)) || { echo "failed: ${failed[*]}"; exit 1; }
