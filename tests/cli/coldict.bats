#!/usr/bin/env bats
# Dictionaries: ids never change, and nothing is lost.

load helpers

@test "an id is the value's line in a plain gzip list, from 0" {
	rows b a '' b 'c\td' | coldict dict.gz | zcat | is 0 1 2 0 3
	zcat dict.gz | is b a '' 'c\td'
}

@test "a dictionary is extended, so that columns can share it" {
	fixture sample
	coldict dict.gz <cols/url.gz >url.gz
	coldict dict.gz <cols/referer.gz >referer.gz
	zcat dict.gz | cmp - <(zcat cols/url.gz cols/referer.gz | awk '!seen[$0]++')
	coldict --decode -t dict.gz <url.gz | cmp - <(facts '{ print url }')
	coldict --decode -t dict.gz <referer.gz | cmp - <(facts '{ print referer }')
}

@test "known values leave the file as it was" {
	rows a b | coldict -t dict.gz | is 0 1
	cp dict.gz before
	rows b a | coldict -t dict.gz | is 1 0
	cmp dict.gz before
}

@test "counted ids decode to counted values" {
	lines b a b | logsplit -c url | coldict dict.gz | colcount -n 1 --other -z |
		coldict --decode -k url -t dict.gz | is '2|/b' '1|__other__'
}

@test "a list made by gzip is extended, even if its last line has no end" {
	printf 'a\nb' | gzip >dict.gz
	rows c b | coldict -t dict.gz | is 2 1
	rows d c | coldict -t dict.gz | is 3 2
	zcat dict.gz | is a b c d
}

@test "empty input makes an empty dictionary" {
	coldict dict.gz </dev/null | colcount --rows | is 0
	zcat dict.gz | is
}

@test "what is no dictionary is refused and left alone" {
	rows a b a | gzip >repeats.gz
	rows a b >plain
	lines 1 | logsplit >packed.gz
	seq 1000 | gzip | head -c 500 >cut.gz
	for file in repeats.gz plain packed.gz cut.gz; do
		cp $file before
		refuses 1 $file coldict $file <<<new
		cmp $file before
	done
}

@test "--decode refuses what is no id, and makes no dictionary" {
	rows a | coldict -t dict.gz | is 0
	for id in 1 -1 0.5 a; do
		refuses 1 "'$id'" coldict --decode dict.gz <<<"$id"
	done
	refuses 1 absent.gz coldict --decode absent.gz <<<0
	[ ! -e absent.gz ]
}

@test "several at once lose nothing" {
	local jobs=()
	for job in {1..6}; do
		seq "$job" "$job" 3000 | tee "$job.txt" | split -l 100 --filter='colcat -z' >"$job.gz"
	done
	for job in {1..6}; do
		coldict -t -o "$job.ids" dict.gz "$job.gz" &
		jobs+=($!)
	done
	for job in "${jobs[@]}"; do
		wait "$job"
	done
	zcat dict.gz | sort -n | cmp - <(seq 3000)
	awk 'NR == FNR { value[NR - 1] = $0; next } { print value[$0] }' <(zcat dict.gz) {1..6}.ids |
		cmp - <(cat {1..6}.txt)
}

@test "a value is on disk before its id is written" {
	needs_strace
	rows new | strace -f -y -o trace -e trace=write,fsync,fdatasync coldict -t dict.gz >ids
	grep -oE '(write|sync)\([0-9]+<[^>]*/(dict.gz|ids)>' trace | sed 's/(.*\// /; s/>//' | uniq |
		is 'write dict.gz' 'sync dict.gz' 'write ids'
}

@test "a kill at any call loses no id that was written" {
	needs_strace
	seq 3 11 | split -l 3 --filter='colcat -z' >values.gz
	for call in write fdatasync flock symlink,symlinkat unlink,unlinkat; do
		for when in 1 2 3; do
			seq 0 4 | gzip >dict.gz
			inject "$call:signal=KILL:when=$when" coldict -j1 -t dict.gz values.gz >ids || true
			coldict --decode -t dict.gz ids | cmp - ids
			coldict -t dict.gz values.gz | cmp - <(seq 3 11)
			zcat dict.gz | cmp - <(seq 0 11)
		done
	done
}

@test "an append that does not fit is undone" {
	rows a b | coldict -t dict.gz | is 0 1
	cp dict.gz before
	seq 10000 >many
	refuses 1 dict.gz prlimit --fsize=2000 coldict -t dict.gz many
	[ ! -s "$OUT" ]
	cmp dict.gz before
}

@test "-o never replaces the dictionary" {
	rows a | gzip >dict.gz
	refuses 2 dictionary coldict -o ./dict.gz dict.gz <<<b
	zcat dict.gz | is a
}
