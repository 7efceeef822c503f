#!/usr/bin/env bats
# colgeo, on the databases that write_mmdb.py describes.
# shellcheck disable=SC2016

load helpers

make_geo() {
	"$BATS_TEST_DIRNAME/write_mmdb.py"
	for client in 192.0.2.1 198.51.100.9 10.0.0.1 2001:db8::5 192.0.2.1; do
		lines 1 | sed "s/^[^ ]*/$client/"
	done >access.log
	logsplit -o access.gz access.log
}

geo() {
	needs_program colgeo
	fixture geo
}

@test "the database's type says what is added, and the log still comes back" {
	geo
	colgeo Country.mmdb access.gz | colcat -c country | is SE US '' JP SE
	colgeo Country.mmdb access.gz | logjoin | cmp - access.log
	colgeo Country.mmdb -d cols access.gz
	zcat cols/country.gz | is SE US '' JP SE
	rows 192.0.2.1 | colgeo City.mmdb -t -H | is '$1|country|city' '192.0.2.1|SE|Linköping'
	colgeo ASN.mmdb -n 2 -c asn,as_name --json access.gz |
	    is '{"asn":4200000000,"as_name":"Example, Inc."}' '{"asn":null,"as_name":null}'
}

@test "an address may have a port, brackets, a mask or proxies after it; junk is missing" {
	geo
	rows '192.0.2.127|SE' '192.0.2.128|GB' '192.0.2.1:8080|SE' '::ffff:192.0.2.200|GB' \
	    '2001:DB8::1|JP' '[2001:db8::1]:443|JP' '[2001:db8::1]|JP' '2001:db9::1|' \
	    '198.51.100.1, 192.0.2.1|US' '2001:db8::1,192.0.2.1|JP' '198.51.100.xxx|US' '192.0.2.xxx|' \
	    '192.0.2.0/25|SE' '192.0.2.0/24|' '203.0.113.1|' '192.0.2|' '192.0.2.256|' '3221225985|' \
	    'example.com|' '-|' '|' '[|' ':|' >expected
	colgeo Country.mmdb -k 1 -c 1,country -t expected | diff expected -
	colgeo V4.mmdb -k 1 -c 1,country -t expected | diff <(sed 's/JP$//' expected) -
}

@test "empty input is no rows, and a byte order mark and CRLF change nothing" {
	geo
	colgeo Country.mmdb -t </dev/null | is
	colgeo Country.mmdb -w "country == 'SE'" </dev/null | colcount -k country | is
	printf '\xef\xbb\xbf192.0.2.1\r\n198.51.100.1' | colgeo Country.mmdb -c country -t | is SE US
}

@test "--add chooses, names and reaches any field, and its text stays text" {
	geo
	rows 192.0.2.1 192.0.2.200 >ips
	colgeo City.mmdb --add continent,region,town=city -t -H ips |
	    is '$1|continent|region|town' '192.0.2.1|EU|Östergötland|Linköping' '192.0.2.200|||a\tb\x1B[0m'
	colgeo City.mmdb --add .location.latitude,.location.tiny --add .location.below,.location.sure \
	    -n 1 -t -H ips | is '$1|latitude|tiny|below|sure' '192.0.2.1|58.4167|0.0000001|-5|1'
	refuses 2 'expected country' colgeo City.mmdb --add contry ips
	refuses 2 'name of its own' colgeo City.mmdb --add city,city ips
	refuses 2 'no single text' colgeo City.mmdb --add .city.names ips
}

@test "conditions, orders and -c see the new columns, from every kind of input" {
	geo
	logsplit -d cols access.log
	logstore add store access.log
	colcat -c url,ip -H access.gz >text
	for input in access.gz cols store '--header-in text'; do
		# shellcheck disable=SC2086
		colgeo Country.mmdb -w "country in (US, JP)" -s country -c ip -t $input |
		    is 2001:db8::5 198.51.100.9
	done
	colgeo Country.mmdb -w 'ip in 198.51.0.0/16' -c country -t store | is US
	[ "$(figure rows colgeo Country.mmdb --since 2025-01-01 -w "country == 'US'" store)" = 0 ]
	colgeo Country.mmdb -w 'status == 1' -c ip,country access.gz | colcat -H | is 'ip|country'
	refuses 2 "did you mean 'country'" colgeo Country.mmdb -c contry access.gz
}

@test "a column that the input has is never overwritten" {
	geo
	rows 'ip|country' '192.0.2.1|XX' | colcat --header-in -z >logged.gz
	refuses 2 "has a column 'country' already" colgeo Country.mmdb logged.gz
	cat access.gz logged.gz >both.gz
	refuses 2 "has a column 'country' already" colgeo Country.mmdb both.gz
	colgeo Country.mmdb --add geo=country -t logged.gz | is '192.0.2.1|XX|SE'
}

@test "the wrong column or database is pointed out" {
	geo
	refuses 0 "'url' held no address" colgeo Country.mmdb -k url access.gz
	refuses 0 "'asn' is all missing" colgeo Country.mmdb --add asn access.gz
	colcat -z -c url,status access.gz | refuses 2 "unknown column 'ip'" colgeo Country.mmdb
	coldict -k ip dict.gz access.gz | refuses 1 'coldict --decode' colgeo Country.mmdb
	refuses 2 'would replace the database' colgeo Country.mmdb -z -o Country.mmdb access.gz
	refuses 1 'absent.mmdb: No such file' colgeo absent.mmdb access.gz
	gzip -k Country.mmdb
	head -c 900 Country.mmdb >cut.mmdb
	: >empty.mmdb
	for database in Country.mmdb.gz cut.mmdb empty.mmdb access.gz; do
		refuses 1 "$database: is not a whole MaxMind database" colgeo $database access.gz
	done
	cp "$OUT" failed.gz
	refuses 1 . colcount --rows failed.gz
}

@test "a damaged record is an error, not a missing value" {
	geo
	sed 's/\xe5Gcountry/\xe5\x3fcountry/' Country.mmdb >damaged.mmdb
	refuses 1 'damaged.mmdb: is damaged' colgeo damaged.mmdb access.gz
}

@test "addresses that return in later blocks are found again, also once they are forgotten" {
	geo
	awk -v OFS='\t' 'BEGIN { for (row = 0; row < 3000; row++)
		print "192.0.2." row % 256 ":" row % 7, (row % 256 < 128 ? "SE" : "GB") }' >expected
	split -l 500 --filter='colcat -z -c 1' expected >blocks.gz
	colgeo Country.mmdb -j 3 -t blocks.gz | diff expected -
	colgeo Country.mmdb -j 3 --memory 64K -t blocks.gz | diff expected -
}
