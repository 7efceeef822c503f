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

@test "a duration of unknown unit is not the common column" {
	json duration,duration_raw '{"duration":250}' '{"duration":"250ms"}' \
		'{"duration":250,"request_time":0.25}' '{"request":{"uri":"/"},"duration":2}' |
		is '|250' '0.25|' '0.25|250' '2|'
	rows '{"duration":250}' >log
	refuses 2 duration_raw logsplit -c duration log
	logsplit -t -c duration=duration_raw log | is 250
}

@test "weak names and numbers that are no time take no common column" {
	json time,time_text '{"time":1709000000,"@timestamp":"2024-03-05T10:00:00Z"}' \
		'{"time":250000000}' | is '2024-03-05T10:00:00Z|1709000000' '|250000000'
	json time,timestamp '{"ts":1709632800}' '{"timestamp":202403051000}' \
		'{"timestamp":"20240305100000"}' |
		is '2024-03-05T10:00:00Z|' '|202403051000' '|20240305100000'
	tail -n 1 log | logsplit -t -c time --time-format %Y%m%d%H%M%S | is 2024-03-05T10:00:00Z
	json host,host_2 '{"host":"filebeat-7","url":{"domain":"shop.example"}}' |
		is 'shop.example|filebeat-7'
}

@test "one key does not make a line CloudFront's" {
	local key
	for key in x-edge-id fle-x c-ip c-ipx x-edge-location; do
		echo "{\"$key\":1,\"x-edge-b\":2,\"url\":\"/a%20b\",\"myKey\":3,\"time\":\"2024-03-05 10:00\"}"
	done | logsplit -t -c url,myKey,time --input-tz +01:00 | uniq | is '/a%20b|3|2024-03-05T09:00:00Z'
	json url '{"c-ip":"192.0.2.1","cs-uri-stem":"/a%20b"}' | is '/a b'
}

@test "CloudFront's timestamps are the same from W3C and from JSON" {
	rows '#Fields: timestamp(ms) timestamp date time c-ip x-edge-location' \
		'1709632800123|1709632800|2024-03-05|10:00:00|192.0.2.1|FRA' >w3c
	round_trip w3c
	json time,timestamp '{"timestamp(ms)":"1709632800123","timestamp":"1709632800","date":"2024-03-05","time":"10:00:00","c-ip":"192.0.2.1","x-edge-location":"FRA"}' |
		is '2024-03-05T10:00:00.123Z|2024-03-05T10:00:00Z'
	diff <(logsplit -tH <w3c) <(logsplit -tH <log)
}

@test "long keys are shortened, and stay apart" {
	local long
	long=$(printf 'é%.0s' {1..3000})
	json status "{\"status\":200,\"h\":{\"${long}a\":1,\"${long}b\":{\"c\":2,\"d\":3}}}" | is 200
	logsplit -tH log | sed -n 1p | tr '\t' '\n' | LC_ALL=C grep -Ec '^h\.(é){110}_+[0-9a-f]{16}$' | is 3
}

@test "only the chosen columns count toward the limit" {
	awk 'BEGIN { for (i = 0; i < 4200; i++) printf "{\"status\":200,\"h\":{\"H%d\":[\"1\"]}}\n", i }' >log
	refuses 1 'choose columns with -c' logsplit log
	logsplit -c status,h.H4199 log | colsum -c status,h.H4199 | is '840000|1'
	logsplit -t -c status --sort h.H7 log | uniq -c | has '4200 200'
}

@test "a line may have 4,095 keys" {
	keys() { seq "$1" | sed 's/.*/"k&":1/' | paste -sd, | sed 's/.*/{&}/'; }
	keys 4095 | logsplit --strict | colsum -c k4095 | is 1
	keys 4096 >log
	refuses 1 'no more than 4095 keys' logsplit log
}

@test "the order of keys changes no value" {
	json agent,status,response,h.a,h.b '{"ua":"x","response":200,"h":{"a":1,"b":2}}' \
		'{"h":{"b":2,"a":1},"response":200,"ua":"x"}' '{"response":"ok","h":{"b":[2,3],"a":1},"ua":"x"}' \
		'{"response":"ok","ua":"x","h":{"a":1,"b":2}}' |
		is 'x|200|200|1|2' 'x|200|200|1|2' 'x||ok|1|[2,3]' 'x||ok|1|2'
	json agent '{"user-agent":"a","User-Agent":"b"}' '{"User-Agent":"b","user-agent":"a"}' | is b b
}
