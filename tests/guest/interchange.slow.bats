# SPDX-License-Identifier: GPL-2.0-or-later
# kperf and each perf read one another's recordings of the whole machine.

load ../lib/guest

WAITS=/sys/module/kperf_waits/parameters
OPTIONS=(-a -g -e cpu-clock/freq=500/ -e sched:sched_switch -e kmem:kmalloc -e syscalls:sys_enter_openat
	-- sh -c "echo 20 >$WAITS/rounds")

setup() {
	enter_sandbox
	insmod_and_freeze "$MODULES/kperf-waits.ko"
}

# perf hides frames that have no symbol in other ways, and cuts a call site's offset differently.
kernel_frames() { "$1" script -F ip,sym,symoff | grep ffffffff | grep -v '\[unknown\]'; }
hits() { "$1" script -G -F comm,tid,cpu,time,event; }
switches() { "$1" script -G -F event,trace | grep -oE 'sched_switch: .*' | grep -oE '[0-9]+' | cksum; }

both_read_alike() {
	local view
	for view in hits switches kernel_frames; do
		$view kperf >ours
		$view perf >theirs
		same_file ours theirs
	done
	matches "$(<ours)" ' waits_spin\+.* waits_round\+.* vfs_write\+'
	ok kperf script -G -F event,trace
	has "$out" 'sched_switch: prev_comm=sh '
	err_lacks 'warning'
}

@test "perf reads the kernel's and a module's symbols and the tracepoints of ours" {
	local PERF
	ok kperf record "${OPTIONS[@]}"
	for PERF in $(perfs); do both_read_alike; done
}

@test "kperf reads them in perf's" {
	local PERF
	for PERF in $(perfs); do
		ok perf_record "${OPTIONS[@]}"
		both_read_alike
	done
}
