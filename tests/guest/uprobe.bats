# SPDX-License-Identifier: GPL-2.0-or-later
# Probes in programs and libraries.

load ../lib/guest

@test "a probe is added, listed, hit and deleted" {
	cp "$FIXTURES/calls" .
	ok kperf probe -x ./calls step_add
	has_line "$(rows "$err")" "probe_calls:step_add (on step_add in $PWD/calls)"
	ok kperf probe -l
	same "$(rows "$out")" "probe_calls:step_add (on step_add in $PWD/calls)"
	ok kperf record -e probe_calls:step_add ./calls 8
	report_is sample,comm,dso,sym '8 calls calls [.] step_add'
	ok kperf probe -d 'probe_calls:*'
	no_probes
}

@test "values are right in a program that is not position independent" {
	cp "$FIXTURES/calls-fixed" calls
	ok kperf probe -x ./calls -a "step_add a=$ARG1:s64 b=$ARG2:s64" -a "step_add%return sum=\$retval:s64" \
		-a "step_label weight=+8($ARG1):u32 label=+0(+16($ARG1)):string"
	ok kperf record -e 'probe_calls:*' ./calls 2
	ok kperf script
	same "$(cut -d')' -f2 <<<"$out")" \
		"$(lines ' a=1 b=100' ' sum=101' ' a=2 b=100' ' sum=102' ' weight=42 label="seven"')"
}

@test "a function of the C library is probed" {
	libc=$(realpath /usr/lib/x86_64-linux-gnu/libc.so.6)
	cp "$libc" "$FIXTURES/calls" .
	ok kperf probe -x ./libc.so.6 exit
	LD_LIBRARY_PATH=$PWD ok kperf record -e probe_libc:exit ./calls
	report_is sample,comm,dso,sym '1 calls libc.so.6 [.] exit'
}

@test "a failed batch is undone" {
	cp "$FIXTURES/calls" .
	refused probe -x ./calls -a twin -a 'step_add %zz'
	has "$err" 'Invalid register name'
	no_probes
}

@test "the demo probes, records, reports and removes its probe" {
	ok "$TOP/scripts/demo" "$KPERF" "$FIXTURES/demo"
	has_line "$(rows "$out")" '100.00% 8 collatz collatz [.] search_block'
	has "$out" first=350001
	no_probes
	absent .debug
}

@test "the demo samples where probes are not allowed" {
	set_paranoid 2
	ok as_user "$TOP/scripts/demo" "$KPERF" "$FIXTURES/demo"
	has "$out" 'samples the program instead'
	has "$out" '[.] count_steps'
}

@test "a process keeps its probes when another task of the run exits" {
	cp "$FIXTURES/family" .
	ok kperf record -x ./family --probe hit ./family 20 100
	report_is sample,sym '2000 [.] hit'
	ok kperf probe -x ./family hit
	ok kperf stat -x, -e probe_family:hit ./family 20 100
	same "${err%%,*}" 2000
}

@test "it keeps them also while kperf's own CPU is taken" {
	cp "$FIXTURES/family" .
	cat >workload <<-'END'
		taskset -c 1 chrt -f 50 sh -c ': >started; until [ -e ended ]; do :; done' &
		until [ -e started ]; do :; done
		./family 20 100
		: >ended
		wait
	END
	ok taskset -c 1 "$KPERF" stat -x, --exec ./family --probe hit taskset -c 0 sh workload
	matches "$err" '(^|[^0-9])2000,,probe_family:hit,'
}

@test "a run with a uprobe ends while a real-time task holds another CPU" {
	cp "$FIXTURES/family" .
	taskset -c 0 timeout 60 taskset -c 1 chrt -f 50 sh -c ': >started; until [ -e ended ]; do :; done' &
	wait_until test -e started
	ok taskset -c 0 "$KPERF" stat -x, --exec ./family --probe hit ./family 2 100
	: >ended
	wait $!
}
