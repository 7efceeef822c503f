#!/usr/bin/env bats
# What is worked out from all the blocks' summaries, before any row is read, changes no answer.
# shellcheck disable=SC2016 # The dollars are awk's.

load helpers

# 80 blocks of 25 rows, in which some rows come late.
make_blocks() {
	make_sample
	awk 'NR % 37 == 0 { late = $0; next } { print } NR % 37 == 30 && late { print late; late = "" }
	    END { if (late) print late }' access.log | split -l 25 --filter=logsplit >blocks.gz
	logstore add --by hour store access.log
}

@test "groups that are finished a stretch of time at a time" {
	fixture blocks
	local input threads
	for input in blocks.gz store; do
		for threads in -j1 -j3; do
			colgroup $threads -k 'hour(time),status' -a count,sum:bytes,distinct:ip $input |
				cmp - <(facts '{ key = substr(time, 1, 13) ":00:00Z" OFS status
					n[key]++; sum[key] += bytes; ips[key] += !seen[key, ip]++ }
					END { for (key in n) print key, n[key], sum[key], ips[key] }' | sort)
			colcount $threads -k 'method,day(time)' -w 'status >= 500' -n 3 $input |
				cmp - <(facts 'status >= 500 { print method, substr(time, 1, 10) "T00:00:00Z" }' |
					tally | head -n 3)
		done
	done
}

@test "such groups are those of one pass, whatever is asked of them" {
	fixture blocks
	local options input
	cat blocks.gz blocks.gz >twice.gz
	tac access.log | split -l 25 --filter=logsplit >backwards.gz
	while read -ra options; do
		for input in blocks.gz twice.gz backwards.gz; do
			colgroup -j2 "${options[@]}" $input | cmp - <(colgroup "${options[@]}" <$input)
		done
	done <<-'END'
		-k hour(time),url -a count,pct,p90:bytes -s -count -n 2 --per hour --other
		-k day(time),ip -a pct,max:time --tz Asia/Kolkata --having pct>0.1
		-k status,bucket(time,7h) -a mean:bytes,approx:url -s -mean_bytes -n 2 --per status
		-k second(time) -a count -s -count -n 5 --since 2024-03-03 --json
		-k hour(time),status -a count -w status==1 -H
		-k hour(time),url -a p50:bytes --memory 1M
	END
}

@test "the first few rows by a number or a time need few blocks" {
	fixture blocks
	colcat -c bytes -s -bytes -n 5 blocks.gz | cmp - <(cut -f6 facts.tsv | sort -rn | head -n 5)
	colcat -c bytes -s bytes -n 5 blocks.gz | cmp - <(cut -f6 facts.tsv | sort -n | head -n 5)
	colcat -c time -s -time -n 3 --until 2024-03-07 blocks.gz |
		cmp - <(facts 'time < "2024-03-07" { print time }' | sort -r | head -n 3)
	colcat -c bytes -s -bytes -n 5 -w 'status >= 500' blocks.gz |
		cmp - <(facts 'status >= 500 { print bytes }' | sort -rn | head -n 5)
	figure blocks_read colcat -s -time -n 3 blocks.gz | is 3
}

@test "missing values and text keep their places among the first few" {
	local block
	for block in 1 2 3 4 5; do
		printf '%s\tx\n' $block "1$block" | colcat -z
	done >numbers.gz
	{ cat numbers.gz && printf '\tx\n7\tx\n' | colcat -z; } >missing.gz
	{ cat numbers.gz && printf 'a\tx\n7\tx\n' | colcat -z; } >text.gz
	colcat -c 1 -s 1 -n 2 missing.gz | is '' 1
	colcat -c 1 -s -1 -n 2 missing.gz | is 15 14
	colcat -c 1 -s -1 -n 2 text.gz | is a 15
}

# skewed BURST: 12 blocks of 15,000 values that come once, and ten that come often. From block 10 on
# there is also a newcomer, once or twice in a block, and in the last BURST times.
skewed() {
	local block
	for block in $(seq 12); do
		awk -v block="$block" -v burst="$1" 'BEGIN { OFS = "\t"
			for (i = 0; i < 15000; i++) print block "-" i, i
			for (i = 0; i < 10; i++) for (j = 0; j < 50 + i; j++) print "often" i, j
			for (j = 0; j < (block < 10 ? 0 : block < 12 ? 2 : burst); j++) print "new", j
		}' | tee -a skewed.tsv | colcat -z
	done >skewed.gz
}

@test "the most frequent of very many values, in one pass or with a late rival in two" {
	local burst one_pass
	for burst in 1 692 693; do
		rm -f skewed.tsv
		skewed $burst
		colgroup -j2 -k 1 -a count,sum:2 -s -count -n 2 skewed.gz | cmp - <(
			awk -v OFS='\t' '/^[on]/ { n[$1]++; sum[$1] += $2 }
			    END { for (key in n) print key, n[key], sum[key] }' skewed.tsv |
				sort -k2,2nr -k1,1 | head -n 2)
		: "${one_pass:=$(figure bytes_read colcount -j1 -k 1 -n 2 skewed.gz)}"
	done
	(($(figure bytes_read colcount -j1 -k 1 -n 2 skewed.gz) > one_pass * 3 / 2))
}

@test "a column whose first times come late is one of times in every stretch" {
	local minute when
	for minute in $(seq 10 40); do
		((minute <= 35)) || when=2024-01-01T00:00:${minute}Z
		rows 'time|when' "2024-03-01T10:$minute:00Z|${when-}" | colcat --header-in -z
	done >late.gz
	colgroup -j1 -k 'second(time)' -a max:when -c max_when --tz Asia/Tokyo late.gz | tail -n 1 |
		is 2024-01-01T09:00:40+09:00
	colgroup -j1 -k 'second(time)' -a p50:when --having 'p50_when > 2024-01-01T00:00:39Z' late.gz |
		is '2024-03-01T10:40:00Z|2024-01-01T00:00:40Z'
}

@test "times that one input has as text are ordered among those of another" {
	fixture sample
	head -n 500 access.log | split -l 50 --filter='logsplit -t -H | colcat --header-in -z' >text.gz
	tail -n 500 access.log | split -l 50 --filter=logsplit >typed.gz
	colcat -c time -s time -n 2 typed.gz text.gz | cmp - <(facts 'NR <= 2 { print time }')
	colgroup -j1 -k 'hour(time),time' -c time -s time -n 1 text.gz typed.gz |
		cmp - <(facts 'NR == 1 { print time }')
}

@test "looking for the first few rows of a store opens no file outside the time asked for" {
	fixture blocks
	(($(figure bytes_read colcat -s -time -n 1 --since 2024-03-10T20:00:00Z store) <
	    2 * $(figure bytes_read colcat --since 2024-03-10T20:00:00Z store)))
}

@test "a file that is replaced between two passes gives no answer" {
	fixture sample
	head -n 9 access.log | logsplit -o short.gz
	sed 's| /| /new/|' access.log >new.log
	logsplit -o as-long.gz new.log
	logsplit -d new new.log
	local first other
	while read -r first other; do
		cp "$first" read
		# The lock on the directory holds the program up once it has opened the first input.
		exec 8<cols && flock 8
		colgroup -k url -a count,distinct:url -s url -n 1 read cols >out 2>err 8<&- &
		JOB=$!
		until readlink /proc/$JOB/fd/* | has '/read$' 2>/dev/null; do sleep 0.01; done
		mv "$other" read && flock -u 8
		wait $JOB || (($? == 1))
		JOB=
		has 'the input changed' <err
		is <out
	done <<-END
		access.gz short.gz
		access.gz as-long.gz
		cols/url.gz new/url.gz
	END
}
