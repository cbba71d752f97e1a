# SPDX-License-Identifier: GPL-2.0-or-later
# The parts of stat that need the whole machine, kprobes or another user.

load ../lib/guest
load ../lib/counting

DUP3=syscalls:sys_enter_dup3

setup() {
	needs_perf
	enter_sandbox
}

@test "-a counts a kprobe and a tracepoint as perf does" {
	echo 'p:probe/dup3 __x64_sys_dup3' >>"$TRACING/kprobe_events"
	both_count "probe:dup3=3 $DUP3=3" -a -e "{probe:dup3,$DUP3}" "$FIXTURES/writes"
}

@test "-C and -A keep the CPUs apart" {
	counts_are "$DUP3=0" -C 0 -e $DUP3 taskset -c 1 "$FIXTURES/writes"
	ok kperf stat -aA -r 2 -x, -e $DUP3 taskset -c 1 "$FIXTURES/writes"
	matches "$err" "^CPU0,0,,$DUP3,0.00%,.*"$'\n'"CPU1,3,,$DUP3,0.00%,"
	needs_perf_6_1
	laid_out_as_by_perf -A -C 0,1 -e cpu-clock,faults true
}

@test "an ordinary user counts user space, and is refused the rest" {
	set_paranoid 2
	ok as_user "$KPERF" stat -x, true
	matches "$err" ',task-clock:u,.*'$'\n''[1-9][0-9]*,,page-faults:u,'
	try as_user "$KPERF" stat -e faults:k true
	same "$status" 1
	has "$err" 'cannot count the kernel'
	try as_user "$KPERF" stat -a true
	same "$status" 1
	has "$err" 'cannot count whole CPUs'
}

@test "cgroups, cores and threads of the whole machine are counted apart, and stored" {
	[[ -e /sys/fs/cgroup/cgroup.procs ]] || mount -t cgroup2 none /sys/fs/cgroup
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/count-{a,b}
	# shellcheck disable=SC2016 # the inner shell expands it
	work=(sh -c '"$0"; echo 0 >/sys/fs/cgroup/count-b/cgroup.procs; exec "$0"' "$FIXTURES/writes")
	ok kperf stat -a -x, -e $DUP3 -G count-b -e $DUP3 "${work[@]}"
	matches "$err" "^3,,$DUP3,count-b,.*"$'\n'"6,,$DUP3,,"
	ok kperf stat -a -x, -e $DUP3 --for-each-cgroup 'count-[ab]' "${work[@]}"
	matches "$err" "^(0|<not counted>),,$DUP3,count-a,.*"$'\n'"3,,$DUP3,count-b,"
	rmdir /sys/fs/cgroup/count-{a,b}
	ok kperf stat -a --per-thread -x, -e $DUP3 "$FIXTURES/writes"
	matches "$err" "^writes-[0-9]+,3,,$DUP3,[0-9.,]*\$"
	ok kperf stat record -o perf.data -a --per-core -e $DUP3 taskset -c 1 "$FIXTURES/writes"
	cores=$(lines "S0-D0-C0 1 0 $DUP3" "S0-D0-C1 1 3 $DUP3")
	has "$(rows "$err")" "$cores"
	ok perf stat report -i perf.data
	has "$(rows "$err")" "$cores"
}
