#!/usr/bin/env bats
# TSV, CSV, JSON lines, the terminal, and -o.
# shellcheck disable=SC2016

load helpers

hostile() {
	printf '192.0.2.1 - - %s "GET /<b>x HTTP/1.1" 200 5 "=1+1" "%s"\n' "$T" 'a\x09b\x0Ac\xFF\x1B[2J' | logsplit
}

@test "TSV escapes what would break a row" {
	hostile | colcat -c url,referer,agent | is '/<b>x|=1+1|a\tb\nc\xFF\x1B[2J'
}

@test "-H and --null" {
	lines 1 | logsplit | colcat -H --null - -c url,referer | is 'url|referer' '/1|-'
	lines 1 | logsplit | colcount -H --csv --null no,ne -k referer | is count,referer '1,"no,ne"'
}

@test "CSV is read back by Python" {
	rows 'a,b|"q"|plain' '| x |;' | colcat --csv |
		python3 -c 'import csv, sys; print(list(csv.reader(sys.stdin)))' |
		is "[['a,b', '\"q\"', 'plain'], ['', ' x ', ';']]"
	hostile | colcat --csv | python3 -c 'import csv, sys; print(len(list(csv.reader(sys.stdin))))' | is 1
}

@test "in CSV a row of one missing value is no blank line" {
	rows a '' b | colcat --csv | python3 -c 'import csv, sys; print(list(csv.reader(sys.stdin)))' |
		is "[['a'], [''], ['b']]"
}

@test "in CSV a formula stays text, and a number stays a number" {
	rows '=1+1' +A1 -2+3 @SUM ' =1' '=a,b' -5 -0.5 - | colcat --csv |
		is "'=1+1" "'+A1" "'-2+3" "'@SUM" "' =1" "\"'=a,b\"" -5 -0.5 -
	rows '=name' 1 | colcat --header-in --csv -H | is "'=name" 1
}

@test "JSON is valid UTF-8, with numbers as numbers and missing values as null" {
	hostile | colcat --json -c time,status,user,agent | python3 -c 'import json, sys
row = json.loads(sys.stdin.buffer.read().decode())
agent = row.pop("agent")
assert row == {"time": "2024-03-05T10:00:00Z", "status": 200, "user": None}
assert agent.startswith("a\tb\nc") and agent.endswith("\x1b[2J")'
	rows 'a"b|n' 'café|007' 'x|-1.50' | colcat --header-in --json |
		is '{"a\"b":"café","n":"007"}' '{"a\"b":"x","n":-1.50}'
	rows 1 2 | colgroup --json -a count,mean:1 | is '{"count":2,"mean_1":1.5}'
}

@test "every byte makes valid JSON" {
	python3 -c 'import sys
sys.stdout.buffer.write(b"".join(b"a%c\xc3z\n" % byte for byte in range(256) if byte not in b"\t\n"))' |
		colcat --json | python3 -c 'import json, sys
print(len([json.loads(line.decode()) for line in sys.stdin.buffer]))' | is 254
}

@test "the ending of -o implies the format" {
	rows 'a|1' >table
	for file in out.gz out.tsv out.csv out.jsonl out; do
		colcat -o $file table | is
	done
	gzip -t out.gz
	cat <(colcat out.gz) out.tsv out.csv out.jsonl out | is 'a|1' 'a|1' a,1 '{"$1":"a","$2":1}' 'a|1'
	refuses 2 'only one' colcat --csv --json table
}

@test "-o appears whole or not at all" {
	start colcat -o out.tsv
	seq 3 >&"$FEED"
	eventually has_temporary_files
	[ ! -e out.tsv ]
	finish 0
	is 1 2 3 <out.tsv
}

@test "-o may name the input, and keeps a link and a mode" {
	seq 3 >private
	chmod 600 private
	ln -s private link
	colsum -o link link
	is 6 <private
	stat -c %a private | is 600
}

@test "a terminal gets an aligned table with a header, never gzip" {
	lines 1 1234567 | sed '2s/200 5/200 1234/' >two.log
	for option in '' -z; do
		on_terminal "logsplit $option -c url,bytes,method two.log" |
			is 'url       bytes  method' '/1            5  GET' '/1234567   1234  GET'
	done
}

@test "a terminal gets bars beside counts, unless -t" {
	rows a a b >letters
	on_terminal 'colcount letters' | sed 1d | tr -s ' ' | is " 2 $(repeat 20 '#') a" " 1 $(repeat 10 '#') b"
	on_terminal 'colcount -t letters' | is '2|a' '1|b'
}

@test "no control byte from a log reaches a terminal" {
	printf 'a\033[2J\a\302\233\233b\n' >raw
	{ lines "$(<raw)" 2 && cat raw; } >raw.log
	logsplit -o raw.gz raw.log
	on_terminal 'for option in "" -t --csv --json; do
			colcat $option raw && colcat $option raw.gz && colcat $option -H --header-in raw || exit
		done; colcount raw && logjoin raw.gz && logjoin --rejected raw.gz && ! colsum raw &&
		! logsplit --strict -o out.gz raw.log' | sed 's/^\r\x1b\[K//' >screen
	tr -d '\t\n -~' <screen | is
}
