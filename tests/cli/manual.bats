#!/usr/bin/env bats
# The manual is true to the programs. New programs and pages are found without a change here.
#
# Examples are the "sh" blocks of the README, the examples of --help, and the literal displays under
# EXAMPLES in a page, less those that follow the comment .\" not run. Those of one text run in
# order, beside the files of make_examples.

load helpers

make_examples() {
	loggen -n 5000 --start 2026-10-19T00:00:00Z >access.log
	loggen -n 5000 --start 2026-10-19T00:00:00Z -f timed >timed.tsv
	gzip -k access.log
	printf '%s\n' / /favicon.ico >pages.txt
	logsplit -o access.col.gz access.log
	logsplit -d cols access.log
	"$BATS_TEST_DIRNAME/write_mmdb.py"
	colcat --header-in -o timed.col.gz timed.tsv
}

# run_examples NAME: runs the script on stdin, unless it names a program that was not built.
run_examples() {
	mkdir "$1"
	cat >"$1.sh"
	(cd "$1" && fixture examples)
	for source in "$ROOT"/cmd/*.c; do
		source=${source##*/}
		[[ -x $BIN/${source%.c} ]] || ! grep -qw "${source%.c}" "$1.sh" || return 0
	done
	# An example must not reach the files of the machine that runs the tests.
	if grep -E '(^|[ <>=])/(var|etc|srv|home|tmp|usr)/|://' "$1.sh"; then
		echo "an example of $1 names something outside its directory"
		return 1
	fi
	if ! (cd "$1" && env -u MAKEFLAGS bash -eux -o pipefail "../$1.sh") \
	    </dev/null >/dev/null 2>trace; then
		echo "an example of $1 failed:"
		tail trace
		return 1
	fi
}

page_examples() {
	awk '/^\.Sh/ { in_examples = $2 == "EXAMPLES" }
	    /^\.Ed/ { in_display = 0 }
	    in_display
	    /^\.Bd -literal/ { in_display = in_examples && previous !~ /^\.\\" not run/ }
	    { previous = $0 }' "$1" |
	    sed -e "s/\\\\(aq/'/g" -e 's/\\(dq/"/g; s/\\(ga/`/g; s/\\(ha/^/g; s/\\(ti/~/g' \
		-e 's/\\&//g; s/\\-/-/g; s/\\e/\\/g'
}

# Both print lines such as "-k --key" and "--fill".
help_options() {
	"$1" --help | sed -nE 's/^  ((-.),( )|    )(--[a-z-]+).*/\2\3\4/p' | sort
}

page_options() {
	sed -nE '/^\.Sh OPTIONS/,/^\.Sh /s/^\.It (Fl (.) , )?Fl (-[a-z-]+).*/-\2 -\3/p' "$1" |
	    sed 's/^- //' | sort
}

# offered WORD...: what completion offers for the last word.
offered() {
	# shellcheck source=completions/logcol.bash
	source "$ROOT/completions/logcol.bash"
	COMP_WORDS=("$@")
	COMP_CWORD=$(($# - 1))
	_logcol "$1" "${COMP_WORDS[-1]}" || true
	echo "${COMPREPLY[*]}"
}

@test "the README's examples run" {
	awk '/^```/ { inside = /^```sh$/; next } inside' "$ROOT/README.md" | run_examples readme
	grep -q logsplit readme.sh
}

@test "the examples of every page run" {
	for page in "$ROOT"/man/*.[157]; do
		page_examples "$page" | run_examples "${page##*/}"
	done
	grep -q colgroup logcol-recipes.7.sh
}

@test "the examples of every --help run" {
	for program in "${PROGRAMS[@]}"; do
		"$program" --help | sed -n '/^Examples:/,/^$/s/^  //p' | run_examples "$program"
		grep -q "$program" "$program.sh"
	done
}

@test "each program's page lists the options of its --help" {
	for program in "${PROGRAMS[@]}"; do
		help_options "$program" >"$program.help"
		grep -qx -- '-h --help' "$program.help"
		page_options "$ROOT/man/$program.1" | diff -u "$program.help" -
	done
}

@test "the README and logcol(7) lead to every page, and pages only to pages that exist" {
	for page in "$ROOT"/man/*.[157]; do
		page=${page##*/}
		echo "$page"
		grep -qF "(man/$page)" "$ROOT/README.md"
		[ "$page" = logcol.7 ] || grep -q "Xr ${page%.*} ${page##*.}" "$ROOT/man/logcol.7"
	done
	grep -ohE 'Xr (logcol|col)[a-z-]* [157]' "$ROOT"/man/*.[157] | sort -u |
	    while read -r _ name section; do
		ls "$ROOT/man/$name.$section"
	done
}

@test "completion offers every program's options" {
	for program in "${PROGRAMS[@]}"; do
		help_options "$program" | grep -o -- '--.*' | sort >expected
		offered "$program" -- | tr ' ' '\n' | sort | diff expected -
		# shellcheck disable=SC2016 # For the inner shell.
		bash -c 'source "$1" && complete -p "$2"' - "$ROOT/completions/logcol.bash" "$program"
	done
}

@test "completion offers the columns of the inputs on the line" {
	fixture examples
	[ "$(offered colcount access.col.gz -k st)" = status ]
	[ "$(offered colcat cols --columns time,u)" = 'time,url time,user' ]
	[ "$(offered colcat cols --sort = -by)" = -bytes ]
	[ "$(offered colcat --header-in timed.tsv -w dur)" = duration ]
	[ "$(offered logsplit access.log.gz --dict ag)" = agent ]
	[ "$(offered colgroup cols -a count,di)" = count,distinct: ]
	[ "$(offered colgroup cols -a sum : by)" = bytes ]
	[ "$(offered colgroup cols --tz Asia/Kolk)" = Asia/Kolkata ]
}

@test "completion offers no column whose name the shell would act on" {
	printf 'a b\ta;b\tab\n1\t2\t3\n' >odd.tsv
	[ "$(offered colcat --header-in odd.tsv -c a)" = ab ]
}
