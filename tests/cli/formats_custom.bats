#!/usr/bin/env bats
# Formats that the user gives: pasted from a configuration file, or as a regular expression.
# shellcheck disable=SC1003,SC2016

load helpers

# given FORMAT COLUMNS LINE [OPTION]...: the line comes back, and these columns of it are printed.
given() {
	printf '%s\n' "$3" >log
	logsplit --strict -f "$1" "${@:4}" log | logjoin | cmp - log
	logsplit --strict -f "$1" "${@:4}" -t -c "$2" log
}

@test "a LogFormat is the same bare, quoted or as the whole directive" {
	local escaped='%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\"' format
	logsplit -tH <"$BATS_TEST_DIRNAME/samples/combined.log" >wanted
	for format in "$escaped" "${escaped//\\/}" "\"$escaped\"" "  LogFormat \"$escaped\" combined"; do
		logsplit -tH -f "$format" <"$BATS_TEST_DIRNAME/samples/combined.log" | diff - wanted
	done
}

@test "Apache's units of duration" {
	given '%h %D' duration 'a 250000' | is 0.25
	given '%h %{ms}T' duration 'a 250' | is 0.25
	given '%T/%D' duration,duration_s '1/1250000' | is '1.25|1'
}

@test "Apache's URL in pieces, headers, modifiers and tabs" {
	given '%v:%p %m %U%q %s %>s' host,server_port,url,original_status,status 'a.org:80 GET /a?b 302 200' |
		is 'a.org|80|/a?b|302|200'
	given '%U %q %>s' url '/a ?b 200' | is '/a?b'
	given '%U %q %>s' url '/a  200' | is /a
	given '%U %q' url '/a ' | is /a
	given '%a:%{remote}p\t%!200{X-Trace}i\t%{id}C 100%%' ip,client_port,http_x_trace,cookie_id \
		$'2001:db8::5:4431\ta b\t7 100%' | is '2001:db8::5|4431|a b|7'
}

@test "Apache's own time formats" {
	given '[%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t] %h' time '[05/Mar/2024 02:00:00.120 +0545] a' |
		is 2024-03-04T20:15:00.120Z
	given '%{end:msec}t %h' time '1709632800120 a' | is 2024-03-05T10:00:00.120Z
	given '%{%F %T}t %h' time '2024-07-05 12:00:00 a' --input-tz Europe/Berlin | is 2024-07-05T10:00:00Z
}

@test "a log_format over several lines, with upstream lists" {
	given "log_format timed '\$remote_addr [\$time_local] '
	    '\$upstream_response_time \$request_time';" upstream_response_time,duration \
		"192.0.2.1 $T -, 0.250 : 0.050 0.310" | is '-, 0.250 : 0.050|0.310'
}

@test "nginx's variables" {
	given '$time_iso8601|$http_user_agent|$scheme://$host$request_uri rt=${request_time}s' \
		time,agent,host,url,duration '2024-03-05T11:00:00+01:00|a b|https://a.org/x?y rt=0.250s' |
		is '2024-03-05T10:00:00Z|a b|a.org|/x?y|0.250'
	given '$msec $request $status $uri$is_args$args $http_user_agent' time,method,status,agent \
		'1709632800.120 GET /a b HTTP/1.1 200 /a a b c' | is '2024-03-05T10:00:00.120Z|GET|200|a b c'
}

@test "nginx's three ways to escape" {
	given '"$http_referer" $status' referer '"a\x22\x5C" 200' | is 'a"\\'
	given "log_format j escape=json '\"\$http_referer\" \$status';" referer '"a\"\u001B" 200' | is 'a"\x1B'
	given "log_format n escape=none '\"\$http_referer\" \$status';" referer '"a"b\x22" 200' | is 'a"b\\x22'
}

@test "a format that makes no sense is a misuse" {
	refuses 2 '%J, which is no directive' logsplit -f '%h %J'
	refuses 2 'nothing between a and b' logsplit -f '$a$b'
	refuses 2 'regular expression, at byte' logsplit -f 'regex:(?<a>'
	refuses 2 'named groups' logsplit -f 'regex:(a)'
	refuses 2 'year' logsplit --time-format '%b %d %T'
	refuses 2 'time zone' logsplit --input-tz Mars/Olympus
}

@test "named groups become columns, nested and optional ones too" {
	given 'regex:^(?<ip>\S+) \d+ (?<all>(?<a>\w)-(?<b>\w))(?: (?<status>\d+))?' ip,all,a,b,status \
		'192.0.2.1 77 x-y and the rest' | is '192.0.2.1|x-y|x|y|'
	rows 'a 1' b 'c 2' | logsplit -f 'regex:(?<k>\w) (?<bytes>\d)' | logjoin --rejected | is b
}

@test "--time-format and --input-tz settle what the log leaves open" {
	local format='regex:^(?<time>.*) \|'
	given "$format" time '03/05/2024 1:00:00 PM | x' --time-format '%m/%d/%Y %I:%M:%S %p' | is 2024-03-05T13:00:00Z
	given "$format" time '03/05/2024 13:00 | x' --time-format '%d/%m/%Y %R' --input-tz +02:00 |
		is 2024-05-03T11:00:00Z
	given "$format" time '2024-03-05 10:00:00,5 +0100 | x' --input-tz Asia/Tokyo | is 2024-03-05T09:00:00.5Z
	given json time '{"time":"Tue March  5 2024"}' --time-format '%a %B %e %Y' | is 2024-03-05T00:00:00Z
	echo '03/05/2024 | x' >log
	refuses 1 'expected a time' logsplit -f "$format" log
}

@test "a time that the clocks skipped or showed twice comes back" {
	given '$time_iso8601 $status' time '2024-03-31T02:30:00 200' --input-tz Europe/Berlin | is 2024-03-31T01:00:00Z
	given '$time_iso8601 $status' time '2024-10-27T02:30:00 200' --input-tz Europe/Berlin | is 2024-10-27T00:30:00Z
}
