#!/usr/bin/env bats
# The last commit, installed in each way. With its source gone, the README's examples must run.
# packages: git dpkg-dev lintian man-db

load ../cli/helpers
load ../cli/examples

setup_file() {
	[[ -e $ROOT/.git ]] || skip "not a git checkout"
	export MAKEFLAGS
	MAKEFLAGS="-s -j$(nproc)"
}

clone() {
	git clone -q "file://$ROOT" "$1"
}

unpack_tarball() {
	clone checkout
	mkdir source
	tar -xf "checkout/$(cd checkout && make dist)" -C source --strip-components 1
	rm -rf checkout
}

# works_in PREFIX
works_in() {
	rm -rf source
	(mkdir warm && cd warm && fixture examples)
	PATH=$1/bin:/usr/bin:/bin
	for program in "${PROGRAMS[@]}"; do
		[ "$(command -v "$program")" = "$1/bin/$program" ]
		man -M "$1/share/man" "$program" | has SYNOPSIS
	done
	readme_examples | run_examples readme
	[ -s readme/store/logcol.manifest ]
	printf 'colcount readme/cols -k sta\t\n' | "$ROOT/tests/cli/press_tab.py" bash "$1/share" |
	    is 'colcount|readme/cols|-k|status'
}

@test "one commit gives one tarball, whatever the checkout's place, times and modes" {
	clone one
	(umask 077 && clone two)
	find two -exec touch -d 2001-01-01 {} +
	touch two/stray
	cmp "one/$(cd one && make dist)" "two/$(cd two && umask 077 && TZ=Asia/Tokyo make dist)"
}

@test "from a clone" {
	clone source
	(cd source && make install PREFIX="$OLDPWD/prefix")
	works_in "$PWD/prefix"
}

@test "from the tarball" {
	unpack_tarball
	(cd source && make install PREFIX="$OLDPWD/prefix")
	works_in "$PWD/prefix"
}

@test "from a Debian package that is built from the tarball" {
	unpack_tarball
	cp "source/$(cd source && DEBFULLNAME='A Tester' DEBEMAIL=tester@example.org make deb)" logcol.deb
	# The project has no licence yet, and so no notice of one.
	lintian --fail-on error,warning --suppress-tags copyright-without-copyright-notice logcol.deb
	# A database of its own, which knows the machine's packages, has dpkg check the dependencies.
	mkdir -p root/var/lib/dpkg/{info,updates}
	cp /var/lib/dpkg/status root/var/lib/dpkg
	local dpkg=(env PATH="$PATH:/usr/sbin:/sbin" dpkg --root="$PWD/root" --log=/dev/null --force-not-root)
	"${dpkg[@]}" --install logcol.deb 2>/dev/null
	"${dpkg[@]}" --verify logcol | is
	dpkg-deb --field logcol.deb Depends | has 'libc6 .*libpcre2-8-0'
	(works_in "$PWD/root/usr")
	"${dpkg[@]}" --purge logcol 2>/dev/null
	[ ! -e root/usr ] || find root/usr ! -type d | is
}
