#!/usr/bin/env bats
# W3C lines that have been parted from their directives still read as they did.

load helpers

two_orders() {
	rows '#Version: 1.0' '#Fields: date time cs-uri-stem sc-status sc-bytes' \
		'2024-03-06 10:00:00 /a 200 404' '2024-03-05 10:00:00 /b 200 500' >a
	rows '#Version: 1.0' '#Fields: date time cs-uri-stem sc-bytes sc-status' \
		'2024-03-05 11:00:00 /c 301 200' '2024-03-07 11:00:00 /d 302 200' >b
}

# again COLUMNS: those of the lines on standard input, parsed anew.
again() {
	logsplit --strict | colcat -c "url,$1" -s url
}

@test "a store's lines keep their order of fields" {
	two_orders
	logstore add store a b
	logjoin store | again status,bytes | is '/a|200|404' '/b|200|500' '/c|200|301' '/d|200|302'
	logstore compact store
	logstore expire --before 2024-03-06 store
	logjoin store | again status,bytes | is '/a|200|404' '/d|200|302'
}

@test "so do lines that are filtered or ordered, here or earlier" {
	two_orders
	logsplit -d cols a b
	logjoin cols | cmp - <(cat a b)
	logjoin -s time cols | again bytes | is '/a|404' '/b|500' '/c|301' '/d|302'
	colfilter 'bytes < 500' cols | logjoin | again bytes | is '/a|404' '/c|301' '/d|302'
	logjoin -w "url in ('/a', '/b')" cols | cmp - a
}

@test "a unit that #Software gave stays with its lines" {
	rows '#Software: Microsoft IIS 10' '#Fields: date time cs-uri-stem time-taken' \
		'2024-03-05 10:00:00 /a 250' '2024-03-07 10:00:00 /b 500' >iis
	rows '#Fields: date time cs-uri-stem time-taken' '2024-03-06 10:00:00 /c 2' >plain
	rows '#Software: IIS' >empty
	logstore add store iis plain
	logjoin store | again 'slow=(duration > 1)' | is '/a|0' '/b|0' '/c|1'
	logsplit empty plain | logjoin | again duration | is '/c|2'
}

@test "a line that has only a clock keeps its day" {
	rows '#Date: 2024-03-05 09:00:00' '#Fields: time cs-uri-stem' '09:00:00 /a' '23:00:00 /b' \
		'01:00:00 /c' '20:00:00 /d' '02:00:00 /e' >log
	logsplit -o all.gz log
	logjoin all.gz | cmp - log
	logjoin -w "url in ('/a', '/d', '/e')" -s -time all.gz | again time |
		is '/a|2024-03-05T09:00:00Z' '/d|2024-03-06T20:00:00Z' '/e|2024-03-07T02:00:00Z'
	logjoin -w "url in ('/a', '/d')" all.gz | again time |
		is '/a|2024-03-05T09:00:00Z' '/d|2024-03-06T20:00:00Z'
}
