# SPDX-License-Identifier: GPL-2.0-or-later
# The running kernel in the cache and in archives, and the markers of Debian's own binaries.

load ../lib/guest
load ../lib/probing

copies() { lines .debug/\[kernel.kcore\]/*/*; }

@test "buildid-list -k agrees with perf" {
	needs_perf
	ok kperf buildid-list -k
	matches "$out" '^[0-9a-f]{40}$'
	same "$out" "$(perf buildid-list -k)"
}

@test "--kcore makes one copy for each set of modules, which perf accepts as its own" {
	needs_perf
	ok kperf buildid-cache --kcore /proc/kcore
	copy=$(copies)
	matches "$copy" "/$(kperf buildid-list -k)/[0-9]{16}\$"
	for file in kcore kallsyms modules; do exists "$copy/$file"; done
	at_least 100000000 "$(stat -c %s "$copy/kcore")"
	ok kperf buildid-cache --kcore /proc/kcore
	perf_ok buildid-cache --kcore /proc/kcore
	same "$(copies)" "$copy"
	insmod "$DIAL_KO"
	ok kperf buildid-cache -k /proc/kcore
	same "$(count "$(copies)")" 2
}

@test "report names an unloaded module's function from the copy of kcore" {
	cp "$DIAL_KO" .
	insmod kperf-dial.ko
	rm kperf-dial.ko
	ok kperf buildid-cache --kcore /proc/kcore
	ok kperf record -N --probe kperf_dial:dial_get -- "${READ_8_TIMES[@]}" "$DIAL"
	rmmod kperf_dial
	report_is sample,sym '8 [k] dial_get'
	rm -r '.debug/[kernel.kcore]'
	ok kperf report --stdio -F sym
	lacks "$(rows "$out")" dial_get
}

@test "an archive carries the kernel's symbols" {
	insmod "$DIAL_KO"
	ok kperf record --probe kperf_dial:dial_get -- "${READ_8_TIMES[@]}" "$DIAL"
	ok kperf archive --all -o all.tar.bz2
	rmmod kperf_dial
	rm -r .debug perf.data
	ok kperf report --stdio -F sample,sym -i all.tar.bz2
	same "$(rows "$out")" '8 [k] dial_get'
}

@test "an archive carries a module's debug file, unless that is turned off" {
	objcopy --only-keep-debug "$DIAL_KO" dial.debug
	objcopy -g --add-gnu-debuglink=dial.debug "$DIAL_KO" dial.ko
	insmod dial.ko
	ok kperf record --module ./dial.ko --probe dial_get -- "${READ_8_TIMES[@]}" "$DIAL"
	ok kperf archive --all -o full.tar.zst
	ok kperf archive --all --no-kernel-debug -o small.tar.zst
	rm -r .debug dial.*
	ok kperf archive --check full.tar.zst
	exits_with 2 archive --check small.tar.zst
	matches "$(rows "$out")" '^8 0 0 8 '
}

@test "a kernel probe is stored in the probe cache and dropped" {
	ok kperf probe --cache -a vfs_read
	same "$(probe_events)" probe/vfs_read
	ok kperf probe --cache --list
	same "$out" "$(lines "[kernel.kallsyms] ($(kperf buildid-list -k)):" vfs_read)"
	ok kperf probe --cache -d 'vfs_*'
	empty "$(kperf probe --cache --list)"
}

@test "python3's guarded markers fire with their arguments" {
	ok kperf trace -e sdt_python:gc__start -- /usr/bin/python3 -ISc \
		'import gc; gc.disable(); [gc.collect(n) for n in (1, 0, 2, 1)]'
	has "$(hits gc__start)" "$(lines '> arg1='{1,0,2,1})"
	no_probes
}

@test "libstdc++'s markers see an exception that nothing catches" {
	ok kperf buildid-cache -a /usr/lib/x86_64-linux-gnu/libstdc++.so.6
	ulimit -c 0
	workload_crashes=1 try kperf trace -e sdt_libstdcxx:throw -- /usr/bin/python3 -ISc \
		'import ctypes; ctypes.CDLL("libstdc++.so.6")._ZSt16__throw_bad_castv()'
	same "$status" 134
	matches "$(hits throw)" '^> arg1=[1-9][0-9]+ arg2=[1-9][0-9]+$'
	no_probes
}
