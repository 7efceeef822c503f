#!/usr/bin/env bats
# Telling formats apart, and the formats that have names.

load helpers

SAMPLES=$BATS_TEST_DIRNAME/samples

# columns COLUMNS NAME [OPTION]...: of a sample.
columns() {
	logsplit --strict -t -c "$1" "${@:3}" "$SAMPLES/$2.log"
}

@test "one request has the same columns in every format" {
	local log
	for log in "$SAMPLES"/*.log; do
		[[ $log != */nlb.log ]] || continue
		echo "$log"
		logsplit --strict -t -n 1 -c 'second(time),ip,method,url,status,bytes' "$log" |
			is '2026-03-03T13:05:09Z|192.0.2.7|GET|/a?q=1|200|700'
	done
}

@test "every unit of duration becomes seconds" {
	local name
	for name in ingress traefik alb elb nlb s3 haproxy cloudfront cloudfront-json iis w3c caddy \
		traefik-json cloudflare google elastic json; do
		echo "$name"
		columns ip "$name" -w 'duration == 0.25' | is 192.0.2.7
	done
}

@test "every sample comes back, alone and in one run with the others" {
	local log
	for log in "$SAMPLES"/*.log; do
		round_trip "$log"
	done
	logsplit --strict "$SAMPLES" | logjoin | cmp - <(cat "$SAMPLES"/*.log)
}

@test "in one run with others, each input gives what it gives alone" {
	local log names=time,ip,url,status,bytes,duration,file
	for log in "$SAMPLES"/*.log; do
		logsplit "$log"
	done | colcat -c $names >alone
	logsplit -t -c $names "$SAMPLES"/*.log | diff - alone
}

@test "a byte order mark, trailing spaces, CRLF, blank lines and a title change no result" {
	local log
	for log in "$SAMPLES"/*.log; do
		echo "$log"
		logsplit -t <"$log" >clean
		{ printf '\xef\xbb\xbf' && sed 's/$/ \r\n\r/' "$log"; } >windows
		{ printf 'Requests of 3 March\n\n# exported\n' && cat "$log"; } >titled
		logsplit --strict -t <windows | diff - clean
		logsplit -t <titled 2>/dev/null | diff - clean
		round_trip windows
		round_trip titled
	done
}

@test "a byte at a time gives the same stream" {
	local name
	for name in alb iis json; do
		dd bs=1 status=none <"$SAMPLES/$name.log" | logsplit | cmp - <(logsplit <"$SAMPLES/$name.log")
	done
}

@test "ten lines in another format, or many in none, do not decide" {
	{ printf '{"starting":%s}\n' {1..10} && lines {1..40}; } >log
	logsplit log | colcount -k status | is '40|200'
	{ printf 'noise %s\n' {1..500} && cat "$SAMPLES/alb.log"; } >log
	logsplit --keep-going -t -c status log | is 200 503
}

@test "--live needs no more than one line to tell the format" {
	start sh -c 'exec logsplit --live -t -c status >seen'
	echo starting >&"$FEED"
	head -n 1 "$SAMPLES/alb.log" >&"$FEED"
	eventually grep -q 200 seen
	finish 0
}

@test "when nothing fits, the message has the line, the closest format and the place" {
	sed 's/ 200 200 / OK 200 /;q' "$SAMPLES/alb.log" >log
	refuses 1 'log: line 1: .*the closest is alb: at byte 96, expected a status code' logsplit log
	has '^ *h2 2026-03-03T13:05:09' <"$ERR"
	echo '{"a":1,}' >log
	refuses 1 'the closest is json: at byte 8, expected a key' logsplit log
}

@test "-f forces each format that --formats lists, and no other" {
	local name
	for name in $(logsplit --formats | cut -d' ' -f1); do
		logsplit -f "$name" "$SAMPLES/$name.log" | cmp - <(logsplit "$SAMPLES/$name.log")
	done
	refuses 1 'line 1: at byte' logsplit -f alb "$SAMPLES/combined.log"
	refuses 1 '#Fields' logsplit -f w3c "$SAMPLES/combined.log"
	refuses 2 "unknown format 'albs'.*--formats" logsplit -f albs
}

@test "operands may be directories, and --files-from lists more" {
	mkdir -p logs/b
	lines 1 >logs/a
	lines 2 | gzip >logs/b/c.gz
	lines 3 >logs/.hidden
	ln -s .. logs/b/up
	: >logs/empty.gz
	head -n 2 "$SAMPLES/cloudfront.log" >logs/header
	echo 'Enable AccessLog for ELB: shop at 2026-03-03T13:05:09.000Z' >logs/ELBAccessLogTestFile
	logsplit --strict -t -c url,file logs | is '/1|logs/a' '/2|logs/b/c.gz'
	printf 'logs/b\r\n\nlogs/a\n' | logsplit -t -c url --files-from - | is /2 /1
	printf 'logs/a\0' >list
	lines 9 | logsplit -t -c url --files-from list logs/b | is /2 /1
	lines 9 | logsplit -t -c url --files-from /dev/null | is
	logsplit --strict logs/header | colcount -k cache | is
}

@test "nginx's main has forwarded_for, and another last field is not taken for it" {
	columns forwarded_for main | is '198.51.100.9, 10.0.0.1' ''
	lines 1 | sed 's/$/ "example.com"/' | logsplit -t -c extra1 | is example.com
}

@test "ingress-nginx keeps its lists whole, early lines too" {
	columns upstream_addr,upstream_status,req_id ingress -n 1 |
		is '198.51.100.4:80, 198.51.100.5:80|502, 200|5f1c0d2e'
	echo "10.0.0.1 - [192.0.2.7] - - $T \"GET / HTTP/1.1\" $TAIL 41 0.031 [web] 10.0.0.2:80 5 0.030 200" |
		logsplit -t -c ip,the_real_ip,duration | is '10.0.0.1|192.0.2.7|0.031'
}

@test "ALB lines of 16, 25 and 38 fields are all rows" {
	local line
	line=$(head -n 1 "$SAMPLES/alb.log")
	rows "${line%% - \"Root*}" "${line%% \"198.51*}" "$line \"new one\" 7" >log
	logsplit --strict -t -c status,trace_id,conn_trace_id,extra1,extra2 log |
		is '200||||' '200|Root=1-0-1|||' '200|Root=1-0-1|TID_0a1b|new one|7'
	round_trip log
}

@test "ALB: no target, IPv6 without brackets, and the host from the URL" {
	columns ip,client_port,host,url,status,target_ip,target_status_code,duration alb |
		is '192.0.2.7|50412|example.com|/a?q=1|200|198.51.100.4|200|0.250' \
			'2001:db8::5|4431|2001:db8::1|/b?q="|503|||'
	logsplit "$SAMPLES/alb.log" | colgroup -a mean:target_processing_time | is 0.248
}

@test "a Classic ELB's TCP listener has no request" {
	columns method,url,status,bytes elb -w 'ip == 192.0.2.8' | is '|||305'
}

@test "NLB" {
	columns time,ip,host,bytes,alpn_client_preference_list nlb --input-tz Asia/Tokyo |
		is '2026-03-03T13:05:09Z|192.0.2.7|example.com|700|"h2","http/1.1"'
}

@test "S3 does not escape quotes" {
	columns url,bytes,referer,agent s3 |
		is '/a?q=1|700|https://example.org/|demo/1.0 (x)' '/k"x|0||"t/1"' '|0||' '/a|1|a" b|demo "x" 1.0'
}

@test "HAProxy: escapes, stages that never ended, captures, and its local time" {
	columns ip,host,url,status,bytes,connect_ms,captured_response_headers haproxy |
		is '192.0.2.7||/a?q=1|200|700|1|' '2001:db8::7||<BADREQ>||0||' \
			'192.0.2.7|example.com|/"café"|404|9|1|text/html'
	columns time haproxy -n 1 --input-tz Europe/Berlin | is 2026-03-03T12:05:09.000Z
	logsplit --input-tz Europe/Berlin "$SAMPLES/haproxy.log" | logjoin | cmp - "$SAMPLES/haproxy.log"
}

@test "HAProxy cuts a long line, but a short one without its quote is torn" {
	local start
	start=$(sed 's/ HTTP.*//;q' "$SAMPLES/haproxy.log")
	printf '%s\n' "$start$(repeat 850 x)" "$start" >log
	logsplit -t -c 'substr(url, 1, 7)' log | is '/a?q=1x'
	round_trip log
}

@test "CloudFront is decoded once, and old agents twice" {
	columns host,url,agent,cache cloudfront |
		is 'example.com|/a?q=1|demo/1.0 (x)|Hit' 'example.com|/c++/a%2Fb|Demo/1 (X)|Error' \
			'example.com|/café?q="a%20b"|Demo/1 (X)|Miss'
}

@test "CloudFront gives the same columns as W3C, with any separator, and as JSON" {
	logsplit -tH <"$SAMPLES/cloudfront.log" >wanted
	logsplit -tH <"$SAMPLES/cloudfront-json.log" | diff - wanted
	tr '\t' , <"$SAMPLES/cloudfront.log" | logsplit -tH | diff - wanted
	tr '\t' ' ' <"$SAMPLES/cloudfront.log" | logsplit -tH | diff - wanted
	rows '#Fields: timestamp(ms) DistributionId c-country' '1772543109120|E1|DE' |
		logsplit -t -c time,distribution_id,country | is '2026-03-03T13:05:09.120Z|E1|DE'
}

@test "#Fields may change in mid-file, and the date may come from #Date" {
	cp "$SAMPLES/iis.log" log
	rows '#Software: IIS' '#Date: 2026-03-05 00:00:00' '#Fields: sc-status cs-uri-stem time time-taken' \
		'500 /c 10:00:00 1500' >>log
	logsplit --strict -t -c time,url,status,duration log |
		is '2026-03-03T13:05:09Z|/a?q=1|200|0.25' '2026-03-03T13:05:10Z|/b%20c|401|0' \
			'2026-03-05T10:00:00Z|/c|500|1.5'
	round_trip log
}

@test "W3C strings in quotes; a line with too few or too many fields is rejected" {
	columns time,agent w3c | is '2026-03-03T13:05:09Z|demo/1.0 (x)' '2026-03-03T13:05:10.5Z|say "hi" twice'
	rows '#Fields: c-ip sc-status' 'a 200' b 'c 200 d 200' 'e 404' >log
	logsplit log | logjoin --rejected | is b 'c 200 d 200'
}

@test "generated logs come back, in the same bytes on any number of threads" {
	local name
	for name in alb cloudfront json; do
		loggen -f "$name" -n 9000 >log
		logsplit --strict -j1 log >one
		logsplit -j3 log >three
		cmp one three
		logjoin one | cmp - log
	done
}

@test "the shared samples of AWS logs are all rows" {
	[[ -d ${SHARED-}/logs ]] || skip "no shared logs"
	local log
	for log in "$SHARED"/logs/*.log; do
		logsplit --strict "$log" | logjoin | cmp - "$log"
	done
}
