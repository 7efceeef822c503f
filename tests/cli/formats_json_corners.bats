#!/usr/bin/env bats
# JSON lines whose keys or values could mislead.

load helpers

@test "a key that a filter names comes back once, even after it was empty" {
	rows '{"user_agent":"","status":200}' '{"user_agent":"curl","status":200}' >log
	logsplit -w 'user_agent != "x"' log | logjoin | cmp - log
}

@test "a row does not depend on the lines before it" {
	local date time
	for date in '"2024-03-05"' '"x"' '""' '"-"' null '"2024-03-05 09:00:00"'; do
		for time in '"n/a"' '"10:00:00"' '""' '"2024-03-06 11:00:00"' null; do
			echo "{\"date\":$date,\"time\":$time}"
		done
	done >log
	round_trip log
	logsplit -t -c time,time_text,date <log >forward
	tac log | logsplit -t -c time,time_text,date | tac | diff - forward
	json time,time_text '{"date":"2024-03-05","time":"n/a"}' \
		'{"date":"2024-03-05","time":"10:00:00"}' '{"date":null,"time":"10:00:00"}' |
		is '2024-03-05T00:00:00Z|n/a' '2024-03-05T10:00:00Z|' '|10:00:00'
}

@test "a query may have its question mark" {
	json url '{"path":"/a","query":"?x=1"}' '{"path":"/a","query":"x=1"}' \
		'{"path":"/a?x=1","query":"?x=1"}' '{"path":"/a","query":"?"}' |
		is '/a?x=1' '/a?x=1' '/a?x=1' /a
}
