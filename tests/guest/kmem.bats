# SPDX-License-Identifier: GPL-2.0-or-later
# kmem on a module that allocates and leaks known objects.

load ../lib/guest
load ../lib/analysis

setup() {
	enter_sandbox
	needs_perf
}

# Of 100 objects, 60 are freed on their own CPU, 33 on the other, and 7 leak. So do 10 of a cache, 3 blocks of pages,
# and 1 of 20 whose others go to kfree_rcu().
# shellcheck disable=SC2016 # the inner shell expands it
LEAK=(taskset -c 0 sh -c 'cd /sys/module/kperf_leaks/parameters; echo kmalloc 100 72 >allocate; echo 60 >release
	taskset -c 1 sh -c "echo 33 >release"; echo cache 10 0 >allocate; echo pages 5 2 >allocate; echo 2 >release
	echo rcu 20 0 >allocate; echo 19 >release')

# The sizes and hits of each call site, without the name of its module.
call_sites() { awk -F'|' '$2 ~ /[0-9]\// { sub(/ .[^ ]*\] */, "", $1); sub(/ +$/, "", $1); print $1, $2, $3, $4, $6 }' <<<"$1" | sort; }

@test "a module's allocations, cross-CPU frees and leaks are found, and perf's table agrees" {
	insmod_and_freeze "$MODULES/kperf-leaks.ko"
	ok kperf kmem --slab --page record -- "${LEAK[@]}"
	ok kperf kmem stat --caller
	matches "$(rows "$out")" $'\n''leaks_kmalloc\+[0-9a-f]+ \[kperf_leaks\] \| 9600/96 \| 7200/72 \| 100 \| 33 \| 25.000%'
	same "$(call_sites "$out" | grep leaks_)" "$(call_sites "$(perf kmem --caller stat)" | grep leaks_)"
	query '[.slab, .page | .held_by_stack[] | select(.stack[0] | test("kperf_leaks"))
		| [.bytes, .held, .allocations, (.stack[:2][] | split("+")[0])]]' kmem --slab --page --live
	same "$out" '[[2000,10,10,"leaks_cache_alloc","leaks_allocate"],[672,7,100,"leaks_kmalloc","leaks_allocate"],[32,1,20,"leaks_kmalloc_rcu","leaks_allocate"],[49152,3,5,"leaks_alloc_pages","leaks_allocate"]]'
	empty "$err"
}

@test "perf's recording gives perf's call sites and page totals" {
	ok perf_without_modules kmem --slab --page record --no-bpf-event -- true
	totals() { grep '^Total \(allocation\|free req\)' <<<"$1"; }
	# 6.12 traces a large allocation twice, and perf counts both.
	small() { call_sites "$1" | awk '{ split($2, sizes, "/") } sizes[2] <= 8192' | cut -d' ' -f2- | sort; }
	ours=$(kperf kmem --slab --caller --page stat) theirs=$(perf kmem --slab --caller --page stat)
	same "$(totals "$ours")" "$(totals "$theirs")"
	same "$(small "$ours")" "$(small "$theirs")"
}

@test "leaks from a recording of one task come with a warning" {
	ok kperf record -e kmem:kmalloc,kmem:kfree -- true
	ok kperf kmem --live
	has "$err" 'is of only some tasks, so what the others freed is listed as held'
}

@test "a module that is loaded from here only for a moment has its names" {
	cp "$MODULES/kperf-leaks.ko" .
	thaw_kallsyms
	ok kperf kmem record -- sh -c 'insmod kperf-leaks.ko; echo kmalloc 77 1000 >/sys/module/kperf_leaks/parameters/allocate; rmmod kperf_leaks'
	query '.slab.callers[] | select(.bytes_requested == 77000).call_site' kmem --caller
	matches "$out" '^leaks_kmalloc\+'
}
