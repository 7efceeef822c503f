#!/usr/bin/env bats
# What any release wrote opens whole: each set in tests/golden, and one that is cut now.

load helpers
load store_helpers

make_golden() {
	"$ROOT/tests/golden/cut" fresh
	find "$ROOT/tests/golden" -mindepth 1 -maxdepth 1 -type d -exec cp -r {} . \;
	for set in *; do
		mkdir "$set/in"
		tar -C "$set/in" -xJf "$set/inputs.tar.xz"
	done
}

# each_set FUNCTION: runs it within a copy of every set.
each_set() {
	local set
	fixture golden
	for set in "$PWD"/*; do
		echo "set ${set##*/}"
		cd "$set" || return
		FACTS=in/facts.tsv "$1"
	done
}

# answers_as_awk INPUT: by every row, by counts of values, and by ranges.
answers_as_awk() {
	colcat -c "$FACT_COLUMNS" "$1" | sort | cmp - <(sort "$FACTS")
	colcount -k status "$1" | cmp - <(cut -f5 "$FACTS" | tally)
	colsum -c bytes -w 'status >= 503' --since 2024-03-10 "$1" |
	    is "$(facts 'status >= 503 && time >= "2024-03-10" { sum += bytes } END { print sum }')"
	colinfo --check "$1" | grep ^bytes | cut -f2,5,6 |
	    is "number|0|$(cut -f6 "$FACTS" | sort -n | tail -n 1)"
}

streams_open() {
	local logs=(streams/*) name
	logs=("${logs[@]/streams/in}")
	logjoin streams/* | cmp - <(cat "${logs[@]/%.gz/.log}")
	zcat streams/* | logjoin | cmp - <(cat "${logs[@]/%.gz/.log}")
	colinfo --check streams/* >/dev/null
	answers_as_awk streams/site.gz
	colfilter 'status >= 500' streams/errors.gz | logjoin | cmp - <(grep ' 503 ' in/errors.log)
	for name in numbers ragged; do
		colcat tables/$name.gz | cmp - in/$name.tsv
	done
	colcat -H bytes.gz | cmp - <(echo bytes && cut -f6 "$FACTS")
}

@test "golden streams give back their logs and values" {
	each_set streams_open
}

columns_open() {
	logjoin columns | cmp - in/site.log
	answers_as_awk columns
	coldict --decode -t ip.dict.gz ip.id.gz | cmp - <(cut -f2 "$FACTS")
	{ cut -f2 "$FACTS" && echo new; } | coldict -t ip.dict.gz |
	    cmp - <(facts '!(ip in id) { id[ip] = n++ } { print id[ip] } END { print n }')
	logsplit -d columns --dict url in/main.log
	logjoin columns | cmp - in/main.log
}

@test "golden columns and dictionaries are read, extended and replaced" {
	each_set columns_open
}

partial_merges() {
	local question kept='method != "HEAD" && bytes >= 10'
	mapfile -t question <in/question.txt
	(cd in && colgroup "${question[@]}" --since 2024-03-06T00:00:00Z ../streams/site.gz) >later.gz
	(cd in && colgroup "${question[@]}" --until 2024-03-06T00:00:00Z ../streams/site.gz) >again.gz
	refuses 2 'count twice' colgroup --merge partial.gz again.gz
	colgroup --merge -k '' -a count partial.gz | is "$(facts "$kept"' && time < "2024-03-06"' | wc -l)"
	facts "$kept" >kept.tsv
	sort -k6,6n kept.tsv | FACTS=- facts '{ sum += bytes; ips += !seen[ip]++; api += url ~ /api/
		sorted[NR] = bytes } END { print NR, sum, bytes, ips, sorted[int((NR + 1) / 2)], api }' >expected
	colgroup --merge -k '' -c count,sum_bytes,max_bytes,distinct_ip,p50_bytes,api partial.gz later.gz |
	    cmp - expected
	colgroup --merge -k '' -c 'a=epoch(min_time),b=epoch(p100_time)' partial.gz later.gz |
	    is "$(sed -n '1p; $p' kept.tsv | cut -f1 | date -f - +%s | paste -s)"
	# Sketches that were hashed otherwise would count twice the values that they share.
	colgroup --merge -k '' -c approx_url partial.gz later.gz |
	    is "$(cut -f4 kept.tsv | colgroup -a approx:1)"
}

@test "a golden partial merges with one of today, unless they overlap" {
	each_set partial_merges
}

add_again() {
	logstore add --final store in/{site,odd,odd-json}.log <(head -n 1234 in/site.log)
	logstore add --source web1 store in/{alb,iis}.log
}

store_goes_on() {
	mv by-day store
	grep -ahv -e '\[0[12]/Mar/2024' -e 1969- in/{site,odd,odd-json,alb,iis}.log >lines
	is_tidy
	holds lines
	colcount -k source store | grep web1 | is '4|web1'
	colcount --rows --since 2024-03-06 --until 2024-03-07 store | is "$(grep -c 06/Mar in/site.log)"
	add_again
	holds lines
	on 05 late | tee -a in/site.log >>lines
	on 02 expired >>in/site.log
	add_again
	holds lines
	logstore compact store
	logstore expire --before 2024-03-04 store
	add_again
	holds <(grep -av '\[03/Mar/2024' lines)
	is_tidy
}

@test "a golden store knows its logs, takes what is new, and is kept up" {
	each_set store_goes_on
}

other_stores_go_on() {
	logstore add by-month in/cloudfront.log
	logjoin by-month | cmp - in/cloudfront.log
	logstore check by-month
	mv by-hour store
	grep Mar in/paused.txt | cmp - <(logjoin -w 'status > 0' store)
	logstore add --keep-going store in/paused.txt
	holds in/paused.txt
	is_tidy
}

@test "golden stores by month and by hour, and one that was stopped midway, go on" {
	each_set other_stores_go_on
}

# Once a set is kept, a new feature needs a new one: see tests/golden/cut.
@test "the golden sets use all that the stream's page describes" {
	needs_no_sanitizer
	fixture golden
	[[ $(echo *) == fresh ]] || rm -r fresh
	python3 "$ROOT/tests/reference/unused_features.py" "$ROOT/man/logcol-stream.5" \
	    ./*/{streams,tables,columns}/*.gz | is
}
