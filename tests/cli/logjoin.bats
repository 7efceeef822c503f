#!/usr/bin/env bats
# The log comes back byte for byte.

load helpers

@test "from a file, a pipe, a directory and a directory with dictionaries" {
	fixture sample
	logsplit -d ids --dict url,referer,agent access.log
	for input in access.gz days.gz cols ids; do
		logjoin "$input" | cmp - access.log
	done
	logjoin < <(cat access.gz) | cmp - access.log
}

@test "from one layout turned into the other" {
	{ echo '# note' && lines 1 && echo hello && lines 2 | head -c -1; } >mixed.log
	logsplit mixed.log | colcat -d cols
	colcat -z cols | logjoin | cmp - mixed.log
}

@test "several logs come back one after another" {
	lines 1 2 >a.log
	lines 3 >b.log
	logsplit a.log b.log | logjoin | cmp - <(cat a.log b.log)
}

@test "filtered or ordered, a last line with no newline is not spliced to the next" {
	lines 2 | head -c -1 >a.log
	lines 1 >b.log
	logsplit a.log b.log | logjoin -s url | is "$(lines 1)" "$(lines 2)"
	logsplit a.log b.log | logjoin -w 'status == 200' | is "$(lines 2)" "$(lines 1)"
}

@test "filters, order and limit choose lines" {
	fixture sample
	colfilter 'ip == 192.0.2.7' access.gz | logjoin | cmp - <(grep '^192.0.2.7 ' access.log)
	logjoin -w 'status >= 500' cols | cmp - <(grep '" 50[03] ' access.log)
	logjoin -s -time -n 3 days.gz | cmp - <(tail -3 access.log | tac)
}

@test "input that lacks a column is refused" {
	fixture sample
	colcat -z -c ip,url access.gz >some.gz
	refuses 1 '^logjoin: ' logjoin some.gz
	refuses 1 '^logjoin: ' logjoin access.log
	rm cols/agent.gz
	refuses 1 agent logjoin cols
}

@test "ids are not passed off as the log" {
	fixture sample
	coldict -k url url.dict.gz access.gz >ids.gz
	refuses 1 url logjoin ids.gz
	coldict --decode -k url url.dict.gz ids.gz | logjoin | cmp - access.log
}

@test "damaged and random logs come back, and their lines add up" {
	python3 "$ROOT/tests/reference/round_trip.py" --seed "${SEED:-1}" --logs 10 logs
}
