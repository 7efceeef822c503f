#!/usr/bin/env bats
# Reading a store, and looking after it.

load helpers
load store_helpers

@test "a store answers as its log does" {
	fixture sample
	split -l 700 access.log part
	logstore add store partac
	logstore add store partaa partab
	holds access.log
	colcat -c "$FACT_COLUMNS" store | sort | cmp - <(sort facts.tsv)
	colcount -k status store <(logsplit partaa) |
	    cmp - <({ cut -f5 facts.tsv && head -n 700 facts.tsv | cut -f5; } | tally)
	logstore files store | xargs gzip -t
	logstore files store | xargs colcount --rows | is 2000
}

@test "any condition on time spares the other files" {
	{ on 01 1 && on 02 2 3 && on 03 4 && echo junk; } | logstore add store -
	for condition in 'time == 2024-03-02T10:00:00Z' 'day(time) == 2024-03-02' \
	    'not (time < 2024-03-02 or time >= 2024-03-03) and status == 200'; do
		colcat -c url -w "$condition" store | is /2 /3
		figure files colcat -w "$condition" store | is 1
	done
	colcount --rows -w 'time < 2024-03-02 or url == "/4"' store | is 2
	logstore files --since 2024-03-02 --until 2024-03-03 store | xargs colcat -c url | is /2 /3
	logstore files store | wc -l | is 4
	refuses 2 "did you mean 'status'" colcount -k statsu --since 2030-01-01 store
}

@test "columns may differ from log to log" {
	lines 1 | sed 's/ "-" "t.1"//' >common
	lines 2 | sed 's/$/ 0.25/' >longer
	lines 3 | sed 's/$/ word/' >worded
	for log in common longer worded; do
		logstore add store "$log"
	done
	colcat -c url,agent,extra1 store | is '/1||' '/2|t/1|0.25' '/3|t/1|word'
	holds common longer worded
}

@test "server errors are read without the other rows" {
	lines {1..9000} | sed '0~100s/ 200 / 503 /; 1~1000s/^/# note\n  /' >log
	logstore add store log
	logjoin store | cmp - log
	colcount --rows -w 'status >= 500' store | is 90
	(($(figure bytes_read colcount -k url -w 'status >= 500' store) * 3 <
	    $(figure bytes_read colcount -k url -w 'status < 500' store)))
}

@test "compact leaves one file in each partition" {
	bulky_lines >log
	logstore add --level 0 store log
	lines 1 | tee -a log | logstore add store -
	logstore files store | wc -l | is 2
	logstore compact store
	logstore files store | wc -l | is 1
	holds log
	is_tidy
}

@test "expire drops whole partitions, and no log brings them back" {
	{ on 01 1 2 && echo junk && on 02 3 && on 03 4; } >log
	on 01 {5..20} >old
	logstore add store log old
	logstore expire --before 2024-03-02T12:00:00Z store
	holds <(tail -n 3 log)
	[[ ! -e store/year=2024/month=03/day=01 ]]
	on 03 21 >>log
	logstore add store log old <(head -n 9 old) <(on 01 22) 2>&1 | has 'rows belong to .* expired'
	holds <(tail -n 4 log)
	is_tidy
}

@test "expiring the future is refused, and drops nothing" {
	lines 1 | logstore add store -
	refuses 2 'in the future' logstore expire --before 9000-01-01 store
	refuses 2 '400d' logstore expire --before 400d store
	urls | is /1
}

@test "misuse is refused, and touches nothing" {
	mkdir other
	touch other/file
	refuses 1 'not empty' logstore add other </dev/null
	refuses 1 'No such file' logstore compact absent
	refuses 2 'unknown command' logstore ad store
	refuses 2 'STORE must be given' logstore add
	refuses 2 'needs --before' logstore expire store
	refuses 2 'does not take --since' logstore add --since -2h store
	refuses 2 'month, day or hour' logstore add --by week store
	refuses 2 'one STORE' logstore check store other
	find . -mindepth 1 | is ./other ./other/file
}
