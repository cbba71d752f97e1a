# SPDX-License-Identifier: GPL-2.0-or-later
# The static binary, in a root that holds only itself, a workload, and /proc, /sys and /dev.

# shellcheck disable=SC2030,SC2031,SC2034 # each test has its own variables, and common.bash reads $KPERF
load ../lib/common
load ../lib/terminal

setup_file() { gcc -O1 -g -static -Wl,--build-id -o "$BATS_FILE_TMPDIR/collatz" "$TOP/scripts/collatz.c"; }

# ./enter runs kperf there, with $MOUNTS (default: all three) and no environment but $SETTINGS.
setup() {
	enter_sandbox
	((EUID == 0)) || skip 'it needs root'
	mkdir root
	cp "$STATIC_KPERF" "$BATS_FILE_TMPDIR/collatz" root/
	cat >enter <<-END
		#!/bin/sh
		exec unshare -m sh -ec 'for folder in \${MOUNTS-proc sys dev}; do
				mkdir -p $PWD/root/\$folder && mount --rbind /\$folder $PWD/root/\$folder
			done
			exec env -i \${SETTINGS-HOME=/} $(PATH=$PATH:/usr/sbin command -v chroot) $PWD/root /kperf "\$@"' sh "\$@"
	END
	chmod +x enter
	KPERF=$PWD/enter
}

teardown() { close_terminal; }

sample() { ok kperf record -q -e cpu-clock:u -F 5000 "$@" -- /collatz; }

@test "it needs no library, and says which one it lacks" {
	ok readelf -d root/kperf
	has "$out" 'no dynamic section'
	ok kperf version --build-options
	matches "$out" 'debuginfod: \[ OFF \].* bpf: \[ on  \].*libcapstone: \[ on  \].*ncurses: \[ on  \]'
	sample
	refused report --stdio --debuginfod=file:///
	has "$err" 'built without libdebuginfod'
}

@test "probes give each call's argument and line" {
	ok kperf probe -x /collatz -D 'search_block first'
	has "$out" 'first=%'
	ok kperf record -q -x /collatz --probe 'search_block first:u64' -- /collatz
	ok kperf script -F trace
	same "$(grep -o 'first=[0-9]*' <<<"$out")" "$(seq -f first=%.0f 1 50000 350001)"
}

@test "report has DWARF stacks and lines" {
	sample --call-graph dwarf -z
	ok kperf report --stdio --no-children -g folded -s sym
	has "$out" 'count_steps;search_block;main'
	ok kperf report --stdio --no-children -g none -s srcline
	matches "$(rows "$out")" '^[0-9.]+% collatz.c:1[89]'
}

@test "annotate shows instructions" {
	sample
	ok kperf annotate --stdio count_steps
	matches "$out" '[0-9]+\.[0-9]+ +: +[0-9a-f]+: +(shr|lsr)'
}

@test "an archive of each kind gives the same report once the program and the cache are gone" {
	sample
	ok kperf report --stdio -s sym
	local wanted=$out kind
	for kind in bz2 gz xz zst; do
		ok kperf archive --all -o "run.tar.$kind"
		has "$(tar -tf "root/run.tar.$kind")" perf.data
	done
	rm -r root/{collatz,.debug,perf.data}
	for kind in bz2 gz xz zst; do
		ok kperf report --stdio -s sym -i "run.tar.$kind"
		same "$(rows "$out")" "$(rows "$wanted")"
	done
}

@test "stat counts" {
	ok kperf stat -x, -e task-clock,page-faults -- /collatz
	matches "$err" '[1-9][0-9.]*,msec,task-clock.*[1-9][0-9]*,,page-faults'
}

@test "the browser draws without the files of its terminal" {
	sample
	open_terminal
	for type in xterm screen-256color alacritty; do
		type_in "clear; SETTINGS='HOME=/ TERM=$type' ./enter report"
		shows 'Press ? for the keys'
		shows count_steps
		press a
		shows shr
		press q q
		ended_with 0
	done
}

@test "on a whole system it opens no library, NSS module or locale" {
	for command in 'record -u no-such-user -- true' 'stat -e task-clock -- true' 'record -q -e cpu-clock:u -- root/collatz' \
		'annotate --stdio' 'archive --all -o run.tar.zst' 'report --stdio -i run.tar.zst'; do
		# shellcheck disable=SC2086 # a list of words
		try env LC_ALL=C.UTF-8 strace -A -o opened -e trace=openat root/kperf $command
	done
	has "$out" count_steps
	has "$(<opened)" /etc/passwd
	same "$(count "$(<opened)" 'nss|ld\.so\.cache|/locale|libarchive|libcapstone')" 0
}

@test "without /proc, measuring is refused, and a recording is still read" {
	sample
	export MOUNTS='sys dev'
	for command in 'record -o other.data' 'record -o other.data -x /collatz --probe search_block'; do
		# shellcheck disable=SC2086 # a list of words
		refused $command -- /collatz
		has "$err" 'mount -t proc'
	done
	ok kperf report --stdio
	has "$out" count_steps
}

@test "without /sys, measuring warns, and probes are refused" {
	export MOUNTS='proc dev'
	ok kperf record -e cpu-clock:u -- /collatz
	has "$err" 'mount -t sysfs'
	refused record -x /collatz --probe search_block -- /collatz
	has "$err" 'no /sys, where tracefs goes'
}

@test "without /dev, it records and reports" {
	export MOUNTS='proc sys'
	sample
	ok kperf report --stdio
	has "$out" count_steps
}

@test "without HOME, record says that there is no cache" {
	export SETTINGS=''
	ok kperf record -e cpu-clock:u -- /collatz
	has "$err" HOME
	ok kperf report --stdio
	has "$out" count_steps
}

@test "without /tmp, a pipe is read, and a folder that will not do is named" {
	kperf record -q -e cpu-clock:u -o - -- /collatz >stream
	ok kperf report --stdio -i - < <(cat stream)
	has "$out" count_steps
	empty "$(find root -name 'kperf?*')"
	SETTINGS=TMPDIR=/tmp refused report --stdio -i - < <(cat stream)
	has "$err" 'in /tmp: No such file or directory; TMPDIR'
}
