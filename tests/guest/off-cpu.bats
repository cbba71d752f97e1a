# SPDX-License-Identifier: GPL-2.0-or-later
# record --wall with this kernel's wake-ups, and on the whole machine.

load ../lib/guest
load ../lib/waits

@test "the delay after a wake-up is runnable" {
	# In a pid namespace, tracepoints have other ids than samples.
	ok unshare -pf --mount-proc "$KPERF" record --wall -F 500 "$FIXTURES/waits" wake
	read_times
	near "$(time_in '^waiter;')" "$(measured elapsed)" 100000
	at_least "$(time_in '^server;\[runnable\];.*await_request;.*pipe_read')" "$(measured compute)"
	at_least "$(time_in '^server;\[sleeping\];.*await_request;.*pipe_read')" 50000
}

@test "-a has every thread for the whole time, and not the idle task" {
	start_stuck "$FIXTURES/waits"
	ok kperf record --wall -F 500 -a -- sh -c "$FIXTURES/waits vfork"
	read_times
	lacks "$stacks" swapper
	at_least "$(time_in '^server;\[sleeping\];.*serve;await_request;.*pipe_read')" 200000
	near "$(time_in '^kdevtmpfs;')" "$(time_in '^server;')" 0
	at_least "$(time_in '^waiter;\[io\];.*await_child')" 150000
}
