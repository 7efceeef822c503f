#!/usr/bin/env bats
# Text and gzip from other tools, several inputs, and manners in a pipe.
# shellcheck disable=SC2016

load helpers

@test "logsplit reads plain, gzip and zstd alike" {
	fixture sample
	gzip <access.log >log.gz
	zstd -q <access.log >log.zst
	logsplit <log.gz | cmp - <(logsplit <access.log)
	logsplit < <(cat log.zst) | cmp - <(logsplit <access.log)
}

@test "members and frames may be empty or end within a line" {
	lines 1 2 3 >three.log
	for pack in gzip zstd; do
		{ head -c 100 three.log | $pack && $pack </dev/null && tail -c +101 three.log | $pack; } >parts
		logsplit parts | logjoin | cmp - three.log
		colcat parts | cmp - three.log
	done
}

@test "what is not text is refused by name" {
	lines 1 | xz >log.xz
	lines 1 | iconv -t UTF-16 >wide.log
	refuses 1 'log.xz: .*xz' logsplit log.xz
	refuses 1 'wide.log: .*UTF-16' colcount wide.log
}

@test "logsplit refuses a stream" {
	lines 1 | logsplit >packed.gz
	refuses 1 'packed.gz.*stream' logsplit packed.gz
}

@test "text has the columns \$1, \$2 and so on" {
	rows 'a|1' 'b|2' 'a|3' >table
	colcat -c '2,$1' table | is '1|a' '2|b' '3|a'
	gzip <table | colgroup -k 1 -a sum:2 | is 'a|4' 'b|2'
}

@test "colcount without -k counts whole lines" {
	rows a 'a|b' '' 'a|b' 'a|c|d' '' '' >ragged
	colcount ragged | cmp - <(tally <ragged)
}

@test "text comes out as it went in" {
	printf 'a\\qb\t\\x41\t\\\n\377\033[2J\n\n007\t1.50\t+1\t1e3\t-\n\t\t\nC:\\new\n' >odd
	colcat odd | cmp - odd
	colcat -z odd | colcat | cmp - odd
	colcount odd | cut -f2- | sort | cmp - <(sort odd)
}

@test "--header-in and -F" {
	printf '\357\273\277name,odd name\r\n"Lee, ""Ann""",1\r\n\r\n  \r\nBo,2' >people.csv
	colcat --header-in -F, -c 'name,`odd name`' people.csv | is 'Lee, "Ann"|1' 'Bo|2'
	rows 'a b' 'c d' | colcat -F ' ' -c 2 | is b d
}

@test "what --csv writes, -F, reads" {
	rows 'a|b' 'x,y|say "hi"' '|1' >table
	colcat --header-in --csv -H table | colcat --header-in -F, -H | cmp - table
}

@test "a bad table is refused, with its line" {
	rows 'a|b' '1|2' '1|2|3' >wide.tsv
	rows 'a|a' '1|2' >twice.tsv
	rows 'a,b' '"open,1' >open.csv
	refuses 1 'wide.tsv: line 3' colcat --header-in wide.tsv
	refuses 1 "twice.tsv.*'a'" colcat --header-in twice.tsv
	refuses 1 'open.csv: line 2' colcat -F, open.csv
}

@test "inputs follow one another, matched by name" {
	rows 'a|b' '1|2' | colcat --header-in -z >first.gz
	rows 'c|a' '3|4' >second.tsv
	colcat --header-in -H --null NA first.gz - <second.tsv | is 'a|b|c' '1|2|NA' '4|NA|3'
	colsum --header-in -c a,c first.gz second.tsv first.gz | is '6|3'
}

@test "inputs that share no column are refused with a pointer to colpaste" {
	fixture sample
	refuses 2 colpaste colcat cols/ip.gz cols/url.gz
}

@test "there may be more inputs than open files" {
	lines 1 | tee {1..100}.log | logsplit | tee {1..100}.gz >/dev/null
	(ulimit -n 32 && logsplit ./*.log | colcount --rows - ./*.gz) | is 200
}

@test "an unknown name lists the names, and points to logsplit or -z" {
	fixture sample
	refuses 2 "'nothing'.*time, ip" colcount -k nothing access.gz
	refuses 2 "did you mean 'status'" colcount -k stauts cols
	refuses 2 logsplit colcount -k status access.log
	refuses 2 ' -z' colcount -k status facts.tsv
	refuses 2 "'nothing'" logsplit -c nothing access.log
	refuses 2 "'.9'" colcount -k 9 facts.tsv
}

@test "input may come a byte at a time" {
	lines 1 2 3 | gzip | dd bs=1 status=none | logsplit | dd bs=1 status=none | logjoin | is "$(lines 1 2 3)"
}

@test "stdin is left alone when there are operands" {
	rows 1 2 >numbers
	rows untouched | { colsum numbers && cat; } | is 3 untouched
}

@test "stdin may be named only once" {
	rows 1 2 >numbers
	refuses 2 'only once' colsum - - <numbers
	refuses 2 'only once' colpaste - - <numbers
}

@test "a file on stdin is read from where it stands" {
	rows title 1 2 >numbers
	{ read -r && colsum; } <numbers | is 3
}

@test "a closed pipe ends a program quietly, even if SIGPIPE is ignored" {
	seq 200000 >numbers
	{ colcat numbers 2>>errors || true; } | head -1 | is 1
	{ env --ignore-signal=PIPE colcat numbers 2>>errors || true; } | head -1 | is 1
	is <errors
}

@test "--live passes a row down the pipe while the log is still open" {
	start bash -c "logsplit --live | colfilter 'status >= 500' | colcat -c url >seen"
	for number in 1 2; do
		{ lines 0 && lines $number | sed 's/ 200 / 503 /'; } >&"$FEED"
		eventually grep -qs "/$number" seen
	done
	finish 0
	is /1 /2 <seen
}

@test "--live waits for the end of a half-written line" {
	start bash -c 'logsplit --live -t -c bytes >seen'
	printf '192.0.2.1 - - %s "GET / HTTP/1.1" 200 %b' "$T" '7\n' "$T" 12 >&"$FEED"
	eventually grep -qs 7 seen
	echo 34 >&"$FEED"
	finish 0
	is 7 1234 <seen
}
