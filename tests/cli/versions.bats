#!/usr/bin/env bats
# What a later version wrote is refused by name, and left as it is.

load helpers

# from_the_future FILE [STORE]: makes its first block, or a manifest, say version 9. With STORE, the
# manifest there vouches for the changed file.
from_the_future() {
	python3 - "$@" <<-'END'
		import sys
		from pathlib import Path
		from zlib import crc32

		def seal(path, old, new):
		    text = path.read_bytes()[:-15].replace(old, new, 1)
		    path.write_bytes(text + b"end %010d\n" % crc32(text))

		path, *stores = map(Path, sys.argv[1:])
		old = path.read_bytes()
		if path.suffix == ".manifest":
		    sys.exit(seal(path, b"store 1\n", b"store 9\nsomething new\n"))
		# The member after the start marker.
		at = int.from_bytes(old[18:22], "little")
		end = at + 8 + int.from_bytes(old[at + 10:at + 12], "little")
		header = old[at:at + 16] + b"\x09" + old[at + 17:end]
		new = old[:at] + header + crc32(header).to_bytes(4, "little") + old[end + 4:]
		path.write_bytes(new)
		for store in stores:
		    seal(store / "logcol.manifest", b" %d " % crc32(old), b" %d " % crc32(new))
	END
}

@test "a newer stream or dictionary" {
	lines 1 | logsplit -d cols --dict url
	lines 1 | logsplit >packed.gz
	from_the_future packed.gz
	from_the_future cols/url.dict.gz
	cp cols/url.dict.gz before
	refuses 1 'packed.gz: .*version 9.*upgrade' logjoin packed.gz
	refuses 1 'version 9.*upgrade' colcat < <(gzip <packed.gz)
	refuses 1 'url.dict.gz: .*version 9.*upgrade' colcat -c url cols
	refuses 1 'url.dict.gz: .*version 9.*upgrade' coldict cols/url.dict.gz <<<new
	refuses 1 'url.dict.gz: .*version 9.*upgrade' logsplit -d cols --dict url < <(lines 2)
	cmp before cols/url.dict.gz
}

@test "a newer directory of columns" {
	lines 1 | logsplit -d cols
	sed -i '1s/1/9/' cols/.columns
	cp -r cols before
	refuses 1 'logcol columns 9.*upgrade' colcat cols
	refuses 1 'logcol columns 9.*upgrade' logsplit -d cols < <(lines 2)
	diff -r before cols
}

@test "a newer store" {
	lines 1 | logstore add store
	from_the_future store/logcol.manifest
	cp -r store before
	for command in logjoin 'logstore '{add,skip,compact,check,repair,'expire --before -1d'}; do
		# shellcheck disable=SC2086
		refuses 1 'logcol store 9.*upgrade' $command store < <(lines 2)
	done
	diff -r before store
}

@test "a newer data file in a store is neither merged nor repaired away" {
	lines 1 | logstore add store
	file=$(logstore files store)
	from_the_future "$file" store
	cp "$file" before
	for command in logjoin 'logstore '{add,compact,check}; do
		# shellcheck disable=SC2086
		refuses 1 'version 9.*upgrade' $command store < <(lines 2)
	done
	logstore repair store
	cmp before "$file"
}
