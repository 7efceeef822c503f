#!/usr/bin/env bats
# Real logs, where $SHARED has them, against an independent reading.

load helpers

# Status, bytes and client of each line that is whole.
read_log() {
	zcat "$1" | python3 -c 'import re, sys
quoted = rb"\"[^\"\\]*(?:\\.[^\"\\]*)*\""
whole = re.compile(rb"(\S+) \S+ [^[]+ \[[^]]+\] %s (\d+) (\d+|-) %s %s\s*$" % (quoted, quoted, quoted))
for found in filter(None, map(whole.match, sys.stdin.buffer)):
    sys.stdout.buffer.write(b"%s\t%s\t%s\n" % (found[2], found[3], found[1]))'
}

check_log() {
	local log=${SHARED-}/logs/$1
	[ -f "$log" ] || skip "no $1"
	read_log "$log" >read.tsv
	logsplit -o packed.gz "$log"
	colcat -d cols --dict url,referer,agent packed.gz
	for input in packed.gz cols; do
		logjoin $input | cmp - <(zcat "$log")
		colcount -k status $input | cmp - <(cut -f1 read.tsv | tally)
		colcount -k ip $input | cmp - <(cut -f3 read.tsv | tally)
		colsum -c bytes $input | is "$(awk '{ sum += $2 } END { printf "%.0f", sum }' read.tsv)"
	done
}

@test "a blog" {
	[ "${SANITIZER-}" != thread ] || skip "the smaller log shows as much"
	check_log blog.log.gz
	colcount --rows cols | is 206860
}

@test "a telephone company, with torn lines" {
	check_log telco.log.gz
	logjoin --rejected packed.gz >rejected
	head -1 rejected | cmp - <(zcat "$SHARED/logs/telco.log.gz" | sed -n 16437p)
	cat rejected read.tsv | wc -l | is 105177
}
