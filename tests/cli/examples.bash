# Running the examples of the README, the manual and --help.

make_examples() {
	loggen -n 5000 --start 2026-10-19T00:00:00Z >access.log
	loggen -n 5000 --start 2026-10-19T00:00:00Z -f timed >timed.tsv
	gzip -k access.log
	printf '%s\n' / /favicon.ico >pages.txt
	cp "$ROOT/man/examples/rollups.mk" .
	logsplit -o access.col.gz access.log
	logsplit -d cols access.log
	"$ROOT/tests/cli/write_mmdb.py"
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

readme_examples() {
	awk '/^```/ { inside = /^```sh$/; next } inside' "$ROOT/README.md"
}
