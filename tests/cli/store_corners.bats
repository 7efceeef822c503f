#!/usr/bin/env bats
# A store in the corners: bad logs beside good, midway commits, families of logs, torn copies.

load helpers
load store_helpers

ledger_bytes() {
	cat store/ledger/* | wc -c
}

# keys DAY: a JSON log with 2,000 keys of its own.
keys() {
	seq 2000 | sed "s/.*/{\"time\":\"2024-03-$1T10:00:00Z\",\"k${1}_&\":1}/"
}

@test "a long bad log does not keep out a good one that it resembles" {
	seq -f "$(lines %g)" 600000 >good
	gzip -1 <good | head -c -100 >bad.gz
	refuses 1 'bad.gz: .*truncated' logstore add store bad.gz good
	colcount --rows store | is 600000
	is_tidy
}

@test "where a run committed does not change which lines are taken" {
	lines {1..1000} >x
	lines {1..600} {5000..5010} >y
	logstore add --batch 500 store x
	logstore add store y
	holds x y
}

@test "the lines that a killed run committed count for one log only" {
	needs_strace
	lines {1..1000} >x
	lines {1..600} {5000..5010} >y
	lines {1..700} other >z
	for order in 'x y z' 'y z x'; do
		rm -rf store
		logstore add store </dev/null
		inject rename:signal=KILL:when=2 logstore add -j1 --batch 500 store x || true
		colcount --rows store | is 500
		# shellcheck disable=SC2086
		logstore add --batch 500 store $order
		holds x y z
	done
}

@test "a log that was refused after a commit stays refused" {
	{ lines {1..1000} && seq 1500; } >log
	refuses 1 rejected logstore add --batch 500 store log
	refuses 1 rejected logstore add --batch 500 store log
	logstore add --keep-going store log
	holds log
}

@test "a last line that differs is taken, however far down" {
	lines {1..17000} >long
	logstore add store long
	# The two low bytes of this line's digest are those of the line it replaces.
	{ head -n 16500 long && lines 150448; } >other
	logstore add store other
	holds long other
}

@test "a writer removes nothing from a torn copy" {
	lines 1 | logstore add store -
	cp store/logcol.manifest old
	lines 2 | logstore add store -
	cp old store/logcol.manifest
	find store -name '0*' | sort >before
	refuses 1 'unfinished copy' logstore compact store
	touch store/.untidy
	refuses 1 'unfinished copy' logstore add store <(lines 3)
	find store -name '0*' | sort | cmp - before
}

@test "an unreadable directory is one bad log" {
	needs_permissions
	mkdir -p logs/{a,b,c}
	lines 1 | tee logs/{a,b}/log >logs/c/log
	chmod 0 logs/a
	chmod 400 logs/b
	refuses 1 'logs/a: Permission denied' "${PLAINLY[@]}" logstore add store logs
	chmod 700 logs/{a,b}
	has 'logs/b/log: Permission denied' <"$ERR"
	holds logs/c/log
}

@test "logs that share a banner, and snapshots of one log, take few commits" {
	mkdir logs
	for i in {10..49}; do
		lines a b c d "$i"-{1..9} >"logs/banner$i"
		lines $(seq "$i") >"logs/snapshot$i"
	done
	logstore add store logs
	holds logs/banner* logs/snapshot49
	has '^generation [1-4]$' <store/logcol.manifest
}

@test "a long compressed log is committed in parts" {
	lines {1..40000} | gzip -1 >log.gz
	logstore add --batch 10000 store log.gz
	has '^generation [5-9]$' <store/logcol.manifest
}

@test "a pipe that stalls holds up no other writer" {
	start logstore add store -
	# More than a pipe holds, so it is being read.
	lines {1..20000} >&"$FEED"
	lines other | timeout 10 logstore add store -
	finish 0
	holds <(lines {1..20000} other)
}

@test "touching logs does not grow the ledger, and each copy keeps its stamp" {
	lines 1 2 | tee a >b
	for i in {1..5}; do
		touch a b
		let_settle
		logstore add store a b
		((i != 2)) || size=$(ledger_bytes)
	done
	ledger_bytes | is "$size"
	figure files logstore add store a b | is 0
}

@test "a rejected line keeps no marks from expiring" {
	{ lines 0 && echo junk && lines {1..5000}; } >log
	logstore add store log
	logstore expire --before 2024-04-01 store
	(($(ledger_bytes) < 1000))
	logstore add store - <log
	logjoin store | is junk
}

@test "a store has no more columns than a stream may, and expiry makes room" {
	keys 01 >a
	keys 02 >b
	keys 03 >c
	refuses 1 'c: .*4096 columns' logstore add store a b c
	colfilter 'k02_1 == 1' store | colcount --rows | is 1
	logstore expire --before 2024-03-02 store
	grep -c '^column . k0' store/logcol.manifest | is 2000
	logstore add store c
	holds b c
	is_tidy
}

@test "another store is refused as a log" {
	lines 1 2 | logstore add old
	refuses 2 'is a store' logstore add new old
	logjoin old | logstore add new
	colcount --rows new | is 2
}
