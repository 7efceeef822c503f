#!/usr/bin/env bats
# A store of logs in several formats.

load helpers
load store_helpers

w3c() {
	printf '#Version: 1.0\n#Fields: %s\n' "$1"
	printf '%s\n' "${@:2}"
}

@test "W3C files that share a header are both taken" {
	w3c 'date time cs-uri-stem sc-status' '2024-03-05 10:00:00 /1 200' >a
	w3c 'date time cs-uri-stem sc-status' '2024-03-06 10:00:00 /2 200' >b
	logstore add store a
	logstore add store a b
	urls | is '/1 /2'
	logjoin store | cmp - <(cat a b)
}

@test "a W3C log is resumed under the header that was taken earlier" {
	w3c 'date time cs-uri-stem sc-status' '2024-03-05 10:00:00 /1 200' >log
	w3c 'sc-status cs-uri-stem date time' '404 /2 2024-03-05 11:00:00' >>log
	logstore add store log
	echo '500 /3 2024-03-05 12:00:00' >>log
	logstore add store log
	colcat -c url,status store | is '/1|200' '/2|404' '/3|500'
	holds log
}

@test "rows with no time are kept, and never expire" {
	printf '%s\n' '{"url":"/1","time":"2024-03-05T10:00:00.250Z"}' '{"url":"/2"}' >log
	logstore add store log
	colcat -c url -w "time == ''" store | is /2
	colcat -c url -w 'time > 2024-03-05T10:00:00.1Z' store | is /1
	figure files colcat --since 2024-01-01 store | is 1
	logstore expire --before 2025-01-01 store
	logstore add store <(cat log)
	holds <(tail -n 1 log)
}

@test "formats, and the types of a column, may differ within a partition" {
	local format
	for format in combined alb cloudfront json; do
		loggen -f "$format" -n 300 --days 2 >"$format.log"
		logstore add store "$format.log"
	done
	for value in 1 1.50 '"word"' null; do
		echo "{\"time\":\"2026-01-05T10:00:00Z\",\"source\":$value}" >"odd$value.log"
		logstore add --source web store "odd$value.log"
	done
	holds ./*.log
	colcount --rows store | is 1204
	colcat -c source,source_2 -w "source_2 != ''" store | is '1|web' '1.50|web' 'word|web' '|web'
	is_tidy
}

@test "a log with more cells than a block holds is taken once" {
	awk 'BEGIN { for (i = 0; i < 9000; i++) printf "{\"k%d\":%d}\n", i % 3000, i }' >wide
	lines 1 >after
	logstore add store wide after
	head -n 8000 wide | logstore add store -
	holds wide after
}

@test "a log with too many columns is refused alone" {
	awk 'BEGIN { for (i = 0; i < 5000; i++) printf "{\"k%d\":%d}\n", i, i }' >wide
	lines 1 >before
	lines 2 >after
	refuses 1 'wide: .*4096 columns' logstore add store before wide after
	holds before after
	colfilter 'status == 200' store | colcount --rows | is 2
	head -n 4070 wide >allowed
	lines 3 >next
	logstore add store allowed next
	holds before after allowed next
}
