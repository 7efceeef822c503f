#!/usr/bin/env bats
# A query reads no more than it needs.

load helpers

@test "--stats gives its figures on stderr" {
	fixture sample
	colcount --stats -k status days.gz access.gz 2>stats >/dev/null
	has '^bytes_read=[0-9]+$' <stats
	has '^seconds=[0-9.]+$' <stats
	grep -E '^(files|blocks_read|blocks_skipped|rows)=' stats |
		is files=2 blocks_read=11 blocks_skipped=0 rows=4000
}

@test "blocks are skipped by their summaries, however the stream comes in" {
	fixture sample
	local day=(colcount -k url --since 2024-03-04 --until 2024-03-05)
	colcat -d daily days.gz
	figure blocks_skipped "${day[@]}" days.gz | is 9
	figure blocks_skipped "${day[@]}" <days.gz | is 9
	figure blocks_skipped "${day[@]}" < <(cat days.gz) | is 9
	figure blocks_skipped "${day[@]}" daily | is 9
	figure blocks_read colcat -w 'status > 503 or day(time) == 2024-03-02' days.gz | is 1
}

@test "LOGCOL_NO_SKIP has every block read" {
	fixture sample
	LOGCOL_NO_SKIP=1 figure blocks_read colcat -w 'status > 503' days.gz | is 10
}

@test "only the columns that are named are read, also from a file on stdin" {
	fixture large
	local size
	size=$(wc -c <large.gz)
	(($(figure bytes_read colcount -k status large.gz) < size / 10))
	(($(figure bytes_read colcount -k status <large.gz) < size / 10))
	(($(figure bytes_read colcount --rows large.gz) < size / 100))
}

@test "other columns are read only where rows survive" {
	fixture large
	(($(figure bytes_read colcat -w "method == 'PATCH'" large.gz) < $(wc -c <large.gz) / 10))
}

@test "a question about rare server errors reads just those rows" {
	loggen -n 30000 >busy.log
	logsplit -o busy.gz busy.log
	local condition size
	size=$(wc -c <busy.gz)
	for condition in 'status >= 500' 'status in (502, 503)'; do
		(($(figure bytes_read colfilter -t "$condition" busy.gz) < size / 20))
	done
	colfilter 'status >= 500' busy.gz | logjoin | cmp - <(grep -E '" 5.. [-0-9]+ "' busy.log)
	gzip -dc busy.gz | colfilter "status == 502 and method == 'GET'" | logjoin |
		cmp - <(grep -E '"GET .*" 502 [-0-9]+ "' busy.log)
	colfilter 'status >= 429' busy.gz | logjoin | cmp - <(grep -E '" (429|5..) [-0-9]+ "' busy.log)
	seq 30000 | colpaste -t busy.gz - | awk -F '\t' '$7 >= 500 { print $NF }' >places
	seq 30000 | colpaste -o numbered.gz busy.gz -
	colcat -w 'status >= 500' numbered.gz | awk '{ print $NF }' | cmp - places
	refuses 1 "row $(head -n 1 places): " colsum -c url -w 'status >= 500' busy.gz
	colinfo --check busy.gz >/dev/null
}

@test "only the files of a directory that are named are read" {
	fixture sample
	truncate -s 40 cols/url.gz
	colsum -c bytes cols | is "$(facts '{ sum += bytes } END { print sum }')"
}

@test "a file of one column with few values is counted from its headers" {
	fixture sample
	colcount <cols/status.gz | cmp - <(cut -f5 facts.tsv | tally)
	figure blocks_counted colcount <cols/status.gz | is 1
	figure blocks_counted colcount -k method cols | is 1
}

@test "-n stops early" {
	fixture sample
	figure blocks_read colcat -j1 -n 201 days.gz | is 2
	figure blocks_read colcat -j1 -n 5 <days.gz | is 1
	colcat -n 2 < <(yes 3>&-) | is y y
	logsplit -n 2 -t -c url < <(yes "$(lines 1)" 3>&-) | is /1 /1
}

@test "-n does not wait for a pipe that has gone quiet" {
	start bash -c 'logsplit --live | { colcat -j4 -n 1 -c url >seen && touch ended; }'
	lines 1 >&"$FEED"
	eventually test -e ended
	finish 0
	is /1 <seen
}
