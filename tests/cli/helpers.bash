# What every test file loads. Each test runs in an empty directory of its own, with pipefail.
# shellcheck disable=SC2034

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BIN=${BIN:-$ROOT/.build/bin}
PATH=$BIN:$PATH
# Those that were built: some need a library that may be absent.
PROGRAMS=()
for program in "$ROOT"/cmd/*.c; do
	program=${program##*/}
	[[ ! -x $BIN/${program%.c} ]] || PROGRAMS+=("${program%.c}")
done

# The pieces of a combined log line.
T='[05/Mar/2024:10:00:00 +0000]'
TAIL='200 5 "-" "t/1"'

export LC_ALL=C PYTHONDONTWRITEBYTECODE=1
# A sanitizer's finding must not pass for a refusal.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 TSAN_OPTIONS=exitcode=99:atexit_sleep_ms=0
# A fatal error exits without joining the threads.
TSAN_OPTIONS+=:report_thread_leaks=0

setup() {
	set -o pipefail
	TEST_HOME=$(mktemp -d "${TEST_PARENT:-$BATS_RUN_TMPDIR}/test.XXXXXX")
	mkdir "$TEST_HOME/work" "$TEST_HOME/tmp"
	export TMPDIR=$TEST_HOME/tmp
	cd "$TEST_HOME/work" || return
}

teardown() {
	if [[ -n ${JOB-} ]]; then
		kill -KILL "$JOB" || true
	fi
	rm -rf "$TEST_HOME"
}

# is LINE...: stdin is exactly these lines, in which | stands for a tab.
is() {
	diff -a - <((($# == 0)) || printf '%s\n' "${@//|/$'\t'}")
}

# rows LINE...: writes them, with | as a tab.
rows() {
	printf '%s\n' "${@//|/$'\t'}"
}

# has REGEX: some line of stdin matches.
has() {
	local text
	text=$(cat)
	grep -aqE -- "$1" <<<"$text" || { echo "no /$1/ in: $text" >&2 && false; }
}

# refuses STATUS REGEX COMMAND...: it exits so, and says so. Its output is left in $OUT and $ERR.
refuses() {
	local wanted=$1 message=$2 code=0
	shift 2
	OUT=$TEST_HOME/out ERR=$TEST_HOME/err
	"$@" >"$OUT" 2>"$ERR" || code=$?
	((code == wanted)) || { echo "$*: exit $code, not $wanted: $(<"$ERR")" >&2 && return 1; }
	has "$message" <"$ERR"
}

# figure NAME COMMAND...: one of the figures that --stats gives.
figure() {
	{ "${@:2}" --stats >/dev/null; } 2>&1 | sed -n "s/^$1=//p"
}

# What colcount stands in for.
tally() {
	sort | uniq -c | sed -E 's/^ *([0-9]+) /\1\t/' | sort -s -k1,1nr
}

# lines N...: a good log line for each, with the URL /N.
lines() {
	printf "192.0.2.1 - - $T \"GET /%s HTTP/1.1\" $TAIL\n" "$@"
}

# round_trip LOG: it comes back from both layouts.
round_trip() {
	logsplit --keep-going "$1" | logjoin | cmp - "$1" &&
		logsplit --keep-going -d "$TEST_HOME/trip" "$1" && logjoin "$TEST_HOME/trip" | cmp - "$1"
}

# flip FILE OFFSET: changes one bit. A negative offset counts from the end.
flip() {
	local offset=$(($2 < 0 ? $(stat -c %s "$1") + $2 : $2))
	printf '%b' "\\0$(printf %o $(($(od -An -tu1 -j "$offset" -N1 "$1") ^ 16)))" |
		dd of="$1" bs=1 seek="$offset" conv=notrunc status=none
}

repeat() {
	head -c "$1" /dev/zero | tr '\0' "$2"
}

# Makes a set of files once for the whole run, and copies it here.
fixture() {
	local folder=$BATS_RUN_TMPDIR/$1
	if [[ ! -d $folder ]]; then
		mkdir "$TEST_HOME/$1"
		(cd "$TEST_HOME/$1" && "make_$1")
		mv -T "$TEST_HOME/$1" "$folder" || [[ -d $folder ]]
	fi
	cp -r "$folder"/. .
}

# access.log has 2,000 requests in order of time, from 1 to 10 March 2024. facts.tsv has what they
# say, access.gz is their packed stream, days.gz is a stream for each day, and cols has the columns.
make_sample() {
	awk -v rows=2000 -v facts=facts.tsv -f "$BATS_TEST_DIRNAME/sample.awk" >access.log
	logsplit <access.log >access.gz
	split -l 200 --filter=logsplit access.log >days.gz
	logsplit -d cols <access.log
}

# large.log has more rows than one block holds.
make_large() {
	awk -v rows=270000 -v facts=large.tsv -f "$BATS_TEST_DIRNAME/sample.awk" >large.log
	logsplit -j1 <large.log >large.gz
}

# facts PROGRAM [OPTION]...: runs awk on facts.tsv, with a variable for each column.
facts() {
	awk -F '\t' -v OFS='\t' "${@:2}" '{ time = $1; ip = $2; method = $3; url = $4; status = $5
		bytes = $6; referer = $7; agent = $8 }'"$1" "${FACTS:-facts.tsv}"
}
FACT_COLUMNS=time,ip,method,url,status,bytes,referer,agent

# start COMMAND...: runs it as $JOB, reading what the test writes to descriptor $FEED.
start() {
	rm -f "$TEST_HOME/feed"
	mkfifo "$TEST_HOME/feed"
	env --default-signal "$@" <"$TEST_HOME/feed" 3>&- &
	JOB=$!
	exec {FEED}>"$TEST_HOME/feed"
}

# finish STATUS: ends the input of $JOB, which must then exit so.
finish() {
	local code=0
	exec {FEED}>&-
	wait "$JOB" || code=$?
	JOB=
	((code == $1)) || { echo "exit $code, not $1" >&2 && false; }
}

# eventually COMMAND...: waits for it to succeed. The limit only keeps a failure from hanging.
eventually() {
	local try
	for ((try = 0; try < 3000; try++)); do
		"$@" && return
		sleep 0.01
	done
	echo "never came true: $*" >&2 && false
}

temporary_files() {
	find . "$TMPDIR" -mindepth 1 -name '*logcol-*'
}

has_temporary_files() {
	[[ -n $(temporary_files) ]]
}

# make_only TARGET VARIABLE=VALUE...: with the programs under test, which it does not rebuild.
make_only() {
	MAKEFLAGS='' make -s -C "$ROOT" -o all BUILD="${BIN%/bin}" "$@"
}

needs_program() {
	[[ -x $BIN/$1 ]] || skip "$1 was not built"
}

needs_no_sanitizer() {
	[[ -z ${SANITIZER-} ]] || skip "not under a sanitizer"
}

needs_strace() {
	needs_no_sanitizer
	strace -o /dev/null true 2>/dev/null || skip "strace cannot run here"
}

# inject CALL:FAULT COMMAND...: runs it with a fault in a system call, as strace(1) spells that.
inject() {
	strace -f -o /dev/null -e trace="${1%%:*}" -e inject="$1" "${@:2}"
}

# on_terminal SCRIPT: what a terminal would show of it.
on_terminal() {
	python3 -c 'import os, pty, sys
sys.exit(os.waitstatus_to_exitcode(pty.spawn(["bash", "-o", "pipefail", "-c", sys.argv[1]])))' \
		"$1" </dev/null | sed 's/\r$//'
}

# json COLUMNS LINE...: the lines come back, and these columns of them are printed.
json() {
	printf '%s\n' "${@:2}" >log
	round_trip log
	logsplit --strict -t -c "$1" log
}
