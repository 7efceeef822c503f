#!/usr/bin/env bats
# Ranges, zones and buckets.

load helpers

# at TIME...: the stream of a request at each, spelled as a log does.
at() {
	printf "192.0.2.1 - - [%s +0000] \"GET / HTTP/1.1\" $TAIL\n" "$@" | logsplit
}

@test "--since is inclusive and --until exclusive" {
	at 05/Mar/2024:10:00:0{0..3} |
		colcat -c time --since 2024-03-05T10:00:01Z --until 2024-03-05T11:00:03+01:00 |
		is 2024-03-05T10:00:0{1,2}Z
}

@test "a time may be a span before now" {
	at "$(date -u -d '3 days ago' +%d/%b/%Y:%T)" "$(date -u -d '1 hour ago' +%d/%b/%Y:%T)" >recent.gz
	colcount --rows --since -2h recent.gz | is 1
	colcount --rows --since -7d recent.gz | is 2
	colcount --rows --until -7d recent.gz | is 0
}

@test "--tz is the zone of buckets, printed times and zone-less literals" {
	at 05/Mar/2024:00:30:00 >one.gz
	colcat --tz America/Los_Angeles -c 'time,day(time)' one.gz |
		is '2024-03-04T16:30:00-08:00|2024-03-04T00:00:00-08:00'
	colcount --rows --until 2024-03-05 one.gz | is 0
	colcount --rows --until 2024-03-05 --tz America/Los_Angeles one.gz | is 1
	refuses 2 Mars/Olympus colcat --tz Mars/Olympus one.gz
}

@test "lines out of order are all found" {
	at 05/Mar/2024:00:00:02 04/Mar/2024:23:59:40 05/Mar/2024:00:00:03 >late.gz
	colgroup -k 'day(time)' late.gz | is '2024-03-04T00:00:00Z|1' '2024-03-05T00:00:00Z|2'
	colcount --rows --until 2024-03-05 late.gz | is 1
	{ at 06/Mar/2024:00:00:00 && cat late.gz; } | colcount --rows --until 2024-03-05 | is 1
}

@test "times keep the fraction that was logged" {
	rows time 2026-01-11T18:30:00.250Z 2026-01-12T00:00:01+05:30 >times.tsv
	colgroup --header-in -a min:time,max:time times.tsv | is '2026-01-11T18:30:00.250Z|2026-01-11T18:30:01Z'
}

@test "--fill reaches to --since and --until" {
	at 05/Mar/2024:10:00:00 | colgroup -k 'day(time)' --fill --since 2024-03-04 --until 2024-03-07 |
		is '2024-03-04T00:00:00Z|0' '2024-03-05T00:00:00Z|1' '2024-03-06T00:00:00Z|0'
}

@test "of several bounds the narrowest holds" {
	at 05/Mar/2024:10:00:00 | colgroup -k 'day(time)' --fill --since 2024-03-05 --since 2024-03-01 \
		--until 2024-03-06 --until 2024-03-09 | is '2024-03-05T00:00:00Z|1'
}

@test "--fill needs a bucket, and refuses to print without end" {
	at 05/Mar/1971:10:00:00 05/Mar/2024:10:00:00 >far.gz
	refuses 2 bucket colgroup -k status --fill far.gz
	refuses 1 fill colgroup -k 'second(time)' --fill far.gz
}

@test "a time that is none is misuse" {
	refuses 2 yesterday colcat --since yesterday /dev/null
	refuses 2 2024-02-30 colcat --until 2024-02-30 /dev/null
}
