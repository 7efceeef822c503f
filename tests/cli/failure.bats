#!/usr/bin/env bats
# Failure is loud, travels down the pipe, and leaves older output as it was.
# shellcheck disable=SC2016

load helpers

# spoil FILE: writes copies of it that are cut short or damaged, as spoiled.*
spoil() {
	local size
	size=$(wc -c <"$1")
	head -c $((size / 2)) "$1" >spoiled.half
	head -c -4 "$1" >spoiled.end
	head -c 5 "$1" >spoiled.start
	cp "$1" spoiled.middle && flip spoiled.middle $((size / 2))
	cp "$1" spoiled.checksum && flip spoiled.checksum "${2:--6}"
	cat "$1" - <<<'trailing text' >spoiled.trailing
}

@test "truncated or damaged gzip and zstd are exit 1, with the file named" {
	fixture sample
	for pack in gzip zstd; do
		$pack <access.log >whole
		spoil whole "$([ $pack = gzip ] && echo -6 || echo -2)"
		for file in spoiled.*; do
			refuses 1 "^logsplit: $file: " logsplit -o out.gz "$file"
			refuses 1 "^colcount: $file: " colcount "$file"
			[ ! -s "$OUT" ]
		done
	done
	[ ! -e out.gz ]
}

@test "a truncated or damaged stream gives no answer" {
	fixture sample
	zcat access.gz >inflated
	for whole in access.gz cols/url.gz inflated; do
		spoil $whole
		for file in spoiled.*; do
			refuses 1 "^colinfo: $file: " colinfo --check "$file"
			[ ! -s "$OUT" ]
			refuses 1 '^colcat: standard input: ' colcat -s url < <(cat "$file")
			[ ! -s "$OUT" ]
		done
	done
}

@test "a missing or unreadable file is exit 1, with its name" {
	for program in logsplit logjoin colcount colsum colgroup colcat colpaste colinfo; do
		refuses 1 "^$program: absent: No such file" $program absent
	done
	refuses 1 'absent: No such file' colfilter '$1 in @absent' /dev/null
	refuses 1 'absent/out.gz: No such file' logsplit -o absent/out.gz /dev/null
	refuses 1 'absent/cols: No such file' logsplit -d absent/cols /dev/null
	refuses 1 'standard input: ' colcount <.
}

@test "every program fails after a stage that failed" {
	refuses 1 absent logsplit absent
	mv "$OUT" failed.gz
	for command in logjoin colcount 'colcount --rows' colsum colgroup 'colcat -H' colinfo \
		'colpaste -t' 'colfilter -t status==1' 'coldict -t dict.gz'; do
		read -ra words <<<"$command"
		refuses 1 'no end' "${words[@]}" <failed.gz
		[ ! -s "$OUT" ]
	done
}

@test "misuse travels down the pipe" {
	lines 1 | logsplit >one.gz
	for command in 'logsplit --nonsense' 'logsplit -f nonsense' 'colfilter status>' colfilter coldict \
		'colcat -z -j0' 'colcat -n x -z' 'colcount -z -k nothing' 'colsum -z -t' 'colgroup -z -a nonsense' \
		'colpaste --tz nowhere' 'colfilter status==1 --csv -z' 'colcount --nonsense -z'; do
		read -ra words <<<"$command"
		refuses 2 "^${words[0]}: " "${words[@]}" <one.gz
		mv "$OUT" failed.gz
		refuses 1 'no end' colcount --rows <failed.gz
	done
}

@test "failure reaches the end of a long pipe" {
	{ lines 1 && seq 5; } >bad.log
	refuses 0 'no end' bash -c 'logsplit bad.log | colfilter "status > 0" | coldict -k url dict.gz |
		colgroup -z -k url | colsum -c count; echo "${PIPESTATUS[@]}"'
	is '1 1 1 1 1' <"$OUT"
}

@test "a failed stream is not hidden by a whole one after it" {
	lines 1 | logsplit >whole.gz
	refuses 1 absent logsplit absent
	cat whole.gz "$OUT" whole.gz >joined.gz
	refuses 1 'joined.gz: .*no end' colcount --rows joined.gz
}

@test "a stream is no log, even if its writer failed" {
	refuses 1 absent colcat -z absent
	mv "$OUT" failed.gz
	refuses 1 failed.gz logsplit failed.gz
}

@test "a list from a program that failed is refused" {
	refuses 1 absent colcat -z absent
	mv "$OUT" failed.gz
	refuses 1 failed.gz colcat -w '$1 in @failed.gz' /dev/null
}

@test "a full disk is exit 1" {
	fixture sample
	for command in 'logsplit access.log' 'logjoin cols' 'colcount -k url cols' 'colsum -c bytes cols' \
		'colcat cols' 'colinfo cols' 'colcat --help' 'colcat --version'; do
		refuses 1 'standard output: No space' bash -c "$command >/dev/full"
	done
	refuses 1 '/dev/full: No space' logsplit -o /dev/full access.log
}

@test "a closed stdout is exit 1, and nothing else is written in its place" {
	rows a >values
	refuses 1 'standard output' bash -c 'coldict dict.gz values >&-'
}

@test "a closed stderr lets no message into the output" {
	{ lines 1 2 && echo hello; } >mixed.log
	logsplit -o out.gz <mixed.log 2>&-
	logjoin out.gz | cmp - mixed.log
}

@test "a failed run leaves older output as it was, and no temporary file" {
	fixture sample
	gzip <access.log | head -c -4 >cut.gz
	cp -r . ../before
	for output in -oaccess.gz -onew.gz -dcols -dnew; do
		refuses 1 cut.gz logsplit $output access.log cut.gz
		refuses 2 nothing logsplit $output -c nothing access.log
		refuses 1 "${output:2}.*too large" prlimit --fsize=2000 logsplit $output access.log
		diff -r . ../before
	done
}

@test "a failed write, close or rename is exit 1, and leaves older output as it was" {
	needs_strace
	lines 1 >one.log
	echo older >out.gz
	strace -y -o trace -e trace=close logsplit -j1 -o out2.gz one.log
	for fault in write:error=ENOSPC:when=2 rename,renameat,renameat2:error=EIO \
		"close:error=EIO:when=$(grep -n logcol- trace | cut -d: -f1)"; do
		refuses 1 '^logsplit: out.gz: ' inject "$fault" logsplit -j1 -o out.gz one.log
		is older <out.gz
		temporary_files | is
	done
}

@test "a failed close of stdout is exit 1" {
	needs_strace
	rows 1 >one
	refuses 1 'standard output: Input/output' \
		strace -f -o /dev/null -P "$TEST_HOME/out" -e inject=close:error=EIO colsum one
}

@test "a failed close of any file of a directory leaves the older columns" {
	needs_strace
	lines 1 | tee one.log | logsplit -d cols
	lines 2 >two.log
	cp -r cols before
	cp -r cols other
	strace -y -o trace -e trace=close logsplit -j1 -d other two.log
	grep -n logcol- trace | cut -d: -f1 | sed -n '1p; 5p' >calls
	while read -r when; do
		refuses 1 'cols/.*Input/output' inject "close:error=EIO:when=$when" logsplit -j1 -d cols two.log
		diff -r cols before
	done <calls
}

@test "a kill while a directory is replaced leaves no mixture that can be read" {
	needs_strace
	lines 2 >two.log
	lines 1 | logsplit -d cols
	inject rename,renameat,renameat2:signal=KILL:when=5 logsplit -j1 -d cols two.log || true
	refuses 1 'cols: .*again' colcat cols
	logsplit -d cols two.log
	logjoin cols | cmp - two.log
}

@test "a signal removes temporary files" {
	echo older >out.gz
	for signal in HUP INT TERM; do
		for output in -oout.gz -dcols; do
			start logsplit $output
			eventually has_temporary_files
			kill -$signal "$JOB"
			finish $((128 + $(kill -l $signal)))
			find . -mindepth 1 | is ./out.gz
		done
	done
	is older <out.gz
}

@test "running out of memory is a message, and leaves nothing behind" {
	needs_no_sanitizer
	fixture large
	refuses 1 '^logsplit: .*memory' prlimit --as=30000000 logsplit -j1 -o out.gz large.log
	[ ! -e out.gz ]
	temporary_files | is
}
