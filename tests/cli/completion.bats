#!/usr/bin/env bats
# What completion offers, and what the shells make of it.
# shellcheck disable=SC2016

load helpers

make_completion() {
	lines 1 2 >access.log
	logsplit -o 'my log.gz' access.log
	logsplit -d cols access.log
	logstore add store access.log
	rows 'plain|a b|a;b|a$(>ran)|a`>ran`|a*' '1|2|3|4|5|6' >odd.tsv
	make_only install PREFIX="$PWD/usr"
}

# offered WORD...: the candidates for the last word, on one line.
offered() {
	"$ROOT/completions/candidates" $(($# - 1)) "$@" | sed 1,2d | cut -f 1 | paste -sd ' '
}

# completes_in SHELL [SED_SCRIPT]
# Each line is what is typed, with ^ for the tab, and then the words that the program would get.
completes_in() {
	needs_no_sanitizer
	fixture completion
	sed -e "${2-}" -e 's/[|^]/\t/g' >cases <<-'END'
		colcount --hav^                         => colcount|--having
		colcount cols -k sta^                   => colcount|cols|-k|status
		colcount -k sta^ my\ log.gz             => colcount|-k|status|my log.gz
		colcat 'my log.gz' --columns=time,ag^   => colcat|my log.gz|--columns=time,agent
		colcat store -s -byt^                   => colcat|store|-s|-bytes
		colgroup cols -a count,dis^             => colgroup|cols|-a|count,distinct:
		colgroup cols -a count,sum:by^          => colgroup|cols|-a|count,sum:bytes
		colgroup cols -k status,hou^            => colgroup|cols|-k|status,hour(time)
		colgroup cols -k lower\(ag^             => colgroup|cols|-k|lower(agent
		colfilter 'status > 1 and hou^' cols    => colfilter|status > 1 and hour(time)|cols
		colcat cols -w "url == '/' or ref^"     => colcat|cols|-w|url == '/' or referer
		logsplit -f hap^                        => logsplit|-f|haproxy
		logsplit acc^                           => logsplit|access.log
		colcat my^                              => colcat|my log.gz
		colcat --output=od^                     => colcat|--output=odd.tsv
		logstore comp^                          => logstore|compact
		colcat --header-in odd.tsv -c pl^       => colcat|--header-in|odd.tsv|-c|plain
		colcat --header-in odd.tsv -c a^        => colcat|--header-in|odd.tsv|-c|a
	END
	sed 's/ *=> .*//' cases | "$BATS_TEST_DIRNAME/press_tab.py" "$1" "$PWD/usr/share" |
	    diff <(sed 's/.*=> //' cases) -
	[ ! -e ran ]
}

@test "bash completes" {
	completes_in bash
}

@test "zsh completes" {
	completes_in zsh
}

@test "fish completes, from the inputs before the cursor" {
	completes_in fish '/sta^ my/d'
}

@test "columns come from the inputs on the line, read as the line says" {
	fixture completion
	rows 'left;right' '1;2' >text
	offered logsplit access.log --dict ag | is agent
	offered logsplit -f '%h %{X-Thing}i' <(echo unread) -c x_ | is ''
	offered colsum '<' cols/bytes.gz -c by | is bytes
	offered colcat -HF ';' --header-in text -cri | is right
	offered colcat -o cols -c sta | is ''
	offered coldict cols -k sta | is ''
	offered colcat --header-in odd.tsv -c a | is ''
}

@test "groups are ordered and filtered by the names of their keys and aggregates" {
	fixture completion
	offered colgroup cols -k 'bucket(time, 5m),ip' -a 'bad=mean:(status in (1, 2)),sum:bytes' -s '' |
	    is 'bad bucket count ip sum_bytes'
}

@test "zones, commands and listed values are offered" {
	offered colcat --tz Asia/Kolk | is Asia/Kolkata
	offered logstore '' | has '^add check compact .*files'
	offered logstore add store --by '' | is 'day hour month'
	offered colcat -n '' | is ''
}

@test "a pipe on the line is not read" {
	mkfifo pipe
	exec {both}<>pipe
	echo name >&"$both"
	offered colcat --header-in pipe -c na | is ''
	head -n 1 <&"$both" | is name
}
