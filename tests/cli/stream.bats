#!/usr/bin/env bats
# The stream: valid gzip, the same on every run, and proof against other tools.

load helpers

@test "one column inflates to plain lines, and keeps its name and type" {
	fixture sample
	colcat -z -c status days.gz >status.gz
	zcat status.gz | cmp - <(facts '{ print status }')
	colcat --json -n 1 status.gz | is "$(facts 'NR == 1 { print "{\"status\":" status "}" }')"
}

@test "members carry their length, and set no flag but FEXTRA" {
	fixture sample
	python3 - access.gz cols/url.gz <<-'END'
		import struct, sys, zlib
		for name in sys.argv[1:]:
		    rest = open(name, 'rb').read()
		    while rest:
		        member = zlib.decompressobj(31)
		        member.decompress(rest)
		        extra = rest[12:12 + struct.unpack_from('<H', rest, 10)[0]]
		        assert member.eof and rest[3] == 4
		        assert struct.pack('<I', len(rest) - len(member.unused_data)) in extra
		        rest = member.unused_data
	END
}

@test "gunzip and gzip of a packed stream lose no data" {
	fixture sample
	zcat days.gz >inflated
	logjoin inflated | cmp - access.log
	gzip <inflated | logjoin | cmp - access.log
	gzip <days.gz | colcat -c "$FACT_COLUMNS" | cmp - facts.tsv
}

@test "cat of streams is a stream" {
	fixture sample
	logsplit </dev/null >none.gz
	cat none.gz access.gz none.gz days.gz | logjoin | cmp - <(cat access.log access.log)
	cat cols/bytes.gz cols/bytes.gz | colsum | is "$(facts '{ sum += 2 * bytes } END { print sum }')"
}

@test "zero rows are a whole stream, with their column names" {
	fixture sample
	colfilter 'status == 1' -c ip,url access.gz | colcat -H | is 'ip|url'
	colfilter 'status == 1' -c url access.gz | colcat -H | is url
	colcount -z -k url -w 'status == 1' access.gz | colcat -H | is 'count|url'
}

@test "the bytes are the same for any number of threads, with or without vector code" {
	fixture large
	logsplit -j4 < <(cat large.log) | cat >piped.gz
	LOGCOL_NO_VECTOR=1 logsplit -j3 --level 1 <large.log | cmp - piped.gz
	logsplit -j4 -o file.gz <large.log
	cmp file.gz large.gz
	logjoin -j4 file.gz | cmp - large.log
}

@test "so are those of directories, dictionaries and answers" {
	fixture large
	for threads in 1 4; do
		mkdir $threads
		colcat -j$threads -d $threads/cols -c url,status --dict url large.gz
		coldict -j$threads -k url -c url -o $threads/ids.gz $threads/dict.gz large.gz
		colgroup -j$threads -k url -a count,approx:ip,p50:bytes -o $threads/groups.gz large.gz
	done
	diff -r 1 4
	colcat -c url,count 4/groups.gz | cmp - <(cut -f4 large.tsv | tally | awk '{ print $2 "\t" $1 }' | sort)
}

@test "every level reads back, and a pipe gets level 1" {
	fixture sample
	for level in 0 1 6 12; do
		logsplit --level $level <access.log >$level.gz
		gzip -t $level.gz
		logjoin $level.gz | cmp - access.log
	done
	logsplit <access.log | cmp - 1.gz
	cmp access.gz 6.gz
}

@test "a packed stream is smaller than the gzipped log" {
	fixture sample
	(($(wc -c <access.gz) < $(gzip -9 <access.log | wc -c)))
}

@test "colinfo gives columns, rows, sizes and the time range" {
	fixture sample
	for input in days.gz cols; do
		colinfo --check $input >facts
		grep ^time facts | cut -f1-3,5,6 |
			is "time|time|2000|2024-03-01T00:00:00Z|$(tail -1 facts.tsv | cut -f1)"
		has $'^status\tnumber\t2000\t[0-9]+\t200\t503$' <facts
	done
}
