#!/usr/bin/env bats
# JSON lines.
# shellcheck disable=SC1003

load helpers

SAMPLES=$BATS_TEST_DIRNAME/samples

@test "nginx's JSON from a template" {
	json status,agent,upstream '{"status":"200","ua":"caf\xC3\xA9","upstream":-}' | is '200|café|'
	json status,a,b '{"status":000,"a":,"b":0.1, 0.2 : -}' | is '000||0.1, 0.2 : -'
}

@test "keys and types that come late" {
	{ printf '{"dur":1}\n%.0s' {1..30000} && echo '{"x":{"y":"z"},"dur":1.5}'; } >log
	logsplit log | colsum -c dur | is 30001.5
	logsplit -t -c x.y -w "x.y != ''" log | is z
	json a '{"a":1}' '{"a":"x"}' '{"a":null}' '{"a":[1, 2]}' '{"a":["y"]}' '{"a":true}' '{"a":{}}' '{}' |
		is 1 x '' '[1, 2]' y true '' ''
}

@test "every way to escape gives one value" {
	json u '{"u":"/é&😀\""}' '{"u":"\/\u00e9&\ud83d\ude00\""}' '{"u":"/\u00E9\u0026😀\u0022"}' |
		uniq -c | has '^ *3 /é&😀"$'
	json u '{"u":"a\tb\u0000\\"}' '{"u":"null"}' | is 'a\tb\x00\\' null
}

@test "the vendors' keys" {
	logsplit -t -c time,ip,host,agent,duration "$SAMPLES"/{caddy,traefik-json,cloudflare,google}.log | is \
		'2026-03-03T13:05:09Z|192.0.2.7|example.com|demo/1.0 (x)|0.25' \
		'2026-03-03T13:05:10.5241024Z|2001:db8::7|||0.00631' \
		'2026-03-03T13:05:09Z|192.0.2.7|example.com|demo/1.0 (x)|0.25' \
		'2026-03-03T13:05:10.123456789Z|192.0.2.8|||0.000000001' \
		'2026-03-03T13:05:09.000000001Z|192.0.2.7|example.com|demo/1.0 (x)|0.25' \
		'2026-03-03T13:05:10Z|192.0.2.8|||' \
		'2026-03-03T13:05:09Z|192.0.2.7|example.com|demo/1.0 (x)|0.250'
}

@test "an Elasticsearch export is unwrapped, with nested or dotted keys" {
	logsplit -t -c _id,ip,url "$SAMPLES/elastic.log" | is '1|192.0.2.7|/a?q=1' '2|192.0.2.8|/café/😀'
}

@test "home-made keys; one whose unit is unknown keeps its name" {
	logsplit -t -c time,cache,duration,elapsed "$SAMPLES/json.log" |
		is '2026-03-03T13:05:09Z|hit|0.250|' '2026-03-03T13:05:10.123Z||0.0015|3'
	json Duration,size,latency,requestTime '{"Duration":5,"size":6,"latency":7,"requestTime":8}' | is '5|6|7|8'
}

@test "-c picks a key by its own name, as it was logged" {
	logsplit -t -c who=client_ip,us=duration_us,duration -w 'status == 404' "$SAMPLES/json.log" |
		is '192.0.2.8|1500|0.0015'
	logsplit -w 'duration_us > 1' "$SAMPLES/json.log" | logjoin | cmp - <(tail -n 1 "$SAMPLES/json.log")
}

@test "two keys for one column, one key twice, and a key called file" {
	json ip,remote_addr,a,a_2,file_2 '{"remote_addr":"y","ip":"x","a":1,"a":2,"file":"f"}' | is 'x|y|1|2|f'
	json url '{"uri":"/a?b=1","args":"b=1"}' '{"uri":"/a","args":"b=1"}' '{"uri":"/a","args":""}' |
		is '/a?b=1' '/a?b=1' /a
}

@test "a value that does not suit a common name keeps its key, line by line" {
	json time,time_text '{"time":"soon"}' '{"time":"2024-03-05 10:00:00"}' '{"time":"0.25"}' |
		is '|soon' '2024-03-05T10:00:00Z|' '|0.25'
	json status,response '{"response":"ok"}' '{"response":"200"}' | is '|ok' '200|200'
}

@test "times since the epoch in any unit, and a date beside a time" {
	json 'second(time)' '{"ts":1709632800}' '{"ts":1709632800000}' '{"ts":"1709632800000000"}' \
		'{"ts":1709632800000000000}' '{"date":"2024-03-05","time":"10:00:00"}' |
		uniq | is 2024-03-05T10:00:00Z
}

@test "JSON behind a syslog header" {
	json status,syslog 'Mar  5 10:00:01 web1 nginx: {"status":200}' '{"status":404}' |
		is '200|Mar  5 10:00:01 web1 nginx' '404|'
}

@test "torn lines are rejected, and the next is unharmed" {
	rows '{"a":"1"}' '{"a":"2' '{"a":"3"}' '{"a":"4"}{"a":"5"}' '{"a":"6"}' >log
	logsplit -t -c a log | is 1 3 6
	round_trip log
}

@test "64 levels are read, and 65 refused" {
	nested() { printf '{"a":%.0s' $(seq "$1") && echo "1$(repeat "$1" '}')"; }
	nested 64 | logsplit -t | is '1|'
	nested 65 >log
	refuses 1 '64 levels' logsplit log
	echo "{\"a\":$(repeat 100000 '[')" >log
	refuses 1 '64 levels' logsplit log
}

@test "4,096 columns are read, however sparse, and more refused" {
	awk 'BEGIN { for (i = 0; i < 9000; i++) printf "{\"k%d\":%d}\n", i % 4095, i }' >log
	logsplit -o packed log
	logjoin packed | cmp - log
	colsum -c k7 packed | is $((7 + 4102 + 8197))
	echo '{"one more":1}' >>log
	refuses 1 'more than 4096 columns' logsplit log
	awk 'BEGIN { for (i = 0; i < 5000; i++) printf "%s\"k%d\":1", i ? "," : "{", i; print "}" }' >log
	refuses 1 '4096' logsplit log
}
