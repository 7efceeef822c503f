#!/usr/bin/env bats
# Input that is nearly fit for a quick path, but not quite.

load helpers
load store_helpers

@test "integers of every length print as they were read" {
	mawk 'BEGIN {
		for (n = 1; n < 1e12; n *= 10) printf "%.0f\n%.0f\n%.0f\n\n-%.0f\n", n - 1, n, n + 1, n
		for (n = 0; n < 1e8; n += 9973) print n
	}' >numbers
	colcat numbers | cmp - numbers
}

@test "a time that differs from the one before in more than its digits is kept as it is" {
	local odd
	for odd in 23:59:60Z 24:00:00Z 10:60:00Z 1x:00:00Z 10.00:00Z 10:00.00Z 10:00:00z 10:00:07Z \
	    10:00:00,25Z 10:00:00.2xZ 10:00:00.250 10:00:00.50Z; do
		printf '1969-12-31T%s\tx\n' 10:00:00Z "$odd" 10:00:00.25Z "$odd" >table
		colcat -z table | colcat | cmp - table
		tail -n 2 table | colcat -z | colcat | cmp - <(tail -n 2 table)
	done
}

@test "lines that only on average have the same number of fields keep their own" {
	printf 'a\tb\tc\nd\ne\tf\n' >table
	colcat -c 2 table | is b '' f
	colcat -c 1 -w "\$2 != 'b'" table | is d e
}

@test "text for a pipe is the same bytes on every run, and gzip reads it" {
	loggen -n 70000 | cut -d' ' -f10 >sizes
	colcat -z sizes | cat >first
	zcat <first | cmp - sizes
	for threads in 1 2 3 1 2 3; do
		colcat -z -j "$threads" sizes | cmp - first
	done
}

@test "a store of many small files and a few large ones gives its rows in order" {
	loggen -n 4000 --start 2024-01-01T00:00:00Z --days 150 >log
	loggen -n 6000 --start 2024-03-01T00:00:00Z --days 2 >>log
	logstore add store log
	logstore files store | xargs logjoin >expected
	sort log | cmp - <(sort expected)
	logjoin -j3 store | cmp - expected
	figure files colcount -k status store | is "$(logstore files store | wc -l)"
	truncate -s -1 "$(logstore files store | sed -n 70p)"
	refuses 1 "the manifest says" colcount -k status store
}
