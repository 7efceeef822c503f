#!/usr/bin/env bats
# The Makefile for batch jobs, man/examples/rollups.mk.
# shellcheck disable=SC2016

load helpers

# Four logs, each of two or three days, of which the last ends in April.
make_batch() {
	fixture sample
	mkdir -p logs/day=1
	sed -i 's|10/Mar/2024|01/Apr/2024|' access.log
	sed -i 's|^2024-03-10|2024-04-01|' facts.tsv
	split -l 500 -d -a 1 access.log logs/
	mv logs/0 logs/day=1/a,b+c@d.log
	gzip logs/1
}

batch() {
	MAKEFLAGS='' make -f "$ROOT/man/examples/rollups.mk" "$@"
}

# made ARGUMENT...: the results that a run writes.
made() {
	batch "$@" | sed -n 's|.* -o rollups/\([^ ]*\).*|\1|p' | sort
}

# agrees CONDITION: every rollup is that of the requests whose NR meets it.
agrees() {
	local level
	for level in hourly:hour:13 daily:day:10 monthly:month:7; do
		IFS=: read -r folder key size <<<"$level"
		colgroup --merge -c "t=substr(strftime($key, '%FT%H'), 1, $size),status,count,sum_bytes" "rollups/$folder" |
		    cmp - <(facts "$1"' { key = substr(time, 1, size) OFS status; n[key]++; sum[key] += bytes }
			END { for (key in n) printf "%s\t%d\t%.0f\n", key, n[key], sum[key] }' -v size="$size" | sort)
	done
}

@test "a late, changed or removed log rebuilds only what depends on it" {
	fixture batch
	mv logs/2 late
	batch -j4
	agrees '(NR <= 1000 || NR > 1500)'
	made | is
	touch -d 2001-01-01 late
	mv late logs/2
	made -j4 | is daily/2024-03-0{6,7,8}.gz hourly/2.col.gz monthly/2024-03.gz streams/2.col.gz
	agrees 1
	sed -i '51,$d' logs/2
	touch -d 2000-01-01 logs/2
	made | is daily/2024-03-0{6,8}.gz hourly/2.col.gz monthly/2024-03.gz streams/2.col.gz
	agrees '(NR <= 1050 || NR > 1500)'
	rm logs/3
	made KEEP=yes | is
	agrees '(NR <= 1050 || NR > 1500)'
	made | is monthly/2024-03.gz
	agrees 'NR <= 1050'
	find rollups -name '3*' -o -name '2024-04*' | is
}

@test "a log that is compressed later counts once, also when old logs are kept" {
	fixture batch
	batch -j4 KEEP=yes
	gzip -k logs/2
	refuses 2 'logs/2 is there compressed too' batch KEEP=yes
	rm logs/2 logs/3
	gunzip logs/1.gz
	batch -j4 KEEP=yes
	agrees 1
}

@test "a list that has changed is another question" {
	fixture batch
	rm logs/[123]*
	local name way status
	while IFS='|' read -r name way; do
		for status in 200 404; do
			echo $status >"./$name"
			batch QUESTION="-k status -a count,sum:bytes $way"
			agrees "NR <= 500 && status == $status"
		done
	done <<-'END'
		list|-w 'status in @list'
		-é@=~ list|-w "status in @\"-é@=~ list\""
		my list|-v codes='my list' -w 'status in @:codes'
	END
}

@test "another question, in another zone, is answered from the same streams" {
	fixture batch
	rm logs/[123]*
	batch
	local question="--tz Asia/Kolkata -w 'status < 500' -k 'p=path(url)' -a 'distinct:ip,p99:bytes'"
	made OUT=./rollups/ QUESTION="$question" | cut -d/ -f1 | uniq | is daily hourly monthly
	eval "colgroup -k 'day(time)' $question rollups/streams" >expected
	colgroup --merge rollups/daily | cmp - expected
	made QUESTION="$question" | is
}

@test "a run that is killed at any stage is finished by the next" {
	fixture batch
	mkdir bin
	# Stalls once, with its output open, for the test to kill the whole run.
	cat >bin/colgroup <<-END
		#!/bin/bash
		if [[ \$* == *"-o rollups/\$STAGE/"* ]] && mkdir "stalled-\$STAGE"; then
			exec "$BIN/colgroup" "\$@" - <>"$PWD/silence"
		fi
		exec "$BIN/colgroup" "\$@"
	END
	chmod +x bin/colgroup
	mkfifo silence
	has_stalled() {
		[[ -d stalled-$1 && -n $(find "rollups/$1" -name '*logcol-*') ]]
	}
	for stage in hourly daily monthly; do
		STAGE=$stage PATH=$PWD/bin:$PATH MAKEFLAGS='' setsid make -j3 -f "$ROOT/man/examples/rollups.mk" 3>&- &
		JOB=$!
		eventually has_stalled $stage
		kill -KILL -- "-$JOB"
		wait "$JOB" || JOB=
	done
	batch -j3 &
	batch -j3
	wait $!
	agrees 1
	temporary_files | is
}

@test "what could lose or miscount rows stops the run" {
	mkdir logs other
	lines 1 >logs/a
	echo mine >other/daily
	refuses 2 'holds other files' batch OUT=other
	refuses 2 'not be inside LOGS' batch OUT=logs/out
	rm -r logs/out
	batch
	for name in 'a b' '$(touch hacked)' a:b; do
		lines 2 >"logs/$name"
		refuses 2 'make takes only names' batch
		rm "logs/$name"
	done
	echo 'no log at all' >logs/b
	refuses 2 'logs/b' batch
	rm logs/*
	refuses 2 'has no logs' batch
	rmdir logs
	refuses 2 'cannot list the logs' batch
	colgroup --merge rollups/monthly | is '2024-03-01T00:00:00Z|200|1|5'
	[ ! -e hacked ]
}
