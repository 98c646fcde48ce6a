#!/bin/sh
# The images' entry point. RunPod starts a container again when its command ends, and offers SSH only if the container
# does. So on a pod this starts sshd, runs the command once, and then stays, so that the results can be fetched.
set -u

[ -n "${RUNPOD_POD_ID:-}${PUBLIC_KEY:-}" ] || exec "$@"

if [ -n "${PUBLIC_KEY:-}" ]; then
  (umask 077 && mkdir -p "$HOME/.ssh" && touch "$HOME/.ssh/authorized_keys")
  grep -qxF -- "$PUBLIC_KEY" "$HOME/.ssh/authorized_keys" || printf '%s\n' "$PUBLIC_KEY" >>"$HOME/.ssh/authorized_keys"
  { ssh-keygen -A && service ssh start; } || echo "gpubench: sshd did not start." >&2
else
  echo "gpubench: there is no PUBLIC_KEY, so there is no sshd. Add your key to the pod, or set UPLOAD_URL." >&2
fi

# The first process of a container gets no signal that it does not trap.
child=
trap '[ -z "$child" ] || { kill "$child"; wait "$child"; }; exit 143' TERM INT

# The mark lies in the folder that outlives a restart. It comes first, so that not even a run that crashes is repeated.
mark=.gpubench-ran-${RUNPOD_POD_ID:-here}
if (set -C && : >"$mark") 2>/dev/null; then
  "$@" &
  child=$!
  wait "$child"
  echo "gpubench: the command ended with status $?."
else
  echo "gpubench: not started, since $PWD/$mark exists or cannot be made. Delete it to run again at the next start."
fi

echo "gpubench: the results are in $PWD. The pod is billed until you stop it."
sleep infinity &
child=$!
wait "$child"
