#!/usr/bin/env bats
# What logsplit makes of common and combined lines, odd ones included.

load helpers

# parses COLUMNS LINE...: prints those columns, if no line is rejected and all come back.
parses() {
	printf '%s\n' "${@:2}" >odd.log
	round_trip odd.log
	logsplit --strict -t -c "$1" odd.log
}

@test "every column holds what the log says" {
	fixture sample
	colcat -c "$FACT_COLUMNS" access.gz | cmp - facts.tsv
	logsplit -t -c "$FACT_COLUMNS" access.log | cmp - facts.tsv
}

@test "the common format has no referer or agent" {
	parses ip,user,time,method,url,protocol,status,bytes "192.0.2.1 - ann $T \"PUT /a?b HTTP/1.0\" 201 7" |
		is '192.0.2.1|ann|2024-03-05T10:00:00Z|PUT|/a?b|HTTP/1.0|201|7'
}

@test "extra trailing fields become columns" {
	lines 1 | sed 's/$/ "198.51.100.9" 0.250 "two words"/' >extra.log
	round_trip extra.log
	logsplit --strict -t extra.log | tr '\t' '\n' | grep -cxE '198.51.100.9|0.250?|two words' | is 3
}

@test "file names the log as it was named" {
	mkdir logs
	lines 1 >logs/a
	lines 2 3 >b
	logsplit -t -c file,url logs/a ./b | is 'logs/a|/1' './b|/2' './b|/3'
}

@test "a request that is not three words is a row" {
	parses method,url,protocol \
		"192.0.2.1 - - $T \"\\x16\\x03\\x01\" $TAIL" "192.0.2.1 - - $T \"-\" $TAIL" \
		"192.0.2.1 - - $T \"\" $TAIL" "192.0.2.1 - - $T \"GET /ping\" $TAIL" |
		is '|\x16\x03\x01|' '||' '||' 'GET|/ping|'
}

@test "a URL may hold a space" {
	parses url,protocol "$(lines 'find?q=red shoes')" | is '/find?q=red shoes|HTTP/1.1'
}

@test "the log's own escapes are undone" {
	local start="192.0.2.1 - - $T \"GET / HTTP/1.1\" 200 5"
	parses referer,agent "$start"' "dir\\" "Pad 7\" v2"' "$start"' "-" "Pad 7\x22 v2"' |
		is 'dir\\|Pad 7" v2' '|Pad 7" v2'
	logsplit odd.log | colcount -k agent | is '2|Pad 7" v2'
}

@test "a user runs up to the time" {
	local rest="$T \"GET / HTTP/1.1\" $TAIL"
	parses ip,user "192.0.2.1 - Ann Lee $rest" "192.0.2.1 - ann@example.com $rest" "192.0.2.1 - \"\" $rest" |
		is '192.0.2.1|Ann Lee' '192.0.2.1|ann@example.com' '192.0.2.1|'
}

@test "a client that is no bare address is kept whole" {
	local rest="- - $T \"GET / HTTP/1.1\" $TAIL"
	parses ip "2001:db8::7, 198.51.100.9 $rest" "192.0.2.7.dsl.example.com $rest" "- $rest" \
		"203.0.113.XXX $rest" | is '2001:db8::7, 198.51.100.9' 192.0.2.7.dsl.example.com '' 203.0.113.XXX
}

@test "a dash or zero may stand for a number" {
	local start="192.0.2.1 - - $T \"GET / HTTP/1.1\""
	parses bytes "$start 304 -" "$start - 12" "$start 000 0" "$start 999 1" | is 0 12 0 1
}

@test "something in front of a line is never taken for the client" {
	for front in example.com:443 example.com 'Mar  5 10:00:01 web1 nginx:'; do
		{ lines 1 2 && echo "$front $(lines 3)"; } >front.log
		round_trip front.log
		logsplit -t -c ip front.log | sort -u | is 192.0.2.1
	done
}

@test "line ends are no part of the agent" {
	printf '%s\r\n%s \n%s' "$(lines 1)" "$(lines 2)" "$(lines 3)" >ends.log
	round_trip ends.log
	logsplit --strict -t -c agent ends.log | is t/1 t/1 t/1
}

@test "lines that end in a carriage return alone get a message that says so" {
	lines 1 2 3 | tr '\n' '\r' >mac.log
	refuses 1 'mac.log.*carriage return' logsplit mac.log
}

@test "a byte order mark changes no value" {
	{ printf '\357\273\277' && lines 1; } >marked.log
	round_trip marked.log
	logsplit --strict -t -c ip marked.log | is 192.0.2.1
}

@test "torn lines are rejected and kept, and their neighbours unharmed" {
	{ lines 1 | head -c 55 && lines 2 && lines 3 | sed 's/"$//'; } >torn
	{ lines 0 && head -1 torn && lines 4 && tail -1 torn && lines 5; } >torn.log
	round_trip torn.log
	logsplit -t -c url torn.log | is /0 /4 /5
	logsplit torn.log | logjoin --rejected | cmp - torn
}

@test "the offset of a time counts" {
	local rest="\"GET / HTTP/1.1\" $TAIL"
	parses 'epoch(time)' "192.0.2.1 - - [27/Oct/2024:02:30:00 +0200] $rest" \
		"192.0.2.1 - - [27/Oct/2024:02:30:00 +0100] $rest" \
		"192.0.2.1 - - [05/Mar/2024:02:00:00 +0545] $rest" | is 1729989000 1729992600 1709583300
}

@test "a date that does not exist is rejected" {
	{ lines 1 2 && lines 3 | sed 's,05/Mar,30/Feb,'; } >dates.log
	logsplit -t -c url dates.log | is /1 /2
}

@test "neither the locale nor TZ changes an answer" {
	lines 1 2 | sed '2s/200 5/200 6/' >two.log
	env LC_ALL=de_DE.UTF-8 TZ=Asia/Tokyo logsplit two.log |
		env LC_ALL=de_DE.UTF-8 TZ=Asia/Tokyo colgroup -k "hour(time),strftime(time, '%b %H')" -a mean:bytes |
		is '2024-03-05T10:00:00Z|Mar 10|5.5'
}

@test "a URL of 100,000 bytes is one row" {
	parses url "$(lines "$(repeat 99999 a)")" | wc -c | is 100001
}

@test "a line of 16 MiB works, and a longer one is refused" {
	local frame=$(($(lines '' | wc -c) - 1))
	for more in 0 1; do
		{
			lines 1
			printf '192.0.2.1 - - %s "GET /' "$T"
			repeat $((16 * 1024 * 1024 - frame + more)) a
			printf ' HTTP/1.1" %s\n' "$TAIL"
		} >"long$more.log"
	done
	logsplit --strict long0.log | logjoin | cmp - long0.log
	colcat long0.log | cmp - long0.log
	refuses 1 'long1.log: line 2.*16 MiB' logsplit long1.log
	refuses 1 'long1.log: line 2.*16 MiB' colcount long1.log
}

@test "a line with no end is refused without waiting for one" {
	refuses 1 'line 1.*16 MiB' logsplit < <(tr '\0' a </dev/zero 3>&-)
}

@test "a hole of NULs hides no row" {
	for size in 1M 17M; do
		{ head -c "$size" /dev/zero && lines 3; } >hole.log
		logsplit --strict -o hole.gz hole.log
		colcat -c ip,url hole.gz | is '192.0.2.1|/3'
		logjoin hole.gz | cmp - hole.log
	done
}
