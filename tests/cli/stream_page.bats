#!/usr/bin/env bats
# logcol-stream(5) is enough to write a reader from: one that follows it finds the values that
# were put in.
# shellcheck disable=SC2016 # The dollars are data.

load helpers

read_stream() {
	python3 "$ROOT/tests/reference/read_stream.py" "$@"
}

# Writes a log, and beside it the rows that it stands for.
write_log_and_rows() {
	awk 'BEGIN {
		srand(1)
		for (i = 0; i < 40000; i++) {
			if (i == 0 || rand() < 0.4)
				client = int(rand() * 900)
			page = int(rand() * 30000)
			ip = client % 50 ? "10.0." int(client / 250) "." client % 250 : "2001:db8::" client
			clock = sprintf("%02d:%02d:%02d", i / 3600, i / 60 % 60, int(rand() * 60))
			url = "/articles/of/the/day/" page
			status = rand() < 0.9 ? 200 : rand() < 0.9 ? 404 : 503
			bytes = page * 1009
			agent = "agent " client % 300
			printf "%s - - [05/Mar/2024:%s +0000] \"GET %s HTTP/1.1\" %d %d \"-\" \"%s\"\n",
			    ip, clock, url, status, bytes, agent > "made.log"
			printf "2024-03-05T%sZ\t%s\t\tGET\t%s\tHTTP/1.1\t%d\t%d\t\t%s\t\tmade.log\n",
			    clock, ip, url, status, bytes, agent > "made.tsv"
		}
	}'
}

@test "the stream page: every encoding gives the values that were logged" {
	write_log_and_rows
	logsplit -o made.col.gz made.log
	read_stream encodings made.col.gz | LC_ALL=C sort -u |
	    diff - <(printf 'codes %s\n' 0 1 2 3; echo counts; echo extract
	    printf 'list %s\n' 0 1 2 3 4; echo marks)
	read_stream rows made.col.gz | cmp - made.tsv
}

@test "the stream page: a packed stream that was inflated" {
	loggen -n 2000 >access.log
	logsplit access.log | gzip -d >inflated
	read_stream log inflated | cmp - access.log
}

@test "the stream page: scales, signs, missing values and fractions of a second" {
	printf '%s\t%s\t%s\t%s\n' \
	    1.50 -0.25 900000000000000000 2024-03-05T10:00:00.250Z \
	    0.00 3 -900000000000000000 1969-12-31T23:59:59.500Z \
	    '' 0.125 '' 2024-03-05T10:00:01.000Z >numbers.tsv
	colcat -o numbers.gz -c '1,2,3,t=bucket($4, 1ms)' numbers.tsv
	read_stream rows numbers.gz | diff - numbers.tsv
	[ "$(read_stream encodings numbers.gz | grep -c 'list [34]')" = 4 ]
}

@test "the stream page: plain lines, several blocks, and streams joined by cat" {
	seq 300000 | colcat -z >long.gz
	printf 'a\\tb\n\nc\n' | colcat -z >short.gz
	cat long.gz short.gz >both.gz
	read_stream rows both.gz | cmp - <(seq 300000; printf 'a\\tb\n\nc\n')
}

@test "the stream page: the styles of every format, and lists of ids" {
	cat "$BATS_TEST_DIRNAME"/samples/* >all.log
	logsplit -o all.gz "$BATS_TEST_DIRNAME/samples"
	read_stream log all.gz | cmp - all.log
	{ loggen -f json -n 500 && echo '{"request_id":"short"}'; } >ids.log
	logsplit -o ids.gz ids.log
	read_stream encodings ids.gz | has 'list 5'
	read_stream log ids.gz | cmp - ids.log
}

@test "the stream page: shapes, styles and asides give the log back" {
	local start='192.0.2.1 - - [05/Mar/2024:00:10:00'

	{
		printf '\xef\xbb\xbf# a comment\n'
		printf '%s %s\n' \
		    "$start" '+0530] "GET /$x${y} HTTP/1.1" 200 - "" "say \"hi\"\t\xff\\"' \
		    "$start" '-0800] "GET / HTTP/1.1" 200 0 "-" "say \x22hi\x22\x09\xFF"' \
		    "$start" '+0000] "-" 400 007 "\q$" "-" $ {extra}'
		printf 'torn\n\n%s +0000] "GET / HTTP/1.0" 200 5\r\nno end' "$start"
	} >odd.log
	logsplit -o odd.col.gz odd.log
	read_stream log odd.col.gz | cmp - odd.log
}

@test "the stream page: a column directory and its dictionary" {
	loggen -n 500 >access.log
	logsplit -d cols --dict ip access.log
	[ "$(head -n 1 cols/.columns)" = 'logcol columns 1' ]
	read_stream rows cols/ip.dict.gz >values
	read_stream rows cols/ip.id.gz |
	    awk 'NR == FNR { value[NR - 1] = $0; next } { print value[$0] }' values - |
	    cmp - <(cut -d ' ' -f 1 access.log)
}
