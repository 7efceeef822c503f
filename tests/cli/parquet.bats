#!/usr/bin/env bats
# colparquet, against a reader and a writer that follow Parquet's specification.
# shellcheck disable=SC2016

load helpers

setup_file() {
	command -v colparquet >/dev/null || skip "colparquet is not built"
}

# show FILE...: names and types, and then the rows.
show() {
	python3 -S "$ROOT/tests/reference/read_parquet.py" "$@"
}

make_parquet() {
	python3 -S "$ROOT/tests/reference/write_parquet.py" .
}

# blocks LINE...: a stream in which each line of JSON is a block.
blocks() {
	printf '%s\n' "$@" | split -l 1 --filter='logsplit -f json'
}

# day N [MORE]: a line of JSON at noon on that day of March 2024.
day() {
	printf '{"time":"2024-03-%02dT12:00:00Z","status":200%s}\n' "$1" "${2-}"
}

# Each file of the tree with its inode, which a rewrite changes.
inodes() {
	find tree -name '*.parquet' -printf '%P %i\n' | sort
}

# rewritten COMMAND...: the days whose files it makes, replaces or removes.
rewritten() {
	inodes >before
	"$@"
	inodes | sort - before | uniq -u | sed 's/.*day=//; s/\/.*//' | uniq
}

@test "a file has the rows of the log, typed, and the same bytes on any number of threads" {
	fixture sample
	colparquet -j1 -c "$FACT_COLUMNS" -o one.parquet days.gz
	colparquet -j3 -c "$FACT_COLUMNS" <days.gz | cmp - one.parquet
	show one.parquet >shown
	head -1 shown | is 'time:timestamp|ip:string|method:string|url:string|status:bigint|bytes:bigint|referer:string|agent:string'
	facts '{ for (i = 1; i <= NF; i++) if ($i == "") $i = "NULL"; print }' | diff - <(sed 1d shown)
	colparquet -c bytes -w 'status == 404' --since 2024-03-04 --until 2024-03-06 cols >some.parquet
	facts 'status == 404 && time >= "2024-03-04" && time < "2024-03-06" { print bytes }' |
		diff - <(show some.parquet | sed 1d)
}

@test "indexes of every width come back" {
	awk 'BEGIN { for (i = 0; i < 90000; i++) print "v" i % 66000 }' >wide.tsv
	seq 5000 | sed 's/.*/&\tid&/' >unique.tsv
	awk -v OFS='\t' 'BEGIN { for (i = 0; i < 1001; i++)
		print 7, i % 2, i % 3, i % 16, i % 17, i % 256, i % 257, i }' >narrow.tsv
	awk -v long="$(repeat 999 x)" 'BEGIN { for (i = 0; i < 500; i++)
		printf "id-%06x%06x%06x\t%s\n", rand() * 2^24, rand() * 2^24, rand() * 2^24,
		    i % 5 ? "v" i : long }' >ids.tsv
	for name in wide unique narrow ids; do
		colparquet -o $name.parquet $name.tsv
		show $name.parquet | sed 1d | cmp - $name.tsv
	done
}

@test "later blocks widen the one schema, and no value changes" {
	blocks '{"a":1,"b":1,"c":1.50,"d":-1,"e":"2024-03-05T10:00:00Z","f":9223372036854775807,"g":1}' \
		'{"a":-0.125,"b":"007","c":"x","d":99999999999999999999,"e":5,"g":0.5,"new":2}' \
		"{\"g\":$(repeat 38 9),\"h\":0.000000000000000000001}" | colparquet -o out.parquet
	show out.parquet | cut --complement -f8 | is \
		'a:decimal(18,3)|b:string|c:string|d:decimal(38,0)|e:string|f:bigint|g:string|new:bigint|h:decimal(38,21)' \
		'1.000|1|1.50|-1|2024-03-05T10:00:00Z|9223372036854775807|1|NULL|NULL' \
		'-0.125|007|x|99999999999999999999|5|NULL|0.5|2|NULL' \
		"NULL|NULL|NULL|NULL|NULL|NULL|$(repeat 38 9)|NULL|0.000000000000000000001"
}

@test "small blocks share a row group, and a large one keeps its own" {
	seq 17000 | sed 's/.*/{"a":&,"b":7}/' | logsplit -f json >large.gz
	blocks '{"a":0.5,"b":"x"}' '{"c":3}' '{"a":2,"b":8}' >small.gz
	colparquet -o out.parquet small.gz large.gz small.gz small.gz
	rows '0.5|x|NULL' 'NULL|NULL|3' '2.0|8|NULL' >small
	seq 17000 | sed 's/$/.0\t7\tNULL/' | cat small - small small |
		diff - <(show out.parquet | cut --complement -f3 | sed 1d)
	colparquet --read --stats out.parquet 2>&1 >/dev/null | grep -w blocks_read=3
}

@test "times are milliseconds in UTC, rounded down, and a dash in text is null" {
	rows 'time|n|other' '2024-03-05 10:00:00.1239|-|2024-03-05T10:00:00.1239Z' \
		'1969-12-31T23:59:59.9999Z|2|-' '-|3|-' >in.tsv
	colparquet --header-in --tz +02:00 -o out.parquet in.tsv
	show out.parquet | is 'time:timestamp|n:bigint|other:string' \
		'2024-03-05T08:00:00.123Z|NULL|2024-03-05T10:00:00.1239Z' \
		'1969-12-31T23:59:59.999Z|2|NULL' 'NULL|3|NULL'
	rows time 2024-03-05 never >in.tsv
	refuses 0 "'time' is written as strings.*'never'" colparquet --header-in in.tsv
	show "$OUT" | is time:string 2024-03-05 never
}

@test "strings are unescaped and valid UTF-8, and long ones have sound bounds" {
	printf 'a\\\\b\\x41\t%s\t%s\n\xc3\xa9\xff\\xFE\t%s\t\xc3\xa9\n' "$(repeat 70 a)" \
		"$(printf 'ü%.0s' {1..40})" "$(repeat 63 z)é" | colparquet -o out.parquet
	show out.parquet | sed 1d | is "a\\bA|$(repeat 70 a)|$(printf 'ü%.0s' {1..40})" \
		"é\\xFF\\xFE|$(repeat 63 z)é|é"
}

@test "no rows are a file with columns, and a failure leaves the old file" {
	lines 1 | logsplit >one.gz
	colparquet -c status,url -w 'status == 1' -o out.parquet one.gz
	head -c -20 one.gz | refuses 1 'standard input' colparquet -o out.parquet
	show out.parquet | is 'status:bigint|url:string'
	temporary_files | is
	refuses 2 'column stream' colparquet -o out.gz one.gz
	refuses 2 'does not go with' colparquet -d tree -o out.parquet one.gz
	refuses 2 'does not go with' colparquet --read -w 'a == 1' out.parquet
	refuses 2 'named time' colparquet -d tree -c url one.gz
	refuses 2 'unknown column' colparquet -c nonsense one.gz
}

@test "a tree has each row under its day, and those with no time under 1970" {
	{ day 2 ',"Day":1,"a.b":2' && day 1 && echo '{"status":500}' && day 2; } | logsplit >in.gz
	colparquet -d tree -c 'time,status,Day,`a.b`' in.gz
	inodes | cut -d' ' -f1 | is year={1970/month=01/day=01,2024/month=03/day=0{1,2}}/logcol.parquet
	show tree/*/*/*/* | is 'time:timestamp|status:bigint|day_2:bigint|a_b:bigint' 'NULL|500|NULL|NULL' \
		'2024-03-01T12:00:00Z|200|NULL|NULL' '2024-03-02T12:00:00Z|200|1|2' \
		'2024-03-02T12:00:00Z|200|NULL|NULL'
	day 3 | logsplit >other.gz
	rewritten refuses 1 'only a store adds' colparquet -d tree other.gz | is
	rewritten colparquet -d tree --delete other.gz | is 01 02 03
	refuses 2 'stays so' colparquet -d tree --by hour in.gz
	colparquet -d hours --by hour other.gz
	[ -s hours/year=2024/month=03/day=03/hour=12/logcol.parquet ]
}

@test "a store's tree changes only where the store has" {
	{ day 1 && day 2 && day 3; } | logstore add store -
	colparquet -d tree store
	echo mine >tree/year=2024/month=03/day=02/_note
	rewritten colparquet -d tree store | is
	figure rows colparquet -d tree store | is 0
	{ day 3 && day 4; } | logstore add store -
	rewritten colparquet -d tree store | is 03 04
	truncate -s 100 tree/*/*/day=04/*
	rewritten colparquet -d tree store | is 04
	logstore expire --before 2024-03-03 store
	rewritten colparquet -d tree store | is
	rewritten colparquet -d tree --delete store | is 01 02
	find tree -name 'day=0[12]' -o -name _note | sort | is tree/year=2024/month=03/day=02{,/_note}
	show tree/*/*/*/*.parquet | cut -f1 | is time:timestamp 2024-03-0{3,3,4}T12:00:00Z
	rewritten colparquet -d tree --delete --since 2024-03-04 store | is 03
	rewritten colparquet -d tree --since 2024-03-01 store | is 03
	day 9 | logstore add other -
	rewritten refuses 1 'follows one store' colparquet -d tree other | is
	refuses 2 'is a store' colparquet -d store store
	colparquet -d months --by month store
	show months/year=2024/month=03/logcol.parquet | wc -l | is 4
}

@test "a tree loses no rows without --delete" {
	{ day 1 && day 2 && day 2 | sed s/T12/T18/; } | logstore add store -
	colparquet -d tree store
	colparquet -d months --by month store
	for option in --since={-2d,2024-03-02} --until=2024-03-02T15:00:00 -w'status == 404'; do
		rewritten refuses 1 '(would cut|more rows).*--delete' colparquet -d tree "$option" store | is
	done
	logstore expire --before 2024-03-02 store
	{ day 3 && day 3; } | logstore add store -
	rewritten colparquet -d tree store | is 03
	refuses 1 'some of its rows have expired' colparquet -d months store
	day 4 ',"n":1' | logstore add store -
	rewritten refuses 1 'day=01.*columns have changed' colparquet -d tree store | is
	show tree/*/*/*/* | cut -c1-13 | is time:timestam 2024-03-0{1T12,2T12,2T18,3T12,3T12}
	colparquet -d tree --delete --since 2025-01-01 store 2>&1 | is
	inodes | is
}

@test "a fixed --since lets a partition grow, and a later one does not cut it" {
	day 1 | logstore add store -
	colparquet -d tree --since 2024-03-01T06:00:00 store
	{ day 1 && day 1; } | sed s/T12/T18/ | logstore add store -
	refuses 1 'would cut' colparquet -d tree --since 2024-03-01T15:00:00 store
	colparquet -d tree --since 2024-03-01T06:00:00 store
	show tree/*/*/*/* | cut -f1 | is time:timestamp 2024-03-01T{12,18,18}:00:00Z
}

@test "other options, or a list that has changed, rewrite the tree" {
	{ day 1 ',"n":1' && day 2 ',"n":2'; } | logstore add store -
	for n in 1 2; do
		echo $n >list
		colparquet -d tree --delete -c n -w 'n in @list' store
		show tree/*/*/*/* | is n:bigint $n
	done
	colparquet -d tree -c n store
	show tree/*/*/*/* | is n:bigint 1 2
}

@test "a wider type or a new column reaches every file of a tree, and stays" {
	day 2 ',"n":1' | logstore add store -
	colparquet -d tree store
	day 1 ',"n":0.5,"m":"x"' | logstore add store -
	refuses 0 'declare the table again' colparquet -d tree store
	show tree/*/*/*/* | cut -f3,5 | is 'n:decimal(18,1)|m:string' '0.5|x' '1.0|NULL'
	logstore expire --before 2024-03-02 store
	rewritten colparquet -d tree --delete store | is 01
	colparquet --ddl s3://b/p tree | has '`n` decimal\(18,1\)'
}

@test "a killed export leaves whole files of one schema, and the next one finishes" {
	needs_strace
	{ day 1 ',"n":1' && day 2 ',"n":2'; } | logstore add store -
	colparquet -d old store
	day 3 ',"n":"x"' | logstore add store -
	for nth in 1 4; do
		rm -rf tree && cp -r old tree
		refuses 137 '' inject "fdatasync:signal=KILL:when=$nth" colparquet -j1 -d tree store
		diff -r -x '.*' -x day=03 old tree
		find tree -path '*day=03/[!.]*' | is
		colparquet -d tree store 2>/dev/null
		temporary_files | is
		show tree/*/*/*/* | cut -f3 | is n:string 1 2 x
	done
}

@test "--ddl declares the tree, and no name or location can break out of it" {
	day 1 ',"x` int); DROP --":1.5' | logstore add store -
	colparquet --ddl s3://bucket/web-logs/ store >ddl
	sed -E "s/'2024,[0-9]{4}'/YEARS/" ddl | diff - <(cat <<-'END'
		CREATE EXTERNAL TABLE `web_logs` (
		  `time` timestamp,
		  `status` bigint,
		  `x__int___drop___` decimal(18,1),
		  `file` string
		)
		PARTITIONED BY (`year` int, `month` int, `day` int)
		STORED AS PARQUET
		LOCATION 's3://bucket/web-logs/'
		TBLPROPERTIES (
		  'projection.enabled'='true',
		  'projection.year.type'='integer',
		  'projection.year.range'=YEARS,
		  'projection.year.digits'='4',
		  'projection.month.type'='integer',
		  'projection.month.range'='1,12',
		  'projection.month.digits'='2',
		  'projection.day.type'='integer',
		  'projection.day.range'='1,31',
		  'projection.day.digits'='2',
		  'storage.location.template'='s3://bucket/web-logs/year=${year}/month=${month}/day=${day}/'
		);
	END
	)
	colparquet -d tree --ddl s3://bucket/web-logs store | cmp - ddl
	colparquet --ddl s3://bucket/web-logs tree | cmp - ddl
	colcat -z store | colparquet --ddl s3://bucket/web-logs | cmp - ddl
	for location in bucket s3:// "s3://b/it's" 's3://b/${day}' $'s3://b/\n'; do
		refuses 2 'takes s3://' colparquet --ddl "$location" tree
	done
}

@test "a tree is no finer than its store, and a damaged record is named" {
	day 1 | logstore add store -
	colparquet -d tree --ddl s3://b/p -o ddl store
	refuses 2 'cannot be by hour' colparquet -d hours --by hour store
	flip tree/.colparquet -2
	refuses 1 'colparquet: is damaged' colparquet -d tree store
	sed -i '1s/1/9/' tree/.colparquet
	refuses 1 'tree: .*later version.*upgrade' colparquet -d tree store
}

@test "--read takes plain and dictionary pages, of both versions and with every codec" {
	fixture parquet
	files=(good-*.parquet)
	((${#files[@]} == 16))
	for file in "${files[@]}"; do
		colparquet --read "$file" | diff - good.jsonl
	done
	colparquet --read < <(cat "$file") | diff - good.jsonl
}

@test "--read refuses other Parquet by name, and damage" {
	fixture parquet
	for cause in nested BROTLI LZ4_RAW DELTA_BINARY_PACKED BIT_PACKED FLOAT16 INTERVAL encrypted \
		checksum MiB surplus damaged 9999 counts; do
		refuses 1 "parquet: .*parquet: .*$cause" colparquet --read $cause.parquet
		[ ! -s "$OUT" ]
	done
	head -c -1 cloudfront.parquet | refuses 1 truncated colparquet --read
	refuses 1 'not Parquet' colparquet --read good.jsonl
	refuses 1 'not Parquet' colparquet --read /dev/null
}

@test "CloudFront's Parquet lands beside its text, under the same names, once" {
	fixture parquet
	logstore add --source v1 store - <"$BATS_TEST_DIRNAME/samples/cloudfront.log"
	colcat -H -n 0 store >names
	for _ in 1 2; do
		colparquet --read cloudfront.parquet | logstore add --source v2 store -
	done
	colcat -H -n 0 store | cmp - names
	colcat -w "source == 'v2'" -c time,url,status,agent,duration,cache,cs_host store | is \
		'2026-03-03T13:05:09Z|/a?q=1|200|demo/1.0 (x)|0.250|Hit|d1.cloudfront.net' \
		'2026-03-03T13:05:10Z|/c++/a%2Fb|000|Demo/1 (X)|0.001|Error|d1.cloudfront.net' \
		'2026-03-04T00:00:00Z|/café?q="a%20b"|404|Demo/1 (X)|1.000|Miss|d1.cloudfront.net'
	# Our own export has some of those names, and values that are decoded already.
	colparquet store | colparquet --read | logsplit -t -c url | grep -c '/c++/a%2Fb' | is 2
}
