#!/bin/sh
# What a fleet does on a host. Everything that it writes or removes lies in its own folder. The run adds only the
# device's lock, which must lie where a run started by hand looks for it, and a rescued copy if this disk fills up.
# usage: host.sh VERB PARENT JOB [ARGUMENT...]      (an empty PARENT is the home folder)
set -u
verb=$1
parent=${2:-$HOME}
id=$3
shift 3
case $parent in /*) ;; \~) parent=$HOME ;; *) parent=$HOME/${parent#\~/} ;; esac
own=$parent/gpubench-fleet
job=$own/jobs/$id

# A login script may have printed anything before this line.
printf '\ngpubench-reply\n'

# A process id alone may have gone to another program since.
alive() { [ -s "$job/$1" ] && grep -qsaF -- "$id" "/proc/$(cat "$job/$1")/cmdline"; }
running() { [ ! -s "$job/status" ] && { alive keeper.pid || alive run.pid; }; }

# probe SHA256...
probe() {
  echo "system $(uname -sm)"
  for tool in tar gzip sha256sum timeout setsid; do command -v "$tool" >/dev/null || echo "lacks $tool"; done
  nearest=$own
  while [ ! -d "$nearest" ]; do nearest=$(dirname -- "$nearest"); done
  df -Pk -- "$nearest" | sed -n '2s/.* \([0-9][0-9]*\)  *[0-9-][0-9]*%* \/.*/free \1/p'
  for sum; do [ ! -d "$own/store/$sum" ] || echo "has $sum"; done
}

# receive SHA256: an archive on standard input. It appears whole or not at all, even to another host with the same home.
receive() {
  part=$own/store/part-$id
  trap 'rm -rf -- "$part"' EXIT
  trap 'exit 1' HUP PIPE TERM
  rm -rf -- "$part" && mkdir -p -- "$part/files" && cd -- "$part" && cat >archive || exit
  [ "$(sha256sum <archive)" = "$1  -" ] || { echo "the file arrived damaged" >&2; exit 1; }
  tar -xzf archive --no-same-owner -C files || exit
  mv -T files "../$1" 2>/dev/null || [ -d "../$1" ]
}

# work SECONDS BUNDLE LABEL OPTION...: the run itself, or the study or health check that the first option names, at most once for each job.
work() {
  cd -- "$job" && mkdir tmp || exit
  seconds=$1 bundle=$2 label=$3
  shift 3
  command=run
  case ${1:-} in study | health) command=$1 && shift ;; esac
  unset PACK PACK2 MINUTES ITER LABEL CUDA_ARCH UPLOAD_URL UPLOAD_TOKEN
  export TMPDIR="$job/tmp"
  timeout -k 15 "$seconds" env "GPUBENCH_JOB=$id" "../../store/$bundle/gpubench/gpubench" "$command" --out=out "--label=$label" "$@" </dev/null >>log 2>&1 &
  run=$!
  echo "$run" >run.pid
  # Slurm signals this shell too, and would kill the run before it has saved if the shell ended first.
  trap 'signalled=yes; kill -TERM "$run" 2>/dev/null' TERM
  while signalled=; wait "$run"; status=$?; [ -n "$signalled" ]; do :; done
  echo "$status" >status
  return "$status"
}

# start SCRIPT ARGUMENT...: work, in a session that outlives the connection. SCRIPT is this text.
start() {
  mkdir -p -- "$job" && cd -- "$job" || exit
  [ ! -e keeper.pid ] || return 0
  printf '%s' "$1" >host.sh || exit
  shift
  setsid sh host.sh work "$parent" "$id" "$@" </dev/null >/dev/null 2>>log &
  echo $! >keeper.pid
}

# granted SECONDS BUNDLE LABEL OPTION...: work, as a Slurm job. The node's name completes the label.
granted() {
  if [ -z "${SLURM_JOB_GPUS:-}${CUDA_VISIBLE_DEVICES:-}${ROCR_VISIBLE_DEVICES:-}" ]; then
    export CUDA_VISIBLE_DEVICES=-1 ROCR_VISIBLE_DEVICES=-1
  fi
  # Slurm counts cards in the bus's order. AMD's driver would apply its second list to what the first has left.
  export CUDA_DEVICE_ORDER=PCI_BUS_ID
  [ -z "${ROCR_VISIBLE_DEVICES:-}" ] || unset GPU_DEVICE_ORDINAL
  seconds=$1 bundle=$2 label=$3$SLURMD_NODENAME
  shift 3
  work "$seconds" "$bundle" "$label" "$@"
}

# poll SECONDS: waits up to that long for the end.
poll() {
  waited=0
  while [ "$waited" -lt "$1" ] && running; do
    sleep 1
    waited=$((waited + 1))
  done
  if running; then echo "state running"; elif [ -e "$job/keeper.pid" ]; then echo "state ended"; else echo "state absent"; fi
  cd -- "$job" 2>/dev/null || return 0
  sed 's/^/exit /' status 2>/dev/null
  cat out/*/progress.txt 2>/dev/null
  tail -qn 12 log slurm.log 2>/dev/null | cut -c1-1000 | sed 's/^/log /'
}

stop() { if alive run.pid; then kill -TERM "$(cat "$job/run.pid")"; fi; }

# fetch: the log and the results as a tar. A run whose disk filled has rescued its folder under the job's name.
fetch() {
  cd -- "$job" && mkdir -p out && : >>log || exit
  set -- log out
  for place in "$HOME" /dev/shm; do
    for copy in "$place/gpubench-rescued-$id" "$place/gpubench-rescued-$id"-*; do
      [ -z "$(find "$copy" -prune -type d -user "$(id -u)" 2>/dev/null)" ] || set -- "$@" -C "$place" "${copy##*/}"
    done
  done
  tar -cf - "$@"
}

clean() { rm -rf -- "$job"; }

case $verb in
probe) probe "$@" ;;
receive) receive "$@" ;;
work) work "$@" ;;
start) start "$@" ;;
granted) granted "$@" ;;
poll) poll "$@" ;;
stop) stop ;;
fetch) fetch ;;
clean) clean ;;
esac
