# SPDX-License-Identifier: GPL-2.0-or-later
# A CPU that goes offline and comes back during a run.

load ../lib/guest
load ../lib/analysis

@test "what was freed on a CPU that came online is no leak, and record fails" {
	insmod_and_freeze "$MODULES/kperf-leaks.ko"
	try kperf kmem record -- taskset -c 0 sh -c 'cd /sys/module/kperf_leaks/parameters; echo kmalloc 100 3000 >allocate
		echo 0 >/sys/devices/system/cpu/cpu1/online; echo 1 >/sys/devices/system/cpu/cpu1/online; taskset -c 1 sh -c "echo 100 >release"'
	same "$status" 1
	has "$err" 'CPU 1 came online during the run'
	query '[.slab.held_by_stack[] | select(.stack[0] | test("leaks_kmalloc"))] | length' kmem --live
	same "$out" 0
}
