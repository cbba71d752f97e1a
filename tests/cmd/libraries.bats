# SPDX-License-Identifier: GPL-2.0-or-later
# What make says of the libraries, and what a build without one does.

load ../lib/common
load ../lib/terminal

teardown() { close_terminal; }

# Makes $KPERF that build, under its usual name.
without() { # LIBRARIES
	mkdir bin
	ln -s "$FIXTURES/kperf-without-$1" bin/kperf
	KPERF=$PWD/bin/kperf
	cp "$FIXTURES/demo" collatz
}

needs_root() { ((EUID == 0)) || skip 'it needs root'; }

# A pkg-config that finds only these versions of these libraries, and the machine's of the others.
with_versions() { # NAME:VERSION...
	local it
	mkdir -p pc
	for it; do lines "Name: ${it%:*}" 'Description: none' "Version: ${it#*:}" >"pc/${it%:*}.pc"; done
	export PKG_CONFIG_PATH=$PWD/pc
}

@test "a required library that is too old stops make, with this distribution's package" {
	with_versions libdw:0.176
	for system in 'ID=ubuntu:libdw-dev' 'ID=fedora:elfutils-devel' 'ID_LIKE="rhel centos fedora":elfutils-devel' \
		'ID=arch:libdw-dev in Debian, elfutils-devel in Fedora'; do
		lines "${system%:*}" >os-release
		OS_RELEASE=os-release try "$TOP/scripts/libraries" check
		same "$status" 1
		has_line "$err" "kperf needs libdw (package ${system#*:}): version 0.176 is older than 0.183"
	done
}

@test "an optional library of the wrong version is left out, with one line" {
	with_versions libbpf:0.5.0 capstone:7.0.0
	lines ID=fedora >os-release
	export OS_RELEASE=os-release
	ok "$TOP/scripts/libraries" check
	ok "$TOP/scripts/libraries" lacking
	same "$out" "$(lines libbpf capstone)"
	ok "$TOP/scripts/libraries" explain libbpf
	same "$err" 'Built without libbpf (package libbpf-devel), which is for BPF and BTF: version 0.5.0 is older than 1.0'
}

@test "each NO_ variable keeps its library's sources out of the build" {
	for case in LIBBPF:libbpf:bpf/load CAPSTONE:capstone:arch/decode NCURSES:ncursesw:ui/screen \
		DEBUGINFOD:libdebuginfod:cache/debuginfod; do
		IFS=: read -r variable library source <<<"$case"
		# shellcheck disable=SC2016 # make expands it
		MAKEFLAGS='' ok make -s -C "$TOP" O="$PWD/out" "NO_$variable=1" --eval 'objects: ; @echo $(UTIL_OBJECTS)' objects
		has "$out" "util/without/$library.o"
		lacks "$out" "util/$source.o"
	done
}

@test "system calls that are newer than the headers have their names" {
	mkdir -p old/asm
	lines '#define __NR_process_madvise 440' >old/asm/unistd.h
	lines '#define __NR_process_madvise 440' '#define __NR_epoll_pwait2 441' >old/asm/unistd_32.h
	ok "$TOP/scripts/syscall-numbers" gcc -I old
	same "$(count "$out" '"epoll_pwait2", 441 ')" 2
	same "$(count "$out" '"cachestat", 451 ')" 2
	same "$(count "$out" '"mseal", 462 ')" 2
}

@test "without libbpf and ncurses, neither is linked or claimed" {
	without libbpf+ncursesw
	ok kperf version --build-options
	matches "$out" ' bpf: \[ OFF \].*libcapstone: \[ on  \].*ncurses: \[ OFF \]'
	ok readelf -d "$KPERF"
	same "$(count "$out" 'libbpf|libncurses|libtinfo')" 0
}

@test "without libbpf, what needs BPF is refused, and latency and trace do without" {
	needs_root
	without libbpf+ncursesw
	lines 'int filter(void) { return 1; }' >filter.c
	refused record -e ./filter.c -- true
	has "$err" 'built without libbpf'
	refused latency --bpf -x ./collatz search_block -- ./collatz
	has "$err" 'built without libbpf'
	ok kperf latency -x ./collatz search_block -- ./collatz
	has "$err" 'built without libbpf'
	matches "$(rows "$out$err")" 'search_block 8 | 8 .*search_block'
	ok kperf trace -e write -- ./collatz
	has "$err" 'built without libbpf'
	has "$err" 'write(fd: 1'
}

@test "without ncurses, a terminal gets text, and --tui is refused" {
	without libbpf+ncursesw
	ok kperf record -q -e cpu-clock:u -- ./collatz
	for command in report annotate "top -p $$"; do
		# shellcheck disable=SC2086 # a list of words
		refused $command --tui
		has "$err" 'built without ncurses'
	done
	open_terminal
	type_in 'kperf report'
	shows '# Overhead'
	ended_with 0
}

@test "without capstone, what reads instructions is refused, and the rest works" {
	without capstone+libdebuginfod
	ok kperf version --build-options
	matches "$out" 'debuginfod: \[ OFF \].*libcapstone: \[ OFF \].*ncurses: \[ on  \]'
	ok kperf record -q -e cpu-clock:u --call-graph dwarf -- ./collatz
	for command in 'annotate --stdio' 'script -F ip,insn' 'probe -x ./collatz -D search_block' \
		'probe -x ./collatz -D search_block%return --inexact' 'probe -x ./collatz -D search_block+4'; do
		# shellcheck disable=SC2086 # a list of words
		refused $command
		has "$err" 'built without capstone'
	done
	ok kperf report --stdio --no-children -g folded -s sym
	has "$out" 'count_steps;search_block;main'
	at_least 1 "$(count "$err" capstone)"
}

@test "without libdebuginfod, --debuginfod is refused" {
	without capstone+libdebuginfod
	ok kperf record -q -e cpu-clock:u -- ./collatz
	refused report --stdio --debuginfod="file://$PWD"
	has "$err" 'built without libdebuginfod'
}

@test "a capstone of another version than the headers' is not used" {
	[[ ! ${SANITIZED-} ]] || KPERF=$PLAIN_KPERF
	local version
	version=$(pkg-config --modversion capstone)
	{
		echo 'void cs_version(int *major, int *minor) { *major = 3, *minor = 9; }'
		printf 'void cs_%s(void) {}\n' open option malloc disasm_iter regs_access reg_name free close
	} | gcc -shared -fPIC -xc -o "libcapstone.so.${version%%.*}" -
	LD_LIBRARY_PATH=$PWD refused probe -x "$FIXTURES/demo" -D search_block
	has "$err" "capstone is of version 3.9, and this kperf was built for ${version%.*}"
}
