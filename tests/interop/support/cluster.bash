# What the tests of the recipes for many machines share. Every server listens on loopback only.
# shellcheck disable=SC2034

EXAMPLES=$ROOT/man/examples
# The pattern has braces and a dollar, which must reach the workers as they are.
QUESTION=(--tz Asia/Kolkata -k "day(time),class(status)" -w "not url ~ '[0-9]{3}$' or ip == '{}'"
	-a 'count,pct,sum:bytes,distinct:ip,approx:url,p99:bytes,min:time,max:duration')
SERVERS=()

# Twenty days, of which only the last few have a duration.
make_store() {
	loggen -n 30000 --days 16 --start 2026-01-01T00:00:00Z >early.log
	loggen -n 8000 --days 4 --start 2026-01-17T00:00:00Z -f alb >late.log
	logstore add "the store" early.log late.log
	colgroup "${QUESTION[@]}" "the store" >expected
	[[ $(colgroup --partial "the store" | colgroup --merge) == 38000 ]]
}

# A colgroup that notes the worker that runs each task. Given the file stall, a task of worker 1
# writes half of its partial and then waits to be killed.
watch_tasks() {
	mkdir bin
	cat >bin/colgroup <<-END
		#!/bin/bash
		[[ -z \${WORKER-} ]] || echo "\$WORKER" >>"$PWD/tasks"
		if [[ \${WORKER-} == 1 && -e "$PWD/stall" ]]; then
			"$BIN/colgroup" "\$@" >"$PWD/whole"
			head -c \$((\$(wc -c <"$PWD/whole") / 2)) "$PWD/whole"
			touch "$PWD/stalled"
			exec sleep 600
		fi
		exec "$BIN/colgroup" "\$@"
	END
	chmod +x bin/colgroup
	PATH=$PWD/bin:$PATH
}

free_port() {
	python3 -c 'import socket
with socket.create_server(("127.0.0.1", 0)) as server: print(server.getsockname()[1])'
}

# serve LOG COMMAND...: runs it until the test ends, and adds it to SERVERS.
serve() {
	"${@:2}" >"$1" 2>&1 </dev/null 3>&- &
	SERVERS+=($!)
}

# patiently COMMAND...: as eventually, for as long as a busy machine needs to start a JVM.
patiently() {
	local deadline=$((SECONDS + 300))
	until "$@"; do
		((SECONDS < deadline)) || { echo "never came true: $*" >&2 && return 1; }
		sleep 0.2
	done
}

# Stops them, so that none can start another, and lists them.
freeze_family() {
	local child
	kill -STOP "$1" 2>/dev/null || return 0
	echo "$1"
	for child in $(pgrep -P "$1"); do
		freeze_family "$child"
	done
}

# kill_family PID: it and its descendants die at once, as in a machine that fails.
kill_family() {
	freeze_family "$1" | xargs -r kill -KILL
}

teardown() {
	local server
	for server in $(jobs -pr); do
		kill_family "$server"
	done
	rm -rf "$TEST_HOME"
}
