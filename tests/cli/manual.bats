#!/usr/bin/env bats
# The manual is true to the programs. New programs and pages are found without a change here.
#
# Examples are the "sh" blocks of the README, the examples of --help, and the literal displays under
# EXAMPLES in a page, less those that follow the comment .\" not run. Those of one text run in
# order, beside the files of make_examples.

load helpers
load examples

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

# offered WORD...: what completion offers for the last word, a line each.
offered() {
	"$ROOT/completions/candidates" $(($# - 1)) "$@" | sed 1,2d | cut -f 1
}

# listed PAGE FROM TO: the names of the items between two headings of a page.
listed() {
	sed -nE "/^\.S[hs] $2/,/^\.S[hs] $3/p" "$ROOT/man/$1" | grep '^\.It ' |
	    grep -oE '(Cm|Fn|,) [a-z][a-z0-9]*' | cut -d ' ' -f 2 | sort -u
}

@test "the README's examples run" {
	readme_examples | run_examples readme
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

@test "a page and --help agree on which options take a value" {
	for program in "${PROGRAMS[@]}"; do
		"$program" --help | sed -nE 's/^  (-., |    )--([a-z-]+) [A-Z].*/\2/p' | sort >expected
		sed -nE '/^\.Sh OPTIONS/,/^\.Sh /s/^\.It .*Fl -([a-z-]+) Ar .*/\1/p' "$ROOT/man/$program.1" |
		    sort | diff -u expected -
	done
}

@test "every program has a place in the README, logcol(7) and the changelog" {
	for program in "${PROGRAMS[@]}"; do
		echo "$program"
		grep -qF "(man/$program.1)" "$ROOT/README.md"
		grep -q "^\.It Xr $program 1 " "$ROOT/man/logcol.7"
		grep -qF "\`$program" "$ROOT/man/CHANGELOG.md"
	done
}

@test "completion offers every program's options" {
	for program in "${PROGRAMS[@]}"; do
		help_options "$program" | grep -o -- '--.*' | sort | diff - <(offered "$program" --)
	done
}

@test "completion offers the functions and aggregates of the manual, and they work" {
	fixture examples
	offered colgroup -k '' >calls
	sed 's/(.*//' calls | diff <(listed logcol-expr.7 FUNCTIONS EXIT) -
	colcat --help | sed -n '/^Functions:/,/^$/s/^  //p' | sed 's/  /,/g; s/(host)/(url)/' |
	    paste -sd , >samples
	colcat -n 1 -c "$(<samples)" access.col.gz | tr '\t' '\n' | wc -l | is "$(wc -l <calls)"
	offered colgroup -a '' >aggregates
	sed -E 's/[0-9]*:$//' aggregates | sort -u | diff <(listed colgroup.1 Aggregates .) -
	colgroup -a "$(sed 's/:$/:bytes/' aggregates | paste -sd ,)" access.col.gz | has '[0-9]'
}

@test "completion offers the formats of the manual" {
	offered logsplit -f '' >formats
	grep -qx combined formats
	while read -r format; do
		grep -qE "^\..*\<$format\>" "$ROOT/man/logcol-formats.7"
	done <formats
}
