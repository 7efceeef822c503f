#!/usr/bin/env bats
# logstore add takes each line exactly once.

load helpers
load store_helpers

@test "a second run adds nothing, and a grown log its tail" {
	lines 1 1 >log
	logstore add store log
	logstore add store log log
	urls | is '/1 /1'
	lines 2 >>log
	logstore add store log
	holds log
}

@test "a log that is renamed, compressed or piped is the same log" {
	lines 1 >access.log
	logstore add store access.log*
	lines 2 >>access.log
	gzip <access.log >access.log.1.gz
	lines 3 >access.log
	logstore add store access.log*
	zcat access.log.1.gz | zstd | logstore add store -
	logstore add store <access.log
	logstore add store <(lines 1 2 4)
	urls | is '/1 /2 /3 /4'
}

@test "a long log covers each of its beginnings, and no log that differs" {
	lines {1..40000} >long
	logstore add --batch 15000 store long
	for count in 1 4 5 15000 16384 16385 39999; do
		head -n "$count" long >"short$count"
	done
	logstore add store short*
	holds long
	{ head -n 9 long && lines other; } >early
	{ head -n 14000 long && lines other; } >late
	rm -r store
	logstore add store long early late
	holds long early late
}

@test "a long log that grows between runs, plain or compressed, adds its tail" {
	lines {1..40000} >whole
	for count in 20000 20001 35000; do
		head -n "$count" whole >log
		logstore add store log
	done
	gzip <whole | logstore add store -
	holds whole
}

@test "logs that share only a header are both taken whole" {
	printf '#Version: 1.0\n#Remark: x\n' >header
	{ cat header && lines 1; } >a
	{ cat header && lines 2; } >b
	logstore add store header a b
	logstore add store b a header
	holds header a b
}

@test "--source keeps servers apart, and is a column" {
	lines 1 2 >log
	let_settle
	for source in web1 web2 web1; do
		logstore add --source "$source" store log
	done
	colgroup -k source store | is 'web1|2' 'web2|2'
}

@test "a half-written last line waits" {
	{ lines 1 && printf '192.0.2.1 - - %s "GET /2 HTTP/1.1" 200 12' "$T"; } >log
	let_settle
	logstore add store log 2>&1 | has 'log: the last line .* waits'
	logstore add store log 2>&1 | has waits
	echo 34 >>log
	logstore add store log
	colcat -c url,bytes store | is '/1|5' '/2|1234'
}

@test "a last line with no newline is taken from gzip, stdin, or under --final, and only once" {
	lines 1 2 | head -c -1 >a
	lines 3 | head -c -1 | gzip >b.gz
	let_settle
	logstore add store a b.gz
	urls | is '/1 /3'
	logstore add --final store a
	lines 4 | head -c -1 | logstore add store -
	holds <(lines 1 2 3 4)
	logstore add store <(lines 1 2 5) <(lines 3) <(lines 4 6)
	holds <(lines 1 2 3 4 5 6)
}

@test "a copy that ends in half a line doubles none of the lines before it" {
	lines {1..9} >whole
	head -c -40 whole | gzip >cut.gz
	for order in 'cut.gz whole' 'whole cut.gz'; do
		rm -rf store
		# shellcheck disable=SC2086
		logstore add store $order
		urls | is '/1 /2 /3 /4 /5 /6 /7 /8 /9'
	done
}

@test "a hole of NULs hides no row" {
	{ repeat 1048576 '\0' && lines 3; } >log
	{ repeat 17000000 '\0' && lines 4; } >large
	logstore add store log large
	lines 5 >>large
	logstore add store log large
	urls | is '/3 /4 /5'
}

@test "empty logs add nothing, and an empty store answers" {
	touch empty.gz
	gzip </dev/null >nothing.gz
	echo '#Version: 1.0' >header
	logstore add store empty.gz nothing.gz header
	colcount --rows store | is 0
	is_tidy
}

@test "a bad file is named and left out, and only it is tried again" {
	mkdir logs
	lines 1 >logs/a
	lines {100..200} | gzip >good.gz
	head -c -4 good.gz >logs/b.gz
	{ lines 7 && echo no && echo log; } >logs/c
	lines 2 >logs/d
	let_settle
	refuses 1 'logs/b.gz: .*truncated' logstore add store logs absent
	has 'logs/c' <"$ERR"
	has 'absent: No such file' <"$ERR"
	holds logs/a logs/d
	rm logs/c
	cp good.gz logs/b.gz
	figure files logstore add store logs | is 1
	holds <(lines 1 2 {100..200})
}

@test "nothing is taken of a file that turns out bad after many blocks" {
	lines 1 >before
	lines 2 >after
	lines {3..40000} | gzip -1 >damaged.gz
	flip damaged.gz -6
	{ lines {4..3000} && echo junk; } >junk
	# The first batch is too large for the file to be tried beforehand; the second is not.
	for batch in 10000 500; do
		rm -rf store
		refuses 1 damaged.gz logstore add --batch "$batch" store before damaged.gz after
		refuses 1 junk logstore add --batch "$batch" --strict store junk
		holds before after
		is_tidy
	done
}

@test "rejected lines are kept, and one at the end condemns no log" {
	lines 1 2 >log
	logstore add store log
	echo hello >>log
	logstore add store log 2>&1 | has '1 of 1 lines rejected.*log: line 3'
	logjoin --rejected store | is hello
	holds log
}

@test "rows go by UTC into months, days or hours" {
	lines 1 | sed 's|05/Mar/2024:10:00:00 +0000|01/Mar/2024:02:00:00 +0545|' >log
	for by in month day hour; do
		logstore add --by "$by" "$by" log
		logstore files "$by"
	done | xargs dirname | is month/year=2024/month=02 day/year=2024/month=02/day=29 \
	    hour/year=2024/month=02/day=29/hour=20
	refuses 2 'partitioned by day' logstore add --by hour day log
}

@test "2,000 shuffled hours are stored and read with few files open" {
	seq 2000 | shuf --random-source=<(seq 99999) | sed 's/.*/2024-01-01 + & hours/' |
	    date -uf - '+192.0.2.1 - - [%d/%b/%Y:%T +0000] "GET /%s HTTP/1.1" 200 5' >log
	(ulimit -n 64 && logstore add --by hour store log && holds log)
	logstore files store | wc -l | is 2000
}

@test "many logs are added with few files open" {
	mkdir logs
	lines {1..20000} >long
	for i in {1..70}; do
		lines "$i" >"logs/small$i"
		lines "$i"-{1..120} >"logs/medium$i"
	done
	(ulimit -n 64 && logstore add store logs long)
	holds long <(cat logs/medium* logs/small{[2-9],??})
}

@test "frequent adds leave few files" {
	for i in {1..30}; do
		on 0$((i % 2 + 1)) "$i" >>log
		logstore add store log
	done
	holds log
	is_tidy
	find store -type f | wc -l | is 5
}

@test "a store among its logs is not taken for one" {
	lines 1 >log
	logstore add store .
	logstore add store .
	holds log
}

@test "random logs in random order match a naive model" {
	for seed in 1 2 3; do
		python3 "$BATS_TEST_DIRNAME/store_model.py" "$seed"
	done
	python3 "$BATS_TEST_DIRNAME/store_model.py" 4 --batch 3
}
