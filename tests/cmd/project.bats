# SPDX-License-Identifier: GPL-2.0-or-later
# The build, the installation and the project's own checks.

load ../lib/common

# A make that builds nothing: it installs the binary under test.
make_with_our_binary() {
	make -s -C "$TOP" O="$PWD/out" -o "$PWD/out/kperf" "$@"
}

includes() { # FILE HEADER...
	mkdir -p "util/${1%/*}"
	printf '#include "%s"\n' "${@:2}" >"util/$1"
}

layers_refused() { # MESSAGE
	try "$TOP/scripts/check-layers" util
	same "$status" 1
	has "$err" "$1"
}

@test "make install honours prefix and DESTDIR, and uninstall undoes it" {
	mkdir out
	cp "$PLAIN_KPERF" out/kperf
	ok make_with_our_binary install prefix=/opt/k DESTDIR="$PWD/staged here"
	ok "staged here/opt/k/bin/kperf" --version
	has "$(<"staged here/opt/k/share/man/man1/kperf-probe.1")" '.TH "kperf-probe" "1"'
	for file in man/man1/kperf.1 bash-completion/completions/kperf zsh/site-functions/_kperf; do
		exists "staged here/opt/k/share/$file"
	done
	ok make_with_our_binary uninstall prefix=/opt/k DESTDIR="$PWD/staged here"
	empty "$(find "staged here" -type f)"
}

@test "the manual's pages keep their Markdown's text, and groff takes them" {
	command -v groff >/dev/null || skip 'groff is not installed'
	# shellcheck disable=SC2016 # it is Markdown
	lines '# kperf x' '' '## Options' '' '`-a`, `--all` *list*' ': See [that](that.md), or' '  `a\b`.' '' \
		'    .dot *kept*' '' '| Key | Does |' '|---|---|' '| `a` \| `b` | 2 * 3 * 4 |' >page.md
	awk -f "$TOP/scripts/man-page.awk" -v name=kperf-x -v version=1 page.md >page.1
	ok groff -t -man -Tascii -P-cbou page.1
	text=$(rows "$out")
	for line in Options '-a, --all list' 'See that, or a\b.' '.dot *kept*'; do has_line "$text" "$line"; done
	matches "$text" 'a \| b \| 2 \* 3 \* 4'
	ok make_with_our_binary man
	ok groff -k -t -man -Tutf8 -ww -Wbreak -z out/man/*.1
	empty "$err"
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
	empty "$(sort tracked | comm -23 - packed)"
	same "$(grep -cE '^(build/|kperf$|\.git/)' packed)" 0
}

@test "a missing library is named with its package" {
	# shellcheck disable=SC2016 # the script expands them
	lines '#!/bin/sh' 'case "$*" in *libdw*) exit 1 ;; esac' 'exec pkg-config "$@"' >no-libdw
	chmod +x no-libdw
	try make -s -C "$TOP" O="$PWD/out" PKG_CONFIG="$PWD/no-libdw"
	differs "$status" 0
	has "$err" 'libdw (package libdw-dev)'
	err_lacks libelf-dev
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
	empty "$out"
	absent apt.log
}

@test "the layer check allows lower layers only" {
	includes elf/b.c base/a.h elf/b.h
	ok "$TOP/scripts/check-layers" util
	for header in sys/c.h ui/d.h; do
		includes elf/c.c $header
		layers_refused "util/elf/c.c:1: elf/ may not include ${header%/*}/"
	done
	for header in ../sys/c.h c.h nowhere/c.h; do
		includes elf/c.c $header
		layers_refused "util/elf/c.c:1: \"$header\" is not written as"
	done
	rm util/elf/c.c
	includes nowhere/c.c base/a.h
	layers_refused 'nowhere/ has no layer'
}

@test "the layer check orders subdirectories among themselves, and as their parent to others" {
	includes probe/sites/a.c probe/spec/b.h probe/sites/c.h elf/d.h
	includes record/a.c probe/sites/a.h
	ok "$TOP/scripts/check-layers" util
	includes probe/spec/b.c probe/sites/c.h
	layers_refused 'util/probe/spec/b.c:1: probe/spec/ may not include probe/sites/'
	includes probe/spec/b.c record/e.h
	layers_refused 'util/probe/spec/b.c:1: probe/ may not include record/'
	rm util/probe/spec/b.c
	includes elf/d.c probe/spec/b.h
	layers_refused 'util/elf/d.c:1: elf/ may not include probe/'
	rm util/elf/d.c
	includes probe/nowhere/a.c base/a.h
	layers_refused 'probe/nowhere/ has no layer'
}

@test "the layer check names the modules of a cycle, in a directory or a subdirectory" {
	for directory in elf probe/sites; do
		rm -rf util
		includes $directory/a.c $directory/{a,b}.h
		includes $directory/b.h $directory/c.h
		ok "$TOP/scripts/check-layers" util
		includes $directory/c.c $directory/a.h
		layers_refused 'these modules include each other'
		for module in a b c; do has "$err" "$directory/$module"; done
	done
}
