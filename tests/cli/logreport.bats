#!/usr/bin/env bats
# The data in a report. tests/interop/chromium.py checks what a browser shows of it.
# shellcheck disable=SC2016

load helpers

# report ARGUMENT...: writes report.html, and its sections as data/NAME.
report() {
	logreport -o report.html "$@" && python3 "$BATS_TEST_DIRNAME/report_data.py" <report.html
}

is_small() {
	(($(stat -c %s report.html) < 1000000))
}

# measures LENGTH SUFFIX: what facts.tsv gives for each start of a time that is so long.
measures() {
	facts '{ key = substr(time, 1, size) suffix; hits[key]++; sent[key] += bytes
		visitors[key] += !seen[key, ip]++; class[key, int(status / 100)]++ }
	    END { for (key in hits) print key, hits[key], sent[key], visitors[key],
		class[key, 2] + class[key, 3], class[key, 4] + 0, class[key, 5] + 0 }' \
	    -v size="$1" -v suffix="$2" | sort
}

# top CONDITION KEY: the 50 keys with the most hits, their hits, and their bytes.
top() {
	facts "$1 { key = $2; hits[key]++; sent[key] += bytes }"'
	    END { for (key in hits) print key, hits[key], sent[key] }' |
	    sort -t $'\t' -k2,2nr -k1,1 | sed -n 1,50p
}

@test "totals, buckets and tables agree with awk" {
	fixture sample
	report <access.gz
	cut -f 1-6 data/total | diff - <(measures 0 '' | cut -f 2-)
	cut -f 1-7 data/hour | diff - <(measures 13 :00:00Z)
	cut -f 1-7 data/day | diff - <(measures 10 T00:00:00Z)
	cut -f 1-7 data/month | diff - <(measures 7 -01T00:00:00Z)
	cut -f 1-7 data/year | diff - <(measures 4 -01-01T00:00:00Z)
	local path='substr(url, 1, index(url "?", "?") - 1)'
	top 1 "$path" | diff data/paths -
	top 1 status | diff data/statuses -
	top 1 ip | diff data/clients -
	top 1 agent | diff data/agents -
	top 'status == 404' "$path" | cut -f 1,2 | diff data/not_found -
	facts 'status >= 500 { hits[url OFS status]++; last[url OFS status] = time }
	    END { for (key in hits) print key, hits[key], last[key] }' |
	    sort -t $'\t' -k3,3nr -k1,2 | sed -n 1,50p | diff data/failures -
}

@test "the file is the same from any layout, with any threads, and when it spills" {
	fixture sample
	printf '%s\n' /0 /static/1 >pages
	logreport --pages pages -j1 access.gz >expected
	logreport --pages pages -j3 cols | cmp - expected
	logreport --pages pages -j3 --memory 64K days.gz | cmp - expected
	TMPDIR=absent refuses 1 absent logreport --memory 64K days.gz
}

@test "visitors and percentiles are of each bucket's own rows, in the zone" {
	# 02:00 comes twice in Berlin on this day.
	rows 'time|ip|duration' '2024-10-26T21:59:59Z|a|9' '2024-10-27T00:10:00Z|a|0.001' \
	    '2024-10-27T00:20:00Z|b|0.002' '2024-10-27T00:30:00Z|b|0.003' \
	    '2024-10-27T01:10:00Z|b|0.000004' '2024-10-31T23:00:00Z|c|' '|d|20' >rows.tsv
	report --header-in --tz Europe/Berlin rows.tsv
	cut -f 1,2,4,10-12 data/hour | is '2024-10-26T23:00:00+02:00|1|1|9|9|9' \
	    '2024-10-27T02:00:00+02:00|3|2|0.002|0.003|0.003' \
	    '2024-10-27T02:00:00+01:00|1|1|0.000004|0.000004|0.000004' '2024-11-01T00:00:00+01:00|1|1|||'
	cut -f 1,2,4,10-12 data/month | is '2024-10-01T00:00:00+02:00|5|2|0.002|9|9' \
	    '2024-11-01T00:00:00+01:00|1|1|||'
	cut -f 1,3,9-11 data/total | is '7|4|0.002|20|20'
}

@test "cache results, referrers, devices and countries are told apart" {
	rows 'cache|referer|agent|country' 'Hit|https://A.test/x|curl/8|DE' 'RefreshHit|http://a.test||DE' \
	    'STALE|||' 'revalidated|||' 'Miss|||' 'EXPIRED|||' '|https://b.test/|Googlebot/2.1|FR' |
	    report --header-in
	cut -f 1,7,8 data/total | is '7|4|6'
	cut -f 1,2 data/referrers | is '|4' 'a.test|2' 'b.test|1'
	cut -f 1,2 data/devices | is '|5' 'bot|2'
	cut -f 1,2 data/countries | is '|4' 'DE|2' 'FR|1'
}

@test "a column that only later rows have is in the report" {
	{ lines 1 | logsplit && echo '{"time":"2024-03-05T11:00:00Z","status":200,"country":"SE"}' |
	    logsplit; } | report
	cut -f 1,2 data/countries | is '|1' 'SE|1'
}

@test "filters apply, and the report names them" {
	fixture sample
	report -w 'method == :m' -v m=POST --since 2024-03-03 --until 2024-03-05 --title Shop access.gz
	facts 'method == "POST" && time >= "2024-03-03" && time < "2024-03-05"' | wc -l |
	    diff - <(cut -f 1 data/total)
	cat data/{title,where,variables,since,until} | is Shop 'method == :m' m=POST 2024-03-03 2024-03-05
}

@test "no rows make a report of none" {
	echo /a >pages
	logsplit </dev/null | report --pages pages
	cut -f 1 data/total data/hour data/paths data/pages data/page_days | is 0 /a
}

@test "a raw log, a cut stream, a bad value and a terminal are refused, and nothing is written" {
	lines 1 >access.log
	refuses 2 'through logsplit' logreport -o report.html access.log
	logsplit access.log | head -c -10 >cut.gz
	refuses 1 cut.gz logreport -o report.html cut.gz
	rows 'status|bytes' '200|many' >bad.tsv
	refuses 1 'bad.tsv: line 2.*many' logreport -o report.html --header-in bad.tsv
	echo /a >pages
	refuses 2 "unknown column 'url'" logreport -o report.html --pages pages --header-in bad.tsv
	[ ! -e report.html ]
	{ on_terminal 'logreport /dev/null' || true; } | has -o.report.html
}

@test "listed pages are matched by path, or by query if they have one" {
	printf '\xef\xbb\xbf' >pages
	printf '%s\r\n' ' /a ' '' https://x.test/a#top HTTP://x.test '/?p=1' /café /none >>pages
	{ lines a 'a?x=1' a/ '' '?p=1' '?p=2' caf%C3%A9 caf%c3%a9 && lines a | sed 's/05.Mar/07\/Mar/'; } |
	    logsplit | report --pages pages
	is /a / '/?p=1' /café /none <data/pages
	is '/a|3|1' '/|2|1' '/?p=1|1|1' '/café|2|1' <data/page_totals
	is '2024-03-05|/a|2' '2024-03-05|/|2' '2024-03-05|/?p=1|1' '2024-03-05|/café|2' \
	    '2024-03-07|/a|1' <data/page_days
}

@test "a list with something other than pages is refused at that line" {
	printf '%s\n' /a x.test/b >bare
	refuses 1 "bare: line 2: 'x.test/b' is no page" logreport --pages bare /dev/null
	echo '<?xml version="1.0"?>' >xml
	refuses 1 sitemap logreport --pages xml /dev/null
	printf '/a\t2024-03-05\n' >table
	refuses 1 'line 1.*0x09' logreport --pages table /dev/null
	seq -f /%g 100001 >many
	refuses 1 'line 100001.*at most' logreport --pages many /dev/null
}

@test "the manual's recipe lists the pages of a sitemap" {
	cat >sitemap.xml <<-'END'
		<?xml version="1.0" encoding="UTF-8"?>
		<urlset><url><loc>https://x.test/</loc><image:image><image:loc>https://x.test/i.png</image:loc>
		</image:image></url><url><loc>
		    https://x.test/b?c=1&amp;d=&apos;2&apos;
		</loc><lastmod>2024-03-05</lastmod></url>
		<url><loc><![CDATA[https://x.test/e]]></loc></url></urlset>
	END
	sed -n '/^\.\\" not run: tests/,/^\.Ed/{/^\./d; s/\\(aq/'\''/g; s/\\(dq/"/g; s/\\(ha/^/g; s/\\e/\\/g; p}' \
	    "$ROOT/man/logreport.1" | bash -e -o pipefail
	report --pages pages.txt /dev/null
	is / "/b?c=1&d='2'" /e <data/pages
}

@test "logged text cannot end the data, and is cut between characters" {
	printf '%b\n' url '/</script><!--<script>' '/\xff"\x01' "/$(repeat 200 x | sed s/x/é/g)" |
	    report --header-in --title '</title></SCRIPT>@data@'
	cut -f 1 data/paths | is '/</script><!--<script>' "/$(repeat 120 x | sed s/x/é/g)…" $'/\\xFF"\x01'
	is '</title></SCRIPT>@data@' <data/title
}

# busy HOURS ROWS: so many rows for each hour from 2001 on, with values that do not compress.
busy() {
	awk -v hours="$1" -v rows="$2" -v OFS='\t' 'function random() { return state = state * 48271 % 2147483647 }
	    BEGIN { state = 1; print "time", "url", "status", "bytes", "duration"
		for (hour = 0; hour < hours; hour++) for (row = 0; row < rows; row++)
		    print sprintf("%d-%02d-%02dT%02d:00:00Z", 2001 + int(hour / 8064), 1 + int(hour / 672) % 12,
			1 + int(hour / 24) % 28, hour % 24), "/" random() % 20000, 200, random() "" random(),
			"0." random() "" random() }'
}

@test "the oldest hours give way to keep the file under 1 MB, but not the last year's" {
	busy 30000 1 | report --header-in
	is_small
	grep -x -e hour -e day data/more | is hour
	(($(wc -l <data/hour) >= 24 * 366))
	tail -1 data/hour | cut -f 1 | is 2004-09-18T23:00:00Z
	wc -l <data/day | is 1250
	cut -f 1 data/total | is 30000
}

@test "long values that do not compress leave the file small" {
	loggen -n 12000 | gzip -1 | base64 -w 3000 | tr A-F '<' | sed -n 1,100p |
	    awk 'BEGIN { print "url\tip\tagent\tstatus" } { print "/" $0 "\t" $0 "\t" $0 "\t500" }' |
	    report --header-in
	wc -l <data/failures | is 50
	(($(stat -c %s report.html) < 300000))
}
