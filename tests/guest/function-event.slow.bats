# SPDX-License-Identifier: GPL-2.0-or-later
# The event ftrace:function. For each descriptor the kernel switches on all functions before it takes
# the filter, which is ten seconds under emulation, so most runs have one: --per-thread or -C.
# shellcheck disable=SC2034 # the helpers run $PERF

load ../lib/guest

WAITS=/sys/module/kperf_waits/parameters
ROUNDS=(sh -c "echo 3 >$WAITS/rounds")
# perf names a module's functions only after it has met one of the kernel's, so vfs_write comes first.
CALLS=$(lines '1 ftrace:function: vfs_write <-- ksys_write' \
	'3 ftrace:function: waits_sleep <-- waits_round' '3 ftrace:function: waits_spin <-- waits_round')

setup() {
	enter_sandbox
	insmod_and_freeze "$MODULES/kperf-waits.ko"
}

# kperf follows a function with its module, as the kernel does, and versions of perf pad differently.
plain() { awk '{ gsub(/ \[kperf_waits\]/, ""); $1 = $1; print }'; }
calls() { "$1" script -G -F event,trace | sort | uniq -c | plain; }
overheads() { rows "$("$1" report --stdio --no-children -g none)" | plain | sort; }

# Both tools, and the perf of the kernel's own release if there is one, read perf.data alike.
all_read_calls() {
	local PERF
	same "$(calls kperf)" "$CALLS"
	for PERF in $(perfs); do
		same "$(calls perf)" "$CALLS"
		same "$(kperf script -G | plain)" "$(perf script -G | plain)"
		same "$(overheads kperf)" "$(overheads perf)"
	done
}

@test "record keeps the calls that the filter names, with the kernel's stacks" {
	thaw_kallsyms
	ok kperf record --per-thread -g -e ftrace:function --filter 'ip == "vfs_write waits_s* waits_leaf" && ip != waits_leaf' -- "${ROUNDS[@]}"
	has "$err" "only the kernel's frames"
	ok kperf script -F ip,sym
	matches "$out" ' ftrace_trampoline.* waits_sleep.* waits_round.* vfs_write.* do_syscall_64'
	lacks "$out" $'[unknown]\n\tffff'
	all_read_calls
}

@test "what perf records is read" {
	local PERF
	thaw_kallsyms
	for PERF in $(perfs); do
		ok perf_record --per-thread -e ftrace:function --filter 'ip == vfs_write,waits_s*' -- "${ROUNDS[@]}"
		same "$(calls kperf)" "$CALLS"
		has_line "$(overheads kperf)" '42.86% waits_spin <-- waits_round'
		# perf 6.1 may print only addresses from its own file.
		same "$(kperf script -F comm,tid,cpu,time,event | plain)" "$(perf script -F comm,tid,cpu,time,event | plain)"
	done
}

@test "stat leaves out a child and says so, where the kernel would count all of the child's functions" {
	ok kperf stat -x, -e ftrace:function --filter 'ip == waits_spin,waits_leaf' -- sh -c "echo 3 >$WAITS/rounds; (echo 5 >$WAITS/rounds); true"
	has "$err" $'\n9,,ftrace:function,'
	has "$err" 'leaves out new threads and child processes'
}

@test "on a CPU, children are counted too" {
	ok kperf stat -x, -C 1 -e ftrace:function --filter 'ip == waits_spin' -- taskset 2 sh -c "echo 3 >$WAITS/rounds; (echo 5 >$WAITS/rounds); true"
	matches "$err" '^8,,ftrace:function,'
}
