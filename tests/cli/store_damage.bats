#!/usr/bin/env bats
# A damaged store is found out, gives no wrong answer, and can be brought back.

load helpers
load store_helpers

# The way of logstore(1) to put back the lines of a log that the store lacks.
refill() {
	{ echo '# put back' | tee note && comm -23 <(sort "$1") <(logjoin store | sort); } |
	    logstore add store
}

@test "check names every damaged or missing file" {
	{ on 01 1 && on 02 2 && on 03 3; } | logstore add store -
	logstore check store
	flip store/*/*/day=01/* 100
	rm store/*/*/day=02/*
	flip store/ledger/* 9
	refuses 1 'day=01/.*damaged' logstore check store
	has 'day=02/.*No such file' <"$ERR"
	has 'ledger/.*damaged' <"$ERR"
	grep -vc RECOVERY <"$ERR" | is 3
	flip store/logcol.manifest 40
	refuses 1 'manifest: is damaged' colcount --rows store
}

@test "a damaged data file is left alone, and stops no new row" {
	lines 1 | logstore add store -
	flip store/*/*/*/* 100
	refuses 1 damaged logstore add store <(lines 2)
	logstore files store | tail -n 1 | xargs colcat -c url | is /2
	refuses 1 damaged logstore compact store
}

@test "an unfinished copy is refused" {
	{ on 01 1 && on 02 2; } | logstore add store -
	truncate -s -1 store/*/*/day=02/*
	refuses 1 'day=02/.*the manifest says' colcount --rows store
	rm store/*/*/day=02/*
	refuses 1 'day=02/.*No such file' colcount --rows store
	rm store/logcol.manifest
	refuses 1 'unfinished copy' colcount --rows store
	refuses 1 'no store' logstore add store <(lines 3)
	ls store/*/*/day=01/*
}

@test "repair keeps the sound blocks, sets the file aside, and the rest can be put back" {
	{ on 01 {1..4950} && on 02 a b && on 03 c; } >log
	logstore add store log
	# A few late rows become the last block.
	on 01 {4951..5000} | sed 's/ 200 / 503 /' >>log
	logstore add store log
	flip store/*/*/day=01/* -150
	cp store/*/*/day=01/* damaged
	rm store/*/*/day=02/*
	refuses 0 'day=01/.* 4950 of its 5000 rows' logstore repair store
	has 'day=02/.* 0 of its 2 rows' <"$ERR"
	holds <(grep -v -e ' 503 ' -e 02/Mar log)
	cmp damaged store/set-aside/*
	logstore compact store
	rm store/set-aside/*
	is_tidy
	refill log
	logstore add store log
	holds log note
}

@test "repair of a sound store changes nothing" {
	lines 1 | logstore add store -
	cp -r store before
	logstore repair store 2>&1 | is
	diff -r before store
}

@test "repair keeps the ledger whose marks are damaged" {
	lines {1..100} >log
	logstore add store log
	flip store/ledger/* 50
	lines 101 >>log
	refuses 1 'ledger/.*damaged.*RECOVERY' logstore add store log
	logstore repair store 2>&1 | has 'all its entries are kept'
	logstore add store log <(lines {1..60})
	holds log
	logstore check store
}

@test "a lost ledger stops add until the logs are skipped, and no line is lost or doubled" {
	for damage in 'flip store/ledger/* -9' 'rm store/ledger/* && touch store/.untidy'; do
		rm -rf store
		lines 1 2 2 >log
		logstore add store log
		eval "$damage"
		lines 2 3 >>log
		refuses 1 RECOVERY logstore repair store
		refuses 1 'ledger/' logstore add store log
		logstore skip store log 2>&1 | has '5 lines now count as taken'
		urls | is '/1 /2 /2'
		refill log
		lines 4 >>log
		logstore add store log
		holds log note
		logstore check store
	done
}

@test "repair of a torn copy sets aside the files that its manifest lacks" {
	lines 1 | logstore add store -
	cp store/logcol.manifest old
	lines 2 | logstore add store -
	cp old store/logcol.manifest
	logstore skip store /dev/null
	colcat -c url store/set-aside/*.gz | is /1 /2
}

@test "repair gives up no file that it may not read" {
	needs_permissions
	lines 1 | logstore add store -
	chmod 0 store/*/*/*/*
	refuses 1 'Permission denied' "${PLAINLY[@]}" logstore repair store
	chmod 600 store/*/*/*/*
	urls | is /1
}

@test "the data files of a store with a damaged manifest give a new one" {
	{ on 01 1 && echo junk && on 02 2; } | tee log | logstore add old
	flip old/logcol.manifest 40
	refuses 1 'manifest: is damaged' logstore repair old
	find old -name '*.col.gz' -exec logjoin {} + | logstore add store
	holds log
}
