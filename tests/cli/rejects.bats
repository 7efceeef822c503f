#!/usr/bin/env bats
# Lines that are not rows: counted, kept, and sometimes the end of the run.

load helpers

@test "lines read are rows, rejected lines, and comments and blanks" {
	{ lines 1 && printf 'hello\n\n# note\n' && lines 2 3; } >mixed.log
	logsplit --stats -o mixed.gz mixed.log 2>stats
	grep -E '^(rows|lines|rejected|comments)=' stats | sort | is comments=2 lines=6 rejected=1 rows=3
	colcount --rows mixed.gz | is 3
	logjoin --rejected mixed.gz | is hello
	round_trip mixed.log
}

@test "stderr gives the count, and the file, line and reason of the first" {
	lines 1 2 3 >a.log
	{ lines 4 && echo hello && echo again; } >b.log
	logsplit -o out.gz a.log b.log 2>&1 | has '^logsplit: 2 .*rejected.*b.log: line 2: .+'
}

@test "a clean run says nothing" {
	lines 1 | logsplit -o out.gz 2>&1 | is
}

@test "ten bad lines before many good ones do not condemn the file" {
	{ seq 10 && lines {1..30}; } | logsplit | colcount --rows | is 30
}

@test "a run fails if most lines are rejected, unless --keep-going" {
	{ lines 1 && seq 2; } >bad.log
	refuses 1 'bad.log: line 2' logsplit -o out.gz bad.log
	[ ! -e out.gz ]
	logsplit --keep-going bad.log | logjoin --rejected | is 1 2
}

@test "--strict allows no rejected line" {
	{ lines 1 2 3 && echo hello; } >bad.log
	refuses 1 'bad.log: line 4' logsplit --strict bad.log
	logsplit --strict --keep-going bad.log | colcount --rows | is 3
}

@test "empty inputs are zero rows, with their column names" {
	: >empty.gz
	gzip </dev/null >nothing.gz
	echo '# a header alone' >header.log
	for log in empty.gz nothing.gz header.log /dev/null; do
		logsplit -o out.gz "$log"
		colcount --rows out.gz | is 0
		colcat -H -c ip,status out.gz | is 'ip|status'
	done
	lines 1 >one.log
	logsplit empty.gz nothing.gz one.log header.log | colcat -c url | is /1
}

@test "a filter keeps the lines of its rows and drops those that are not rows" {
	{ echo '# note' && lines 1 && echo hello && lines 2 3 | sed 's/$/\r/'; } >mixed.log
	logsplit mixed.log | colfilter "url != '/3'" | logjoin | is "$(lines 1)" "$(lines 2)"$'\r'
	logsplit mixed.log | colfilter 'status == 200' | logjoin --rejected | is
}
