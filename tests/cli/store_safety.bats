#!/usr/bin/env bats
# A store under kills, full disks, and other processes.

load helpers
load store_helpers

# survives COUNTS ARGUMENT...: logstore, on a copy of "before", meets a kill and a full disk at each
# call in turn. Readers see only these counts of rows, and a rerun leaves the lines of "expected".
survives() {
	local counts="^($1)\$" call fault nth reader total=0
	shift
	sort expected >sorted
	for call in write pwrite64 fsync rename; do
		for fault in signal=KILL error=ENOSPC; do
			for ((nth = 1; ; nth++, total++)); do
				rm -rf store
				cp -r before store
				colcount --rows store >alongside &
				reader=$!
				if inject "$call:$fault:when=$nth" logstore -j1 "$@" 2>message; then
					wait "$reader"
					break
				fi
				echo "$call, $fault, $nth: $(<message)"
				[[ $fault == signal=* || $(<message) == *'No space left'* ]]
				wait "$reader"
				[[ $(<alongside) =~ $counts && $(colcount --rows store) =~ $counts ]]
				logstore "$@" 2>message
				logjoin store | sort | cmp - sorted
			done
		done
	done
	((total >= 8))
}

@test "add survives a kill or a full disk at each write, fsync and rename" {
	needs_strace
	{ on 01 1 && on 02 2; } >grown
	logstore add before grown
	{ on 02 3 4 && echo junk && on 03 5 6; } >>grown
	on 01 7 >late
	cat grown late >expected
	survives '2|3|5|6|7' add --batch 3 store grown late
}

@test "expire survives them" {
	needs_strace
	on 01 {1..5} >old
	on 02 6 >expected
	logstore add before old expected
	survives '6|1' expire --before 2024-03-02 store
}

@test "compact survives them" {
	needs_strace
	bulky_lines >large
	lines 0 >small
	logstore add --level 0 before large
	logstore add before small
	cat large small >expected
	survives 31 compact store
}

@test "repair is finished by the next run after a kill at each rename" {
	needs_strace
	{ on 01 1 && on 02 2; } | logstore add before -
	flip before/*/*/day=01/* 100
	flip before/ledger/* 9
	for nth in 1 2 3; do
		rm -rf store
		cp -r before store
		refuses 137 . inject "rename:signal=KILL:when=$nth" logstore repair -j1 store
		logstore repair store
		logstore check store
		holds <(on 02 2)
	done
}

@test "a store whose making was cut short is made by the next run" {
	needs_strace
	lines 1 >log
	for call in write fsync rename; do
		rm -rf store
		inject "$call:signal=KILL" logstore add store log || true
		logstore add store log
		holds log
	done
}

@test "a killed run keeps its batches, and the next clears up after it" {
	needs_strace
	lines {1..1000} >log
	logstore add store </dev/null
	inject rename:signal=KILL:when=4 logstore add -j1 --batch 100 store log || true
	holds <(head -n 300 log)
	figure lines logstore add store log | is 700
	holds log
	is_tidy
}

@test "a run that fills the disk gives the room back" {
	needs_strace
	logstore add store </dev/null
	{ on 01 1 && on 02 2; } >log
	refuses 1 'No space left' inject fsync:error=ENOSPC logstore add -j1 store log
	find store -name '0*' | is
}

@test "a reader keeps its state while the files are replaced and expired" {
	for day in 0{1..9}; do
		on "$day" "$day"-{1..3000}
	done >log
	logstore add store log
	mkfifo pipe
	logjoin -j1 store >pipe 3>&- &
	JOB=$!
	{
		read -r first
		on 09 late | logstore add store -
		logstore expire --before 2024-03-09 store
		logstore compact store
		echo "$first"
		cat
	} <pipe | cmp - log
	wait "$JOB"
	logstore compact store
	is_tidy
}

@test "writers take turns, and readers see whole logs" {
	local writers=() writer
	logstore add store </dev/null
	for writer in 1 2 3; do
		for i in {1..8}; do
			{ on 01 "$i" && on 02 "$i"; } | logstore add store - || exit
		done 3>&- &
		writers+=($!)
	done
	for i in {1..30}; do
		(($(colcount --rows store) % 2 == 0))
	done
	for writer in "${writers[@]}"; do
		wait "$writer"
	done
	holds <(on 01 {1..8} && on 02 {1..8})
}

@test "a reader writes nothing" {
	needs_strace
	lines 1 | logstore add store -
	strace -f -o calls -e trace=%file colcount --rows store | is 1
	strace -f -A -o calls -e trace=%file logstore check store
	awk '/O_RDWR|O_WRONLY|O_CREAT|unlink|mkdir|rename/' calls | is
}
