#!/bin/sh
# Starts both servers from the folder of binaries in $1. The terminal is the worldserver's console.
set -eu
bin=$1

"$bin/authserver" </dev/null &
auth=$!
trap 'kill "$auth" 2>/dev/null || true; wait "$auth"' EXIT

# A background job has no terminal of its own, so the worldserver gets ours through descriptor 3.
exec 3<&0
"$bin/worldserver" <&3 &
world=$!
trap 'kill "$world" 2>/dev/null || true' INT TERM HUP

cat <<TEXT

To join, run each of these in a terminal of its own, and type "look":

    $bin/worldclient play Ann secret1
    $bin/worldclient play Bob secret2

Type "help" here for the console's commands. Ctrl-C saves and stops both servers.

TEXT

# Neither is of use without the other.
while kill -0 "$world" 2>/dev/null && kill -0 "$auth" 2>/dev/null; do
    sleep 0.2 || true
done
kill "$world" 2>/dev/null || true
wait "$world"
