#!/usr/bin/env bats
# The progress line. Work is made long by stalling a pipe until the line has been seen.

load helpers

# watch NAME REGEX SCRIPT: in the background, so that all share the second before progress shows.
watch() {
	"$BATS_TEST_DIRNAME/watch_terminal.py" "$2" "$3" >"$1.raw" 3>&- &
	WATCHERS+=("$!")
}

await_watchers() {
	for watcher in "${WATCHERS[@]}"; do
		wait "$watcher" || { tail -c 200 ./*.raw | cat -v && false; }
	done
}

# What stays on the screen, given that a carriage return starts a line afresh.
left_of() {
	sed 's/\r$//; s/.*\r//; s/\x1b\[K//' "$1.raw" | tr -s ' ' | sed 's/^ //'
}

# As the line gives a size of 1 MB or more.
megabytes() {
	cat "$@" | wc -c | awk '{ printf(($1 < 9.95e6 ? "%.1f MB" : "%.0f MB"), $1 / 1e6) }'
}

@test "long work shows how far it has come, once for a pipeline, and leaves nothing behind" {
	needs_no_sanitizer
	local rate='[0-9.]+ .?B/s' hold='{ stall; cat >/dev/null; }'
	fixture large
	head -n 9000 large.log >small.log
	lines last | logsplit >last.gz
	gzip -1 <large.log >log.gz
	logsplit --level 1 -d cols large.log
	logstore add --level 1 store large.log

	watch gzip "logsplit: [0-9]+% of $(megabytes log.gz log.gz), $rate, [0-9a-z ]+ left" \
	    "logsplit -j 1 --level 0 log.gz log.gz | $hold"
	watch store "colcat: [0-9]+% of .* left" "colcat -j 1 -z --level 0 store store | $hold"
	watch directory "colcat: [0-9]+% of .* left" "colcat -j 1 -z --level 0 -c ip cols cols | $hold"
	watch pipes "B read, $rate, [0-9]+ s so far(.|\n)*so far(.|\n)*so far" \
	    '{ cat large.log; stall; } | logsplit | colcount --rows -t'
	watch rows 'colcat: .* so far' \
	    "{ cat large.gz; stall; cat last.gz; } | colcat -t -c url -w \"url == '/last'\""
	watch add 'logstore: .* so far' '{ cat small.log; stall; } | logstore add fed'
	watch narrow 'colcount: ' 'stty cols 20; { cat large.gz; stall; } | colcount --rows -t'
	# These last as long as one that began before them takes to show its line three times.
	local slow='{ cat large.gz; until [ -s pipes.raw ]; do sleep 0.1; done; } | colcount --rows -t'
	watch pager 270000 "stty -icanon; $slow"
	watch background 270000 "set -m; $slow & wait"
	await_watchers

	for name in gzip store directory add; do
		left_of $name | tr -d '\n' | is
	done
	cat pager.raw background.raw | sed -n /colcount:/p | is
	left_of pipes | is 270000
	left_of rows | is /last
	grep -aoE '(logsplit|colcount): ' pipes.raw | head -n 3 | sort -u | wc -l | is 1
	grep -aoE $'colcount[^\e]*' narrow.raw | awk '{ print length }' | sort -u | is 19
}

# Small enough for the sanitizers, whose findings end a script with a failure.
@test "the thread that draws runs beside the workers, and stops for rows, answers and the end" {
	fixture sample
	logstore add store access.log
	lines last | logsplit >last.gz
	local slow='{ cat access.gz; stall; cat days.gz; }'

	watch rows 'colcat: .* so far' \
	    "{ cat days.gz; stall; cat last.gz; } | colcat -j 3 -t -c url -w \"url == '/last'\""
	watch answer 'colcount: .* so far' "$slow | colcount -j 3 --rows -t cols store -"
	watch report 'logreport: .* so far' "$slow | logreport -j 3 -o report.html cols store -"
	watch add 'logstore: .* so far' '{ cat access.log; stall; } | logstore add -j 3 fed'
	await_watchers
	left_of rows | is /last
	left_of answer | is 8000
	{ left_of report && left_of add; } | tr -d '\n' | is
}
