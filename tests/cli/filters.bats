#!/usr/bin/env bats
# colcount, colsum, colgroup, colfilter and colcat, against coreutils and awk.
# shellcheck disable=SC2016

load helpers

@test "colcount is sort | uniq -c | sort -rn" {
	fixture sample
	colcount <cols/status.gz | cmp - <(facts '{ print status }' | tally)
	colcount -k url access.gz | cmp - <(facts '{ print url }' | tally)
	colcount -k method,agent -n 7 cols | cmp - <(facts '{ print method, agent }' | tally | head -7)
	colcount --rows cols | is 2000
}

@test "colsum adds columns and conditions" {
	fixture sample
	colsum <cols/bytes.gz | cmp - <(facts '{ sum += bytes } END { print sum }')
	colsum -c 'bytes,errors=(status >= 500)' -H access.gz |
		is 'bytes|errors' "$(facts '{ sum += bytes; n += status >= 500 } END { print sum, n }')"
}

@test "colgroup takes several keys and aggregates" {
	fixture sample
	facts '{ key = method OFS status; n[key]++; sum[key] += bytes
		if (n[key] == 1 || bytes < least[key]) least[key] = bytes
		if (n[key] == 1 || bytes > most[key]) most[key] = bytes }
		END { for (key in n) print key, n[key], sum[key], least[key], most[key] }' | sort >expected
	colgroup -k method,status -a count,sum:bytes,min:bytes,max:bytes cols | cmp - expected
}

@test "all five chain on gzip streams" {
	fixture sample
	logsplit <access.log | tee 1.gz | coldict -k url url.dict.gz | tee 2.gz |
		colgroup -z -k url,status -a sum:bytes | tee 3.gz | colcount -z -k status | tee 4.gz |
		colsum -z -c count >5.gz
	gzip -t {1..5}.gz
	zcat 5.gz | is "$(facts '{ print url, status }' | sort -u | wc -l)"
}

@test "each reads foreign gzip on stdin and writes gzip" {
	rows 3 1 3 | gzip >in.gz
	colcount -z <in.gz | colcat | is '2|3' '1|1'
	colgroup -z <in.gz | colcat | is '1|1' '3|2'
	colsum -z <in.gz | zcat | is 7
	coldict dict.gz <in.gz | zcat | is 0 1 0
	colfilter '$1 > 1' <in.gz | zcat | is 3 3
}

@test "totals are exact" {
	rows 9007199254740993 1 | colsum | is 9007199254740994
	rows 0.1 0.2 | colsum | is 0.3
	rows 9223372036854775807 9223372036854775807 2 | colsum | is 18446744073709551616
	rows 1e21 -0.000000001 | colsum | is 999999999999999999999.999999999
	rows -0.5 0.5 | colsum | is 0
}

@test "a total that does not fit is an error" {
	rows "$(repeat 38 9)"{,,,} >huge
	refuses 1 digits colsum huge
}

@test "text is summed in decimal, and counted as it is spelled" {
	rows 010 08 9 - '' | colsum | is 27
	rows 007 7 7 | colcount | is '2|7' '1|007'
}

@test "a non-number under a numeric aggregate is named" {
	rows 1 2 oops >values
	for aggregate in sum min max mean p50; do
		refuses 1 "values: line 3.*'oops'" colgroup -a "$aggregate:1" values
		[ ! -s "$OUT" ]
	done
}

@test "aggregates skip missing values" {
	rows 'a|1' 'a|' 'a|-' 'a|4' 'b|' |
		colgroup -k 1 -a count,count:2,sum:2,mean:2,min:2,distinct:2,p50:2 --null NA |
		is 'a|4|2|5|2.5|1|2|1' 'b|1|0|0|NA|NA|0|NA'
}

@test "percentiles are by nearest rank, and distinct counts are not added up" {
	rows 400 100 300 200 | colgroup -a p50:1,p99:1,p0:1,p25.1:1 | is '200|400|100|200'
	rows 'mon|a' 'tue|a' 'tue|b' | colgroup -a distinct:2 | is 2
}

@test "approx is close" {
	local estimate
	estimate=$(seq 100000 | colgroup -a approx:1)
	((estimate > 97000 && estimate < 103000))
}

@test "aggregates and functions have their names" {
	lines 1 | logsplit | colgroup -H -k 'hour(time),c=class(status)' -a count,pct,sum:bytes,p99:bytes,n=count:url |
		sed -n 1p | is 'hour|c|count|pct|sum_bytes|p99_bytes|n'
}

@test "groups are ordered by key, numbers as numbers, and ties go by key" {
	rows 10 9 b -1 a 9.5 '' 10 b >keys
	colgroup keys | cut -f1 | is '' -1 9 9.5 10 a b
	colgroup -s -count -n 4 keys | is '10|2' 'b|2' '|1' '-1|1'
	refuses 2 'needs -s' colgroup -n 1 keys
}

@test "--having, --per and --other" {
	rows 'x|a' 'x|a' 'x|b' 'x|c' 'y|c' >pairs
	colgroup -k 1,2 --having 'count > 1' pairs | is 'x|a|2'
	colgroup -k 1,2 -a count,pct,distinct:2 --per '$1' -s -count -n 1 --other pairs |
		is 'x|a|2|50|1' 'x|__other__|2|50|2' 'y|c|1|100|1'
	colcount -k 2 -n 3 --other pairs | is '2|a' '2|c' '1|b'
}

@test "a number is a column in --per and -s as it is in -k" {
	rows 'x|a' 'x|a' 'x|b' 'y|c' >pairs
	colcount -k '$1,$2' --per 1 -n 1 pairs | is '2|x|a' '1|y|c'
	colcount -k 1,2 --per 1 -n 1 pairs | is '2|x|a' '1|y|c'
	colcount -k 2 -s -2 pairs | is '1|c' '1|b' '2|a'
}

@test "rows are chosen, derived, renamed, ordered and limited" {
	fixture sample
	colcat -H -c 'size=bytes,class(status)' -s -size -n 5 days.gz |
		is 'size|class' "$(facts '{ print bytes, substr(status, 1, 1) "xx" }' | sort -s -k1,1nr | sed 5q)"
	colcat -c method,url -s method days.gz | cmp - <(facts '{ print method, url }' | sort -s -k1,1)
	colcat -n 0 -H -c url days.gz | is url
}

@test "all filters must be met" {
	fixture sample
	colfilter 'status >= 500' -w 'method in (GET, HEAD)' -w "referer == ''" -t -c url access.gz |
		cmp - <(facts 'status >= 500 && method != "POST" && referer == "" { print url }')
}

@test "-v gives a value, never syntax" {
	rows "it's" "x' or 1 == 1" other | colcat -v "who=x' or 1 == 1" -w '$1 == :who' | is "x' or 1 == 1"
}

@test "with one column -k and -c may be left out, and with more they may not" {
	fixture sample
	refuses 2 '-k.*status' colcount access.gz
	refuses 2 '-c.*bytes' colsum cols
	refuses 2 '-k.*url' coldict dict.gz access.gz
}

@test "empty input has an empty answer" {
	colcount </dev/null | is
	colcount --rows </dev/null | is 0
	colsum </dev/null | is 0
	colgroup -k 1 </dev/null | is
	colfilter '$1 == 1' </dev/null | colcat | is
	colpaste /dev/null /dev/null | colcat | is
}
