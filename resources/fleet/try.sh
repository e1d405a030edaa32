#!/usr/bin/env bash
# Runs Redis and three gateways on this machine, shows that they share one limit, and serves until
# Ctrl-C. It keeps nothing. The gateways take ports FIRST_PORT to FIRST_PORT + 5, and Redis the next.
#
#   resources/fleet/try.sh [FIRST_PORT]
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
readonly root sluiced=${SLUICED:-$root/build/bin/sluiced}
declare -ri first=${1:-8080}
declare -ri redis_port=$((first + 6))
[[ -x $sluiced ]] || { echo "$sluiced is missing: run ./dev build first" >&2; exit 1; }

state=$(mktemp -d)
declare -a gateways=()
declare -i redis=0
stop() {
  # The gateways go first, so that they can sign off.
  if kill "${gateways[@]}" 2>/dev/null; then wait "${gateways[@]}" || true; fi
  ((redis == 0)) || kill "$redis" 2>/dev/null || true
  rm -rf "$state"
}
trap stop EXIT

# Waits for process $1 to write $2 to the log $3.
await() {
  until grep -qs "$2" "$3"; do
    kill -0 "$1" 2>/dev/null || { cat "$3" >&2; exit 1; }
    sleep 0.1
  done
}

redis-server --bind 127.0.0.1 --port "$redis_port" --save '' --dir "$state" >"$state/redis.log" &
redis=$!
await "$redis" 'Ready to accept' "$state/redis.log"

export SLUICE_ADMIN_TOKEN=${SLUICE_ADMIN_TOKEN:-$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')}
for i in 0 1 2; do
  "$sluiced" serve --config "$root/resources/configs/fleet.toml" --state-dir "$state/$i" \
    --store "redis://127.0.0.1:$redis_port" \
    --listen $((first + 2 * i)) --admin-listen $((first + 2 * i + 1)) &>"$state/$i.log" &
  gateways+=($!)
  await $! 'admin API is' "$state/$i.log"
done

echo "Twelve requests, to each gateway in turn, under one limit of 10 a minute:"
for i in {0..11}; do
  curl -s -o /dev/null -w '  port %{remote_port}: %{http_code}\n' \
    "127.0.0.1:$((first + 2 * (i % 3)))/v1/completions" -d '{"prompt": "hello", "max_tokens": 1}'
done

cat <<TEXT

Watch the fleet:  SLUICE_ADMIN_TOKEN=$SLUICE_ADMIN_TOKEN $root/build/bin/sluice --connect http://127.0.0.1:$((first + 1))
Freeze Redis:     kill -STOP $redis      and thaw it: kill -CONT $redis
Empty it:         redis-cli -p $redis_port FLUSHALL
Ctrl-C stops everything.
TEXT
wait "${gateways[@]}"
