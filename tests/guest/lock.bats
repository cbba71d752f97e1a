# SPDX-License-Identifier: GPL-2.0-or-later
# lock on a module whose locks are held for a known time.

load ../lib/guest
load ../lib/analysis

setup() {
	enter_sandbox
	needs_perf
}

# Three waits for the static mutex, two for one on the heap, and one on each side of the rwsem.
# shellcheck disable=SC2016 # the inner shell expands it
CONTEND=(sh -c 'for kind in "mutex 3" "heap 2" "read 1" "write 1"; do echo "$kind 20" >/sys/module/kperf_locks/parameters/contend; done')
KNOWN='[.rows[] | select(.caller // "" | test("kperf_locks")) | [(.caller | split("+")[0]), .type, .contended, .lock, .wait_min_ns >= 20e6]] | sort'
EXPECTED='[["wait_for_mutex","mutex",5,null,true],["wait_to_read","rwsem:R",1,"known_rwsem",true],["wait_to_write","rwsem:W",1,"known_rwsem",true]]'

@test "a recording has each wait with its caller and its lock, and perf's totals" {
	insmod_and_freeze "$MODULES/kperf-locks.ko"
	ok kperf lock record -- "${CONTEND[@]}"
	query "$KNOWN" lock contention
	same "$out" "$EXPECTED"
	query '[.rows[] | [.lock, .acquired]]' lock contention -l -L known_mutex
	same "$out" '[["known_mutex",3]]'
	same "$(kperf lock contention -t)" "$(perf lock contention -t 2>&1)"
}

@test "perf's recording gives perf's totals" {
	insmod_and_freeze "$MODULES/kperf-locks.ko"
	ok perf_without_modules lock record --no-bpf-event -- "${CONTEND[@]}"
	ok kperf lock report -t
	matches "$out" ' sh +[0-9]+ '
	same "$out" "$(perf lock report -t 2>&1)"
}

@test "live, the holder is named" {
	insmod_and_freeze "$MODULES/kperf-locks.ko"
	ok kperf lock contention --format json -b -- "${CONTEND[@]}"
	same "$(jq -c "($KNOWN), [.rows[] | select(.type == \"rwsem:R\" and .lock).holder_comm]" <<<"$out")" "$EXPECTED"$'\n["lock-holder"]'
	ok kperf lock contention -abo -S wait_for_mutex -- "${CONTEND[@]}"
	same "$(count "$out" '^ +1 .* lock-holder$')" 5
}

@test "a recording of one CPU has no wait that may have ended on another" {
	insmod_and_freeze "$MODULES/kperf-locks.ko"
	ok kperf lock record -C 0 -- taskset -c 0 "${CONTEND[@]}"
	query '[.rows[] | select(.wait_max_ns >= 20e6 and .type != "spinlock" and .type != "mutex")] | length' lock con
	same "$out" 0
	has "$err" 'is of only some CPUs'
}

@test "live, a wait for the address space is named mmap_lock" {
	insmod_and_freeze "$MODULES/kperf-locks.ko"
	ok kperf lock con -bl -C 0,1 -L mmap_lock -- sh -c 'echo mmap 1 20 >/sys/module/kperf_locks/parameters/contend'
	has "$out" 'mmap_lock (rwsem)'
}
