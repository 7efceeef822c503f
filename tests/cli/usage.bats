#!/usr/bin/env bats
# The command line, its mistakes, and installing.
# shellcheck disable=SC2016

load helpers

@test "every program has --help with examples, and --version" {
	for program in "${PROGRAMS[@]}"; do
		"$program" --help >help
		has "^usage: $program " <help
		sed 1,/^Examples/d help | has "$program "
		"$program" --version | has "^$program .*[0-9]+\.[0-9]+"
		refuses 2 "^$program: unknown option --nonsense" "$program" --nonsense
	done
}

@test "a bad value for an option is misuse" {
	for option in -nx -n-1 -j0 --level=13 --memory=lots --memory=1 -Fab -vname -n --rows '-c,' '-s,' -w; do
		refuses 2 '^colcat: ' colcat /dev/null "$option"
	done
}

@test "a column cannot be given a name that no stream or header could hold" {
	for name in $'a\nb' $'a\tb' "$(repeat 1025 a)"; do
		refuses 2 'no name' colcat -z -c "\`$name\`=1" /dev/null
	done
}

@test "options may follow operands, until --" {
	rows 1 2 >-n
	colcat ./-n -n 1 | is 1
	colcat -- -n | is 1 2
}

@test "a bad expression has its place marked and the nearest name suggested" {
	lines 1 | logsplit >one.gz
	refuses 2 "did you mean 'status'" colfilter 'bytes > 1 and stauts == 200' one.gz
	tail -2 "$ERR" | awk 'NR == 1 { line = $0 } NR == 2 { print substr(line, index($0, "^"), 6) }' | is stauts
	for condition in 'status ==' '(status == 1' 'status = = 1' "url ~ '('" 'hoour(time) == 1' 'url == :unset'; do
		refuses 2 '\^' colfilter "$condition" one.gz
	done
}

@test "a comparison that cannot mean anything is misuse, even with no rows" {
	lines 1 | logsplit >one.gz
	logsplit </dev/null >none.gz
	logsplit -d cols < <(lines 1)
	for input in one.gz none.gz cols; do
		for condition in 'status == 5xx' "bytes > 'abc'" "time > 'noon'"; do
			refuses 2 '^colcount: ' colcount --rows -w "$condition" $input
		done
	done
}

@test "a regular expression that hits a limit is an error, never a non-match" {
	echo "$(repeat 60 a)!b" >value
	refuses 1 'value: line 1.*limit' colcount --rows -w '$1 ~ "^(a|aa)+b$"' value
}

@test "make install honours PREFIX and DESTDIR, and make uninstall undoes it" {
	needs_no_sanitizer
	local places=(PREFIX=/opt/logcol DESTDIR="$PWD/staging area")
	make_only install "${places[@]}"
	for program in "${PROGRAMS[@]}"; do
		"staging area/opt/logcol/bin/$program" --version | has "$program"
		[ -s "staging area/opt/logcol/share/man/man1/$program.1" ]
		[ -s "staging area/opt/logcol/share/fish/vendor_completions.d/$program.fish" ]
		grep -qw "$program" "staging area/opt/logcol/share/bash-completion/completions/$program"
		grep -q "^#compdef.* $program" "staging area/opt/logcol/share/zsh/site-functions/_logcol"
	done
	diff -r "$ROOT/man/examples" 'staging area/opt/logcol/share/logcol/examples'
	find . ! -type d ! -path './staging area/opt/logcol/*' | is
	make_only uninstall "${places[@]}"
	find . ! -type d | is
}
