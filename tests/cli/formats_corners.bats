#!/usr/bin/env bats
# Where a log could be misread without a word.
# shellcheck disable=SC2016

load helpers

SAMPLES=$BATS_TEST_DIRNAME/samples

@test "a few lines that fit another format win only their own sample" {
	{ echo '{"msg":"starting"}' && printf 'starting %s\n' {1..63} && lines {1..200}; } >log
	logsplit -t -c status -w 'status == 200' log | wc -l | is 200
	round_trip log
}

@test "where a block ends does not decide a format" {
	{ printf 'noise %s\n' {1..1088} && printf '{"n":%s}\n' {1..20} && lines {1..100}; } >log
	logsplit --keep-going -t -c url log >wanted
	wc -l <wanted | is 100
	logsplit --keep-going -t -c url -n 1100 log | diff - wanted
	gzip <log | logsplit --keep-going -t -c url -n 1100 | diff - wanted
}

@test "#Software ends with its header, but outlasts a lone #Fields" {
	local names=url,agent,duration
	logsplit -t -c $names "$SAMPLES"/{iis,cloudfront}.log >wanted
	cat "$SAMPLES"/{iis,cloudfront}.log | logsplit -t -c $names | diff - wanted
	rows '#Software: IIS' '#Fields: c-ip time-taken' 'a 250' '#Fields: time-taken' 500 \
		'#Fields: x-edge-location time-taken' 'b 0.75' '#Version: 1.0' '#Fields: time-taken' 2 |
		logsplit -t -c duration | is 0.25 0.5 0.75 2
}

@test "W3C times with no date pass midnight, again and again" {
	rows '#Date: 2024-03-05 23:59:00' '#Fields: time sc-status' >log
	printf '%s 200\n' 23:59:30 00:00:10 23:59:59 00:00:11 - 18:00:00 02:00:00 >>log
	logsplit --strict -t -c time log | is 2024-03-05T23:59:30Z 2024-03-06T00:00:10Z \
		2024-03-05T23:59:59Z 2024-03-06T00:00:11Z '' 2024-03-06T18:00:00Z 2024-03-07T02:00:00Z
	round_trip log
}

@test "a W3C log of many days has one format" {
	printf '#Date: %s-03-05 00:00:00\n#Fields: time sc-status\n10:00:00 200\n' {2000..4999} >log
	logsplit -t -c time log | sed -n '1p;$p' | is 2000-03-05T10:00:00Z 4999-03-05T10:00:00Z
	round_trip log
}

@test "--time-format and --input-tz hold for a date and a clock apart" {
	local format='regex:(?<date>\S+) (?<time>\S+)' dotted=(--time-format '%d.%m.%Y %H:%M:%S')
	echo '05.03.2024 10:00:00' >log
	logsplit -f "$format" "${dotted[@]}" -t -c time log | is 2024-03-05T10:00:00Z
	logsplit -f "$format" "${dotted[@]}" log | logjoin | cmp - log
	echo '5.3.2024. 00.30+0100' |
		logsplit -f "$format" --time-format '%d.%m.%Y. %H.%M%z' --input-tz Asia/Tokyo -t -c time |
		is 2024-03-04T23:30:00Z
	rows '#Fields: date time' '05.03.2024 10:00:00' '#Date: 06.03.2024 00:00:00' '#Fields: time' 10:00:00 >log
	logsplit "${dotted[@]}" --input-tz +02:00 -t -c time log | is 2024-03-05T08:00:00Z 2024-03-06T08:00:00Z
	logsplit "${dotted[@]}" --input-tz +02:00 log | logjoin | cmp - log
	logsplit "${dotted[@]}" --input-tz +02:00 -t -n 1 -c time "$SAMPLES/iis.log" | is 2026-03-03T13:05:09Z
}

@test "each line decides whether it has forwarded_for" {
	{
		lines {1..40}
		lines {1..64} | sed 's/$/ "-"/'
		printf "$(lines 1) %s\n" '"sessionid=abc"' '"unknown, 2001:db8::1" 7' '"1.2.3"' '"192.0.2.9"'
	} >log
	logsplit --strict -t -c forwarded_for,extra1 log | uniq |
		is '|' '|sessionid=abc' 'unknown, 2001:db8::1|7' '|1.2.3' '192.0.2.9|'
	round_trip log
}

@test "a regular expression undoes no escapes, and its groups keep their names" {
	local format='regex:(?<user>\S+) (?<path>\S+) (?<response>\S+) (?<date>\S+) (?<ts>\S+)'
	printf '%s\n' 'CORP\bob C:\new\table OK today now' >log
	logsplit --strict -f "$format" -t -c user,path,response,date,ts log |
		is 'CORP\\bob|C:\\new\\table|OK|today|now'
	logsplit -f "$format" log | logjoin | cmp - log
}

@test "a pasted format rejects a line whose spaces have shifted its fields" {
	local format
	rows '1.2.3.4 Mozilla/5.0 (X11; Linux) example.com' '1.2.3.4 curl/8 example.com' >log
	for format in '$remote_addr $http_user_agent $host' '$remote_addr $http_cookie $host' \
		'$remote_addr $http_user_agent $http_referer'; do
		logsplit -f "$format" log | logjoin --rejected | is "$(head -n 1 log)"
	done
	rows 'a b c;1' 'a c;2' | logsplit -f '$x $host;$status' -t -c host,status | is 'c|2'
	echo '1.2.3.4 example.com more' | logsplit -f '$remote_addr $host' -t -c host,extra1 | is 'example.com|more'
}

@test "no user name hides the client's address" {
	for user in '- x' 'a [b]' 'a - b' '- - x' "x $T"; do
		echo "192.0.2.66 - $user $T \"GET / HTTP/1.1\" $TAIL" >log
		logsplit -t -c ip,user log | is "192.0.2.66|$user"
		logsplit -t -c ip,user -f '%h %l %u %t "%r" %>s %b' log | is "192.0.2.66|$user"
	done
}

@test "a path with a question mark comes back when no line has a query" {
	rows '192.0.2.1 /c ' '192.0.2.1 /a?b ' '192.0.2.1 /?' >log
	logsplit -f '%a %U %q' -t -c url log | is '/c' '/a?b' '/?'
	logsplit -f '%a %U %q' log | logjoin | cmp - log
}
