#!/usr/bin/env bats
# Answers stay exact beyond --memory.
# shellcheck disable=SC2016

load helpers

# 60,000 rows of a key that comes three times, a small key, and a number.
make_keys() {
	seq 60000 | awk '{ print "key" $1 * 7919 % 20000 "\t" $1 % 3 "\t" $1 * 104729 % 60001 }' >keys.tsv
	split -l 5000 --filter='colcat -z' keys.tsv >keys.gz
}

# spilled COMMAND...: runs it in little memory, having shown that it then needs TMPDIR.
spilled() {
	TMPDIR=$PWD/absent refuses 1 absent "$@" --memory 256K keys.gz
	"$@" --memory 256K -j4 keys.gz
	find "$TMPDIR" -mindepth 1 | is
}

@test "groups" {
	fixture keys
	spilled colgroup -k 1 -a count,sum:3,distinct:2 >answer
	awk '{ n[$1]++; sum[$1] += $3; kinds[$1] += !seen[$1, $2]++ }
		END { for (key in n) print key "\t" n[key] "\t" sum[key] "\t" kinds[key] }' keys.tsv | sort | cmp - answer
}

@test "distinct counts and percentiles" {
	fixture keys
	spilled colgroup -a distinct:1,p50:3,p99:3 >answer
	is "20000|$(cut -f3 keys.tsv | sort -n | sed -n '30000p; 59400p' | paste -s)" <answer
}

@test "ordering, with equal rows in the order in which they came" {
	fixture keys
	spilled colcat -s -2,1 >answer
	sort -s -k2,2nr -k1,1 keys.tsv | cmp - answer
}

@test "the rest of a top list" {
	fixture keys
	spilled colgroup -k 1 -a count,distinct:3 -s -count -n 1 --other >answer
	is 'key0|3|3' '__other__|59997|59997' <answer
}

@test "few open files are enough" {
	fixture keys
	(ulimit -n 32 && colcount -k 1,3 --memory 64K keys.gz) | wc -l | is 60000
}

@test "a full TMPDIR is exit 1, and gives no answer" {
	fixture keys
	refuses 1 "$TMPDIR" prlimit --fsize=2000 colcount -k 1 --memory 256K keys.gz
	[ ! -s "$OUT" ]
}

@test "even a kill leaves nothing in TMPDIR" {
	fixture keys
	start colcount -k 1 --memory 256K
	cat keys.gz >&"$FEED"
	eventually bash -c 'readlink "/proc/$1/fd"/* | grep -q "$TMPDIR"' - "$JOB"
	kill -KILL "$JOB"
	finish 137
	find "$TMPDIR" -mindepth 1 | is
}
