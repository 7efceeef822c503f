#!/usr/bin/env bats
# Where two features meet.

load helpers

@test "a value that escapes to more than 16 MiB leaves its dictionary readable" {
	{ printf '192.0.2.1 - - %s "GET /' "$T" && repeat 4500000 '\351' && echo " HTTP/1.1\" $TAIL"; } >long.log
	logsplit -d cols --dict url --level 1 long.log
	logjoin cols | cmp - long.log
	echo /other | coldict -t cols/url.dict.gz | is 1
}

@test "a stray file does not say how many rows a directory has" {
	fixture sample
	colcount -k status -c count -o cols/top.gz cols
	colcount --rows cols | is 2000
	refuses 1 'has [0-9]+ rows, but' colsum -c top cols
}

@test "a directory gives the streams in its directories, and those of any name" {
	mkdir -p all/a/b
	lines 1 2 | logsplit >all/a/b/one.gz
	colcount --rows all | is 2
	lines 3 | logsplit >all/two.gz
	lines 4 | logsplit >all/three.col
	echo notes >all/README
	colcat -c url all | is /1 /2 /4 /3
}

@test "a directory can be written over itself with no rows" {
	fixture sample
	timeout 20 colcat -j1 -n 0 -d cols cols
	colcount --rows cols | is 0
}

@test "named pipes that one writer fills in turn are read in turn" {
	mkfifo one two
	{ seq 400000 >one && seq 5 >two; } 3>&- &
	timeout 20 colcount --rows one two | is 400005
}

@test "a list in an aggregate is read once, also when the input is read twice" {
	fixture sample
	facts '{ print url }' | sort -u | sed -n 1,5p >pages
	facts 'url in listed { n[ip]++ } BEGIN { while ((getline line <"pages") > 0) listed[line] }
		END { for (ip in n) print ip, n[ip] }' | sort -k2,2nr -k1,1 | sed -n 1,3p >expected
	colgroup -k ip -a 'n=sum:(url in @/dev/fd/7),distinct:agent' -s -n -n 3 -c ip,n access.gz \
		7< <(cat pages) | diff - expected
	figure rows colgroup -k ip -a count,distinct:url -s -count -n 3 access.gz | is 2000
}

@test "a whole line can be tested and sorted by without being printed twice" {
	# shellcheck disable=SC2016
	rows 'b|2' 'a|1' 'c|3' | colfilter -t -s '$0' '$0 !~ "c"' | is 'a|1' 'b|2'
}

@test "columns that are written as ids keep their type" {
	lines 1 | logsplit -d cols --dict time
	colcat -c time --tz Asia/Kolkata cols | is 2024-03-05T15:30:00+05:30
	coldict --decode -t --tz +01:00 cols/time.dict.gz <cols/time.id.gz | is 2024-03-05T11:00:00+01:00
}

@test "a negative duration is a time ago in text from elsewhere too" {
	rows time 1971-01-01T00:00:00Z "$(date -u +%FT%TZ)" | colcount --rows --header-in -w 'time > -2h' | is 1
}

@test "a condition of any spelling can name a column of a stream" {
	lines 1 | logsplit | colcount -z -k $'(status == 200\n or status == 304)' | colcat | is '1|1'
	lines 1 | logsplit | colcount -z -k "(url == '$(repeat 2000 x)')" | colcat | is '1|0'
}

@test "colinfo --check reads every part" {
	fixture sample
	python3 -c 'import struct, sys
data, at = open("access.gz", "rb").read(), 0
while at < len(data):
    size, = struct.unpack_from("<I", data, at + 18)
    if data[at + 17] == ord("P"):
        print(at + size - 9)
    at += size' >offsets
	[[ -s offsets ]]
	while read -r offset; do
		cp access.gz bad.gz
		flip bad.gz $((offset - 8))
		refuses 1 damaged colinfo --check bad.gz
	done <offsets
}

@test "a stream that turned packed is refused, not misread, after gunzip" {
	{ seq 270000 && rows 'a|b'; } | colcat -z | gunzip >inflated
	refuses 1 'went through gunzip' colcount --rows inflated
}

@test "-o of a descriptor appends where the shell said so" {
	echo first >out
	echo second | colcat -o /dev/fd/1 >>out
	is first second <out
}

@test "one long value in many rows is printed in bounded memory" {
	needs_no_sanitizer
	{ repeat 4000 x && echo; } | gzip >long.dict.gz
	seq 200000 | sed 's/.*/0/' >ids
	/usr/bin/time -o peak -f %M coldict -j1 -t --decode long.dict.gz ids | wc -c | is 800200000
	(($(<peak) < 300000))
}

@test "ragged text keeps its widths when it is ordered" {
	rows 'b|1' 'd|2|3' >wide
	rows a c >narrow
	colcat -s 1 wide narrow | is a 'b|1' c 'd|2|3'
}

@test "gzip with a damaged first or second byte is not taken for text" {
	seq 5 | gzip >good.gz
	for offset in 0 1; do
		cp good.gz bad.gz
		flip bad.gz "$offset"
		refuses 1 'bad.gz: .*damaged' colcount bad.gz
	done
}

@test "a log whose values never repeat is split in under 300 MB" {
	needs_no_sanitizer
	head -c 66M /dev/urandom | base64 -w 200 | sed "s|.*|192.0.2.1 - - $T \"GET /& HTTP/1.1\" 200 5|" >log
	/usr/bin/time -o peak -f %M logsplit -j2 --level 1 log | colcount --rows | is "$(wc -l <log)"
	(($(<peak) < 290000))
}

@test "a line with no newline never runs into the next, once rows are filtered or moved" {
	lines 1 | tr -d '\n' >open.log
	lines 2 >next.log
	logsplit open.log next.log >both.gz
	logjoin both.gz | cmp - <(cat open.log next.log)
	colfilter 'status > 0' both.gz | logjoin | cmp - <(lines 1 2)
	logsplit next.log open.log | colcat -z -s url | logjoin | cmp - <(lines 1 2)
}

@test "-d keeps the ids of a dictionary that is there" {
	lines a b | logsplit -d cols --dict url
	echo /c | coldict cols/url.dict.gz >other.id.gz
	lines d b | logsplit -d cols --dict url
	zcat cols/url.dict.gz | is /a /b /c /d
	zcat cols/url.id.gz | is 3 1
	coldict --decode -t cols/url.dict.gz other.id.gz | is /c
}

@test "ids are neither encoded again nor mixed with values" {
	lines a | logsplit -c url >values.gz
	coldict d.gz values.gz >ids.gz
	refuses 2 'holds ids already' coldict d.gz ids.gz
	refuses 2 'ids in one input' colcount values.gz ids.gz
	zcat d.gz | is /a
}

@test "streams of unlike columns are refused behind cat as they are as operands" {
	lines a | logsplit -d cols
	cat cols/status.gz cols/bytes.gz >both.gz
	refuses 2 'shares no column' colsum both.gz
}

@test "a directory of streams of the same one column is read in turn" {
	mkdir days
	lines a b | logsplit -c bytes -o days/1.gz
	lines c | logsplit -c bytes -o days/2.gz
	colsum -c bytes days | is 15
}

@test "logsplit does not write over its own log" {
	lines a >a.log
	refuses 2 'would replace' logsplit -c ip -o a.log a.log
	refuses 2 'would replace' logsplit -c ip -o a.log .
	refuses 2 'would replace' logsplit -c ip -o a.log --files-from <(echo a.log)
	cmp a.log <(lines a)
}

@test "a comparison that the column can never meet is refused" {
	lines a | logsplit >a.gz
	refuses 2 'no duration' colfilter 'bytes > 1m' a.gz
	refuses 2 'not a number' colfilter 'class(status) >= 400' a.gz
	refuses 2 'put it in quotes' colfilter 'method == GET' a.gz
}

@test "colfilter needs no condition beside -w" {
	lines a b | logsplit >a.gz
	colfilter -t -c url -w 'url == "/b"' a.gz | is /b
}

@test "a space divides fields as it does in awk" {
	printf '   3 a\n  12   b \n' >counts
	colsum -F ' ' -c 1 counts | is 15
	colcat -F ' ' counts | is '3|a' '12|b'
}

@test "colpaste refuses fields that would land behind the next input" {
	rows a 'b|c' >ragged
	rows 1 2 >next
	refuses 1 'more fields than the first' colpaste -t ragged next
	colpaste -t next ragged | is '1|a|' '2|b|c'
}

@test "gzip that fails inside a block's header is refused" {
	base64 -d <<<H4sIAAAAIAAAAGNzX2hvc3QABExDCgABUwAAAwAAAD8= >bad.gz
	refuses 1 'bad.gz: offset [0-9]{1,2}: the gzip data is damaged' colcat bad.gz
}
