#!/usr/bin/env bats
# Directories of columns, ours and those of other tools; and colpaste.
# shellcheck disable=SC2016

load helpers

@test "each column is a plain gzip file that zcat and awk read" {
	fixture sample
	paste <(zcat cols/time.gz) <(zcat cols/url.gz) <(zcat cols/bytes.gz) <(zcat cols/referer.gz) |
		cmp - <(facts '{ print time, url, bytes, referer }')
	gzip -t cols/*.gz cols/.*.gz
}

@test "--dict writes ids and dictionaries, which read as the values" {
	fixture sample
	logsplit -d ids --dict url,referer,agent access.log
	[ ! -e ids/url.gz ]
	zcat ids/url.dict.gz | cmp - <(facts '!seen[url]++ { print url }')
	zcat ids/url.id.gz | cmp - <(facts '!(url in id) { id[url] = n++ } { print id[url] }')
	colcat -c "$FACT_COLUMNS" ids | cmp - facts.tsv
	refuses 2 "'nothing'" logsplit -d other --dict nothing access.log
	refuses 2 'needs -d' logsplit --dict url access.log
	[ ! -e other ]
}

@test "a directory made by other tools is read side by side" {
	mkdir cols
	rows 200 404 200 | gzip >cols/status.log.gz
	rows 1 - 4 | gzip >cols/a%2Fb.gz
	rows 1 0 1 | gzip >cols/url.id.gz
	rows /x /y | gzip >cols/url.dict.gz
	echo 'not a column' >cols/README
	colgroup -k status,url -a 'sum:`a/b`' cols | is '200|/y|5' '404|/x|0'
}

@test "any column name makes a file within the directory" {
	rows '../up|.shape|a b%41|x.log|y.id|y.dict' '1|2|3|4|5|6' >odd.tsv
	colcat --header-in -d cols odd.tsv
	colcat -H cols | cmp - odd.tsv
	find . -mindepth 1 -maxdepth 1 | sort | is ./cols ./odd.tsv
}

@test "names that are too long for a file are kept whole" {
	local key other
	key=$(repeat 200 %)
	other=x$(repeat 150 e | sed 's/e/\xc3\xa9/g')
	echo "{\"${key}a\":1,\"${key}b\":2}" >log
	round_trip log
	logsplit -d cols -c "\`${key}a\`,\`$other\`=\`${key}b\`" --dict "\`$other\`" log
	colcat -H cols | is "${key}a|$other" '1|2'
	printf '%s\n' cols/* | iconv -f UTF-8 -t UTF-8 | wc -l | is 3
}

@test "files whose blocks do not line up are still side by side" {
	fixture sample
	colcat -z -c url days.gz >cols/url.gz
	seq 2000 | gzip >cols/number.gz
	colcat -c number,url,status -w 'number > 150' cols | cmp - <(facts 'NR > 150 { print NR, url, status }')
	logjoin cols | cmp - access.log
}

@test "files of different lengths are refused" {
	fixture sample
	seq 1999 | gzip >cols/number.gz
	refuses 1 'number.gz has 1999 rows' colgroup -k status -a sum:number cols
	[ ! -s "$OUT" ]
}

@test "an id beyond the dictionary is refused" {
	mkdir cols
	rows 0 2 | gzip >cols/url.id.gz
	rows /x /y | gzip >cols/url.dict.gz
	refuses 1 "'2'.*url.dict.gz" colcount cols
}

@test "-d replaces the columns as a whole, and removes no file that it did not write" {
	lines 1 2 | logsplit -d cols --dict url
	echo mine >cols/notes.txt
	rows 7 | gzip >cols/mine.gz
	lines 3 | logsplit -d cols -c url,status
	(cd cols && printf '%s\n' *) | is mine.gz notes.txt status.gz url.gz
	colcat cols | is '/3|200|7'
}

@test "-d overwrites no file that it did not write" {
	mkdir cols
	echo mine >cols/url.gz
	refuses 1 cols/url.gz logsplit -d cols < <(lines 1)
	find cols -type f | is cols/url.gz
	is mine <cols/url.gz
}

@test "a directory can be filtered into itself" {
	fixture sample
	colfilter 'status == 404' -d cols cols
	logjoin cols | cmp - <(grep '" 404 ' access.log)
}

@test "a column that comes late is missing in the rows before" {
	rows a 1 | colcat --header-in -z >late.gz
	rows 'a|b' '2|3' | colcat --header-in -z >>late.gz
	colcat -d cols < <(cat late.gz)
	zcat cols/b.gz | is '' 3
}

@test "an empty log makes a directory of empty columns" {
	logsplit -d cols --dict url </dev/null
	colcat -H -c url,status cols | is 'url|status'
	logjoin cols | is
}

@test "a directory of packed streams is read one after another" {
	mkdir days none
	lines 1 2 | logsplit -o days/a.gz
	lines 3 | logsplit -o days/b.gz
	: >days/0.gz
	colcat -c url days | is /1 /2 /3
	colcount --rows none | is 0
}

@test "colpaste is paste" {
	fixture sample
	colpaste cols/status.gz - <cols/bytes.gz | colcat -H | is 'status|bytes' "$(cut -f5,6 facts.tsv)"
	colpaste -t <(cut -f1,2 facts.tsv) <(cut -f3- facts.tsv | gzip) | cmp - facts.tsv
	colpaste -H -t -n 0 cols/ip.gz cols/ip.gz | is 'ip|ip_2'
}

@test "colpaste keeps the log's lines" {
	fixture sample
	seq 2000 | colpaste days.gz - | logjoin | cmp - access.log
}

@test "colpaste refuses inputs of different lengths" {
	seq 2 >two
	seq 3 >three
	refuses 1 'two has 2 rows.*three' colpaste two three
}
