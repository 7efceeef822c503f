#!/usr/bin/env bats
# colgroup --partial and --merge.
# shellcheck disable=SC2016

load helpers

ALL=count,pct,sum:bytes,mean:bytes,min:time,max:bytes,distinct:ip,approx:url,p90:bytes,p50:time

# partial ARGUMENT...: of the rows on stdin, which have a header.
partial() {
	colgroup --partial --header-in "$@"
}

# quarters DATE DAYS: a time every 15 minutes.
quarters() {
	echo time
	seq 0 900 $(($2 * 86400 - 1)) | sed "s/.*/$1 UTC + & seconds/" | date -u -f - +%FT%TZ
}

# What an independent reader finds in each block.
cells() {
	PYTHONPATH=$ROOT/tests/reference python3 -c 'import sys, read_stream
for block in read_stream.read_blocks(sys.stdin.buffer.read()):
    for column in block.columns * (block.rows > 0):
        print(column.name.decode(), *(value.decode() for value in column.values), sep="\t")'
}

# reword OLD NEW: changes text of the same length in a partial's first block, and its checksums.
reword() {
	gunzip | python3 -c 'import sys, zlib
data, (old, new) = sys.stdin.buffer.read(), (word.encode() for word in sys.argv[1:])
end = 14 + int.from_bytes(data[10:14], "little")
record, rest = data[:end], data[end + 4:]
def crc(part): return zlib.crc32(part).to_bytes(4, "little")
part = next(rest[:size] for size in range(9, len(rest)) if crc(rest[:size]) in record)
record = record.replace(crc(part), crc(part.replace(old, new)))
sys.stdout.buffer.write(record + crc(record) + part.replace(old, new) + rest[len(part):])' "$@"
}

@test "random shares and coarser keys give the answers of one pass and of the reference" {
	local queries=10
	[ -z "${SANITIZER-}" ] || queries=5
	python3 "$ROOT/tests/reference/rollups.py" --seed "${SEED:-1}" --queries $queries inputs
}

@test "a partial is what logcol-partial(5) says" {
	# XXH3 of "a" is e6c632b61e964e1f: register 14769, and then a one bit.
	rows 'k|n|t' 'y|2.5|a' 'x|7|a' 'x|7|' |
	    partial --tz +05:30 -k k -a 'mean:n,top=p99.9:`n`,distinct:t,approx:t' -w ' n>:least' -v least=1 |
	    cells | sed 's/\\t/ /g' | is \
	    '.partial|version  1|zone  +05:30|where  n > 1|key k k|aggregate mean_n mean:n|aggregate top p99.9:n|aggregate distinct_t distinct:t|aggregate approx_t approx:t|state sum n|state count n|state histogram n|state count n|state set t|state sketch t|state count |holds numbers n' \
	    'k|x|y' '.state0|14|2.5' '.state1|2|1' '.state3|2|1' '.state6|2|1' \
	    'k|x|y' '.state2|7|2.5' '.weight2|2|1' 'k|x|y' '.state4|a|a' 'k|x|y' '.state5|14769A|14769A' \
	    '.partial|end  8'
}

@test "hours become days and a month, from files, a directory or a pipe" {
	fixture sample
	mkdir hours
	split -l 450 --filter="logsplit | colgroup --partial -k 'hour(time),status' -a $ALL -o \$FILE.gz" \
	    access.log hours/
	colgroup --merge -k 'day(hour)' -a count,sum:bytes,distinct:ip hours/* | cmp - <(facts '{
		day = substr(time, 1, 10) "T00:00:00Z"; n[day]++; sum[day] += bytes; ips[day] += !seen[day, ip]++ }
		END { for (day in n) printf "%s\t%d\t%.0f\t%d\n", day, n[day], sum[day], ips[day] }' | sort)
	colgroup -H -k 'month(time),class(status)' -a $ALL access.gz >expected
	cat hours/* | colgroup --merge --partial -k 'day(hour),status' |
	    colgroup --merge -H -k 'month(day),class(status)' | cmp - expected
	colgroup --merge -H -k 'month(time),class(status)' hours | cmp - expected
	mkdir all
	colgroup --merge --partial -o all/hours.gz hours
	colgroup --merge -H -k 'month(time),class(status)' all | cmp - expected
	zcat hours/* | colgroup --merge -H -k 'month(time),class(status)' | cmp - expected
}

@test "a coarsened partial is of the same question as one that was made so" {
	rows 'time|ip' '2024-03-05T10:00:00Z|10.0.0.1' | partial -k 'hour( time ),ip' |
	    colgroup --merge --partial -k 'day(hour),subnet(ip,8)' >a.gz
	rows 'time|ip' '2024-03-05T12:00:00Z|10.1.0.1' | partial -k 'day(time), subnet(ip, 8)' >b.gz
	colgroup --merge a.gz b.gz | is '2024-03-05T00:00:00Z|10.0.0.0/8|2'
}

@test "a merge can choose rows by keys and by whole buckets, and ask what the states can answer" {
	rows 'time|k|n' '2024-03-05T10:10:00Z|a|1' '2024-03-05T11:10:00Z|b|2' '2024-03-05T13:10:00Z|a|6' |
	    partial -k 'hour(time),k' -a mean:n,p99:n >p.gz
	colgroup --merge -k '' -a count,sum:n,p50:n p.gz | is '3|9|2'
	colgroup --merge -k k -a pct -w "k != 'b'" p.gz | is 'a|100'
	colgroup --merge -k hour -a count --since 2024-03-05T11:00Z --until 2024-03-05T15:00Z --fill -c count p.gz |
	    is 1 0 1 0
	refuses 2 '10:30:00Z lies inside a bucket' colgroup --merge --since 2024-03-05T10:30Z p.gz
	refuses 2 'does not hold what max:n needs' colgroup --merge -a max:n p.gz
	refuses 2 "unknown column 'n'; .*hour, k" colgroup --merge -w 'n > 1' p.gz
	refuses 2 "unknown column 'time'" colgroup --merge -k time p.gz
}

@test "times keep their kind and their fractions, and do not mix with numbers" {
	rows t 2024-03-05T10:00:00.250Z 2024-03-05T09:00:00Z | partial -a min:t,max:t,p100:t >times.gz
	colgroup --merge --tz +01:00 times.gz |
	    is '2024-03-05T10:00:00+01:00|2024-03-05T11:00:00.250+01:00|2024-03-05T11:00:00.250+01:00'
	rows t 5 | partial -a min:t,max:t,p100:t >numbers.gz
	for aggregate in min:t p100:t; do
		refuses 1 'some values are numbers and some are times' colgroup --merge -a $aggregate times.gz numbers.gz
	done
}

@test "a partial of no rows is whole, and no bytes are no partial" {
	logsplit </dev/null | colgroup --partial -k status -a count,p50:bytes >none.gz
	colgroup --merge -H none.gz | is 'status|count|p50_bytes'
	colgroup --merge -k '' none.gz | is '0|'
	lines 1 | logsplit | colgroup --partial -k status -a count,p50:bytes >one.gz
	cat none.gz one.gz none.gz | colgroup --merge | is '200|1|5'
	: >empty.gz
	refuses 2 'empty.gz: not a partial' colgroup --merge one.gz empty.gz
	refuses 2 'standard input: not a partial' colgroup --merge </dev/null
}

@test "no file of a directory is passed over, but for dot files" {
	mkdir -p parts/year=2024 parts/none
	refuses 2 'parts: holds no partials' colgroup --merge parts
	rows a b | colgroup --partial >parts/1
	rows a | colgroup --partial >parts/year=2024/2.gz
	echo note >parts/.note
	colgroup --merge parts | is 'a|2' 'b|1'
	for name in 0.gz 3 year=2024/4.gz; do
		: >parts/$name
		refuses 2 "parts/$name: not a partial" colgroup --merge parts
		head -c 40 parts/1 >parts/$name
		refuses 1 "parts/$name" colgroup --merge parts
		rm parts/$name
	done
}

@test "a sketch does not grow with the rows" {
	seq 200000 >numbers
	colgroup --partial -a approx:1 numbers >p.gz
	(($(wc -c <p.gz) < 9000))
	colgroup --merge p.gz | is "$(colgroup -a approx:1 numbers)"
	colgroup --merge p.gz | awk '{ exit !($1 > 194000 && $1 < 206000) }'
}

@test "large sketches of many groups merge to those of one pass" {
	seq 30000 | awk '{ print $1 % 4 "\t" $1 % 9001 "\t" $1 }' >rows.tsv
	local question=(-k 1 -a 'approx:2,approx:3,again=approx:$3')
	split -l 6000 --filter="colgroup --partial ${question[*]@Q}" rows.tsv >parts.gz
	colgroup "${question[@]}" rows.tsv >expected
	for memory in 1M 1G; do
		colgroup --merge --memory $memory parts.gz | cmp - expected
	done
	colgroup --merge -k '' -a approx:3 parts.gz | is "$(colgroup -a approx:3 rows.tsv)"
}

@test "the bytes depend on neither threads nor memory, and a merge spills" {
	seq 30000 | awk '{ print "key" $1 * 7919 % 10000 "\t" $1 % 3 "\t" $1 }' >keys.tsv
	local question=(--partial -k 1 -a 'sum:3,distinct:2,approx:3,p50:3' keys.tsv)
	colgroup -j1 "${question[@]}" >p.gz
	colgroup -j4 --memory 256K "${question[@]}" >spilled.gz
	cmp p.gz spilled.gz
	TMPDIR=$PWD/absent refuses 1 absent colgroup --merge --memory 256K p.gz
	colgroup --merge --memory 256K -a sum:3,distinct:2,p50:3 p.gz | cmp - <(awk '{ sum[$1] += $3 }
		NR > 10000 && NR <= 20000 { middle[$1] = $3 }
		END { for (key in sum) print key "\t" sum[key] "\t3\t" middle[key] }' keys.tsv | sort)
}

@test "buckets nest across summer time and half-hour zones" {
	quarters 2024-03-30 3 >spring
	partial -k 'hour(time)' <spring | colgroup --merge --tz Europe/Berlin -k 'day(hour)' -c count | is 92 92 96 8
	partial -k 'hour(time)' --tz Asia/Kolkata <spring | colgroup --merge -k 'day(hour)' | head -2 |
	    is '2024-03-30T00:00:00+05:30|74' '2024-03-31T00:00:00+05:30|96'
	partial -k 'bucket(time, 15m)' <spring | colgroup --merge --tz Asia/Kathmandu -k 'day(time)' -c count |
	    is 73 96 96 23
	# Here the clock goes back by half an hour.
	quarters 2024-04-06 2 | partial -k 'hour(time)' --tz Australia/Lord_Howe |
	    colgroup --merge -k 'day(hour)' -c count | is 52 98 42
}

@test "buckets that do not nest are refused" {
	quarters 2024-03-05 2 >times.tsv
	for pair in 'week(time) month(k)' 'week(time) year(time)' 'day(time) hour(k)' 'month(time) week(k)' \
	    'bucket(time,7m) hour(k)' 'bucket(time,5h) day(k)' 'week(time) epoch(month(k))'; do
		partial -k "k=${pair% *}" <times.tsv >p.gz
		refuses 2 'do not nest' colgroup --merge -k "${pair#* }" p.gz
	done
	refuses 2 'do not nest' colgroup --merge -w 'month(k) == 2024-03-01' p.gz
	partial -k 'hour(time)' <times.tsv >p.gz
	refuses 2 'from 2024-03-05T18:00:00Z lies in two' colgroup --merge --tz Asia/Kolkata -k 'day(hour)' p.gz
	refuses 2 'do not nest' colgroup --merge --tz Asia/Kolkata p.gz
	partial -k 'hour(time)' -a 'distinct:day(time)' <times.tsv >p.gz
	refuses 2 'different zone, UTC, on which day\(time\)' colgroup --merge --tz Europe/Berlin p.gz
}

@test "partials of different questions or zones are refused" {
	rows 'a|b' '1|2' >rows.tsv
	echo 1 >list
	partial -k a -a sum:b -w 'a in @list and b > :n' -v n=0 <rows.tsv >first.gz
	differs() {
		partial -k "${K:-a}" -a "${A:-sum:b}" -w 'a in @list and b > :n' -v n=0 "${@:2}" <rows.tsv >second.gz
		refuses 2 "second.gz: a partial of a different $1.*first.gz has" colgroup --merge first.gz second.gz
		is <"$OUT"
	}
	K=b differs 'question: it has -k b'
	K=a=b differs 'question: it has -k a=b'
	A=sum_b=max:b differs 'question: it has -a sum_b=max:b'
	differs 'question: it has -w .*b > 1' -v n=1
	differs 'zone: it has --tz Asia/Kolkata' --tz Asia/Kolkata
	echo 2 >>list
	differs 'question: it has -w'
	rm list
	colgroup --merge first.gz | is '1|2'
}

@test "the same rows twice are refused, and equal results from other rows are not" {
	lines 1 | logsplit | colgroup --partial >a.gz
	lines 2 | logsplit | colgroup --partial >b.gz
	colgroup --merge a.gz b.gz | is 2
	ln a.gz link.gz
	refuses 2 'link.gz: the same file as a.gz' colgroup --merge a.gz b.gz link.gz
	cp a.gz copy.gz
	refuses 2 'copy.gz: holds the same lines of a log as a.gz' colgroup --merge a.gz copy.gz
	cat a.gz a.gz | refuses 2 'count twice' colgroup --merge
	colgroup --merge --partial -o both.gz a.gz b.gz
	refuses 2 'b.gz: holds the same lines of a log as both.gz' colgroup --merge both.gz b.gz
	# Equal text may well come from different requests.
	echo 200 | colgroup --partial >c.gz
	cp c.gz d.gz
	colgroup --merge c.gz d.gz | is '200|2'
	refuses 2 'the same file' colgroup --merge c.gz c.gz
}

@test "one block may be shared out by time" {
	fixture sample
	colgroup --partial -k 'day(time)' --until 2024-03-04 access.gz >early.gz
	colgroup --partial -k 'day(time)' --since 2024-03-04 access.gz >late.gz
	colgroup --merge -k '' early.gz late.gz | is 2000
	colgroup --merge --partial --until 2024-03-06 late.gz >a.gz
	colgroup --merge --partial --since 2024-03-06 late.gz >b.gz
	colgroup --merge -k '' early.gz a.gz b.gz | is 2000
}

@test "--partial refuses what needs finished groups" {
	rows 1 2 >values
	for option in -n1 --having=count\>1 --other -scount --per=1 --fill -ccount; do
		refuses 2 'does not go with --partial' colgroup --partial -k 1 "$option" values
	done
	refuses 2 'gzip stream' colgroup --partial --csv values
	refuses 2 'gzip stream' colgroup --partial -o out.tsv values
}

@test "only whole partials are merged, and only a merge adds up their rows" {
	rows 1 2 2 | colgroup --partial >p.gz
	lines 1 >log
	logsplit -o log.gz log
	for other in log log.gz; do
		refuses 2 "$other: not a partial" colgroup --merge p.gz $other
	done
	cat p.gz log.gz | refuses 2 'not a partial' colgroup --merge
	colfilter '$1 != 1' p.gz | refuses 1 'not whole' colgroup --merge
	head -c -20 p.gz | refuses 1 'standard input' colgroup --merge
	colgroup --partial absent >failed.gz || true
	refuses 1 failed.gz colgroup --merge p.gz failed.gz
	colcat -z --level 12 p.gz | colgroup --merge | is '1|1' '2|2'
	refuses 2 'only colgroup --merge' colcount -k 1 p.gz
}

@test "a newer version is refused by name, and an unknown fact is passed over" {
	rows n 1 2 | partial -k "long_enough_to_be_stored_apart=substr(n, 1, 100)" -a p50:n >p.gz
	reword 'version\t\t1' 'version\t\t2' <p.gz | refuses 1 'of version 2' colgroup --merge
	reword 'holds' 'later' <p.gz | colgroup --merge | is '1|1' '2|2'
}
