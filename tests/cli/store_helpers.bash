# What the tests of the store share.

# They sync thousands of times, which in memory costs nothing.
# shellcheck disable=SC2034
[[ ! -w /dev/shm ]] || TEST_PARENT=/dev/shm

# Some lines that take over a megabyte at --level 0, which is too much for add to merge.
bulky_lines() {
	lines {1..30} | sed "s|t/1|&$(repeat 40000 x)|" | awk '{ sub("t/1", NR); print }'
}

# on DAY N...: as lines, on that day of March 2024.
on() {
	lines "${@:2}" | sed "s|\[05/Mar|[$1/Mar|"
}

# holds FILE...: the store has exactly the lines of these.
holds() {
	logjoin store | sort | cmp - <(sort "$@")
}

urls() {
	colcat -c url -s url store | paste -sd ' '
}

# The store is sound, and has no file that its manifest does not name.
is_tidy() {
	logstore check store &&
	    diff <(cd store && find . -type f ! -name .lock ! -name logcol.manifest | cut -c3- | sort) \
		<(awk '$1 == "data" || $1 == "ledger" { print $2 }' store/logcol.manifest | sort)
}

# Until its times are a tick old, they do not vouch for a file.
let_settle() {
	sleep 0.05
}

# Sets PLAINLY to the words before a command that make permissions bind it, even as root.
needs_permissions() {
	PLAINLY=()
	((EUID != 0)) || PLAINLY=(setpriv --bounding-set '-dac_override,-dac_read_search')
	mkdir -m 0 "$TEST_HOME/shut"
	if ! "${PLAINLY[@]}" true || "${PLAINLY[@]}" ls "$TEST_HOME/shut"; then
		skip "permissions do not bind here"
	fi
}
