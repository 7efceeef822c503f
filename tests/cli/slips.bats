#!/usr/bin/env bats
# What a newcomer types first either works, or is answered with what to type instead.

load helpers

@test "a file is not written under a name that promises another kind" {
	lines 1 | logsplit -o one.gz
	refuses 2 'colparquet' colcat -o out.parquet one.gz
	refuses 2 'colparquet' logsplit -o out.parquet <(lines 1)
	refuses 2 '\.csv' colcount -k url -o out.xlsx one.gz
	refuses 2 'logreport' colgroup -k url -o out.html one.gz
	find . -name 'out*' | is
	colcat -c url -t -o out.xls one.gz
	is /1 <out.xls
}

@test "--since and --until take a year, a month and weeks" {
	rows time 2023-12-31T23:30:00Z 2024-01-01T00:00:00Z 2024-02-29T23:59:59Z 2024-03-01T00:00:00Z >old
	colcat --header-in --since 2024 --until 2024-03 old | is 2024-01-01T00:00:00Z 2024-02-29T23:59:59Z
	colcount --rows --header-in --tz +01:00 --until 2024 old | is 0
	refuses 2 "'2024-13' is not a time" colcat --header-in --since 2024-13 old
	refuses 2 "'100d' is not a time" colcat --header-in --since 100d old
	rows 'time|days' "$(date -uIs -d '-15 days')|15" "$(date -uIs -d '-13 days')|13" >new
	colcat --header-in -c days --since -2w new | is 13
}

@test "an unknown column gets a guess at what was meant" {
	lines 1 | logsplit -o one.gz
	refuses 2 "as in 'path\(url\)'" colcount -k path one.gz
	refuses 2 "as in 'hour\(time\)'" colgroup -k status,hour one.gz
	refuses 2 '[-]-having' colgroup -k ip -w 'count > 3' one.gz
	refuses 2 'no arithmetic' colgroup -a sum:bytes/1024 one.gz
	refuses 2 'in quotes' colcat -w 'method == POST' one.gz
	mkdir logs
	lines 1 | gzip >logs/access.log.gz
	refuses 2 'logsplit' colcount -k status logs
}

@test "a raw log is not exported as one column of text" {
	needs_program colparquet
	lines 1 2 3 >access.log
	refuses 2 'raw log: pipe it through logsplit' colparquet -o out.parquet access.log
	[ ! -e out.parquet ]
	colparquet -c line=1 access.log >out.parquet
	colparquet --read out.parquet | wc -l | is 3
}
