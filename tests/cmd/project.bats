#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The build, the installation and the project's own checks.

load ../lib/common

# A make that builds nothing: it installs the binary under test.
make_with_our_binary() {
	make -s -C "$TOP" O="$PWD/out" -o "$PWD/out/kperf" "$@"
}

@test "make install honours prefix and DESTDIR, and uninstall undoes it" {
	command -v lowdown >/dev/null || skip 'lowdown is not installed'
	mkdir out
	cp "$PLAIN_KPERF" out/kperf
	ok make_with_our_binary install prefix=/opt/k DESTDIR="$PWD/staged here"
	ok "staged here/opt/k/bin/kperf" --version
	has "$(<"staged here/opt/k/share/man/man1/kperf-probe.1")" '.TH "kperf-probe" "1"'
	for file in man/man1/kperf.1 bash-completion/completions/kperf zsh/site-functions/_kperf; do
		exists "staged here/opt/k/share/$file"
	done
	ok make_with_our_binary uninstall prefix=/opt/k DESTDIR="$PWD/staged here"
	same "$(find "staged here" -type f)" ''
}

@test "make deb packs a binary that runs, and names the libraries that it loads" {
	command -v dpkg-shlibdeps >/dev/null || skip 'dpkg-dev is not installed'
	mkdir out
	cp "$PLAIN_KPERF" out/kperf
	ok make_with_our_binary deb MAKE="make -o $PWD/out/kperf"
	ok dpkg-deb -f out/kperf_*.deb Depends
	for package in libdw1 libbpf libncursesw libcapstone libarchive libdebuginfod; do has "$out" $package; done
	dpkg-deb -x out/kperf_*.deb root
	same "$(root/usr/bin/kperf --version)" "kperf version $(dpkg-deb -f out/kperf_*.deb Version)"
	for file in man/man1/kperf-record.1.gz bash-completion/completions/kperf zsh/vendor-completions/_kperf; do
		exists "root/usr/share/$file"
	done
}

@test "make dist packs every file of the project" {
	git -C "$TOP" ls-files >tracked 2>/dev/null && [[ -s tracked ]] || skip 'this is not a git checkout'
	ok make_with_our_binary dist
	tar -tf out/kperf-*.tar.gz | cut -d/ -f2- | sort >packed
	same "$(sort tracked | comm -23 - packed)" ''
	same "$(grep -cE '^(build/|kperf$|\.git/)' packed)" 0
}

@test "a missing library is named with its package" {
	# shellcheck disable=SC2016 # the script expands them
	lines '#!/bin/sh' 'case "$*" in *libdw*) exit 1 ;; esac' 'exec pkg-config "$@"' >no-libdw
	chmod +x no-libdw
	try make -s -C "$TOP" O="$PWD/out" PKG_CONFIG="$PWD/no-libdw"
	differs "$status" 0
	has "$err" 'libdw (package libdw-dev)'
	lacks "$err" libelf-dev
	absent out/kperf.o
}

@test "install-deps installs only what is missing, and says so" {
	mkdir bin
	# shellcheck disable=SC2016 # the scripts expand them
	{
		lines '#!/bin/sh' 'case "$*" in *libdw-dev) exit 1 ;; esac' 'printf "installed "' >bin/dpkg-query
		lines '#!/bin/sh' 'echo "$*" >>"$HOME/apt.log"' >bin/apt-get
		lines '#!/bin/sh' 'exec "$@"' >bin/sudo
	}
	chmod +x bin/*
	PATH=$PWD/bin:$PATH ok "$TOP/scripts/install-deps" build
	same "$out" 'Installing the missing packages: libdw-dev'
	matches "$(tail -n 1 apt.log)" ' -y .* install libdw-dev$'
	rm apt.log
	PATH=$PWD/bin:$PATH ok "$TOP/scripts/install-deps" lint
	same "$out" ''
	absent apt.log
}

@test "the layer check allows lower layers only" {
	mkdir -p util/{base,elf,sys}
	lines '#include <stdio.h>' >util/base/a.h
	lines '#include "base/a.h"' '#include "elf/b.h"' >util/elf/b.c
	ok "$TOP/scripts/check-layers" util
	for include in sys/c.h report/d.h ../sys/c.h; do
		lines "#include \"$include\"" >util/elf/c.c
		try "$TOP/scripts/check-layers" util
		same "$status" 1
		has "$err" util/elf/c.c:1:
	done
}

@test "the guest's test runner reports passes, failures and skips" {
	shopt -s extglob
	test=@test
	lines 'teardown() { echo cleaned; }' "$test \"a\" {" true '}' "$test \"b\" {" false true '}' \
		"$test \"c\" {" 'skip why' false '}' >some.bats
	ok "$TOP/tests/guest/tap" some.bats
	same "${out// in +([0-9])ms/}" "$(lines 1..3 'ok 1 some.bats: a' 'not ok 2 some.bats: b' '# at some.bats:6' '# cleaned' \
		'ok 3 some.bats: c # skip why')"
}

@test "tests that never ran count as failed, and so do skipped ones when strict" {
	lines 1..4 'ok 1 a' 'ok 2 b # skip why' '# exit status 125' >log
	ok awk -v totals=totals -v strict=0 -f "$TOP/tests/lib/tally.awk" log
	same "$(<totals)" '1 2 1'
	ok awk -v totals=totals -v strict=1 -f "$TOP/tests/lib/tally.awk" log
	same "$(<totals)" '1 3 0'
}
