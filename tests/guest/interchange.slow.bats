# SPDX-License-Identifier: GPL-2.0-or-later
# kperf and each perf read one another's recordings of the whole machine.
# shellcheck disable=SC2034 # the helpers run $PERF

load ../lib/guest

WAITS=/sys/module/kperf_waits/parameters
OPTIONS=(-a -g -e cpu-clock/freq=500/ -e sched:sched_switch -e kmem:kmalloc -e syscalls:sys_enter_openat
	-- sh -c "echo 20 >$WAITS/rounds")

setup() {
	enter_sandbox
	insmod_and_freeze "$MODULES/kperf-waits.ko"
}

kernel_frames() { "$1" script -F ip,sym,symoff | grep ffffffff; }
# Without comm, which perf 7.3 forgets when the task exits, before its last samples.
hits() { "$1" script -G -F tid,cpu,time,event; }
# kperf prints a function's size and module too, as the kernel does.
allocations() {
	"$1" script -G -F trace:trace | grep -o 'call_site=.* bytes_alloc=[0-9]*' | sed -E 's,/0x[0-9a-f]+( \[\w+\])?,,'
}
# The number of blanks differs between versions of perf, and it puts a late record out of order.
sorted() { awk '{ $1 = $1; print }' | sort; }

both_read_alike() {
	local view
	for view in hits allocations kernel_frames; do
		$view kperf | sorted >ours
		$view perf | sorted >theirs
		same_file ours theirs
	done
	matches "$(kernel_frames kperf)" ' waits_spin\+.* waits_round\+.* vfs_write\+'
	has "$(<ours)" ' start_kernel+'
	has "$(kperf script -G -F event,trace)" 'sched_switch: prev_comm=sh '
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
	# perf has left its own list for the module in the cache.
	has "$(cat .debug/\[kperf_waits\]/*/kallsyms)" ' T _stext'
	ok kperf record "${OPTIONS[@]}"
	matches "$(kernel_frames kperf)" ' waits_spin\+.* waits_round\+'
}
