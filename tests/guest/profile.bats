# SPDX-License-Identifier: GPL-2.0-or-later
# A plain profile, as root and as an ordinary user, held against perf's reading of it.

load ../lib/guest

setup() {
	enter_sandbox
	thaw_kallsyms
	needs_perf
	cp "$FIXTURES/spin" .
}

@test "root's profile has the kernel in it, and agrees with perf" {
	ok kperf record -g -- ./spin 200
	ok kperf report
	has "$out" '[.] heavy_loop'
	matches "$out" '\[kernel.kallsyms\] +\[k\] [a-z_]'
	agrees_with_perf
}

@test "perf's profile is read as perf reads it" {
	ok perf_record -F 1000 -g -- sh -c './spin 200; exec dd if=/proc/kallsyms of=/dev/null bs=64 count=4000'
	agrees_with_perf
	kperf script -F ip,sym | grep ffffffff >ours
	perf script -F ip,sym | grep ffffffff >theirs
	has "$(<ours)" ' vfs_read'
	same_file ours theirs
}

@test "an ordinary user's profile falls back to user space, and agrees with perf" {
	set_paranoid 2
	ok as_user "$KPERF" record -g -- ./spin 200
	ok as_user "$KPERF" report
	matches "$out" "of event 'cpu-clock:[pP]*u"
	has "$out" '[.] heavy_loop'
	agrees_with_perf -f
}

@test "an ordinary user who asks for the kernel is told the setting in the way" {
	set_paranoid 2
	try as_user "$KPERF" record -e cpu-clock:k true
	same "$status" 1
	has "$err" 'perf_event_paranoid is 2'
	try as_user "$KPERF" record -a true
	same "$status" 1
	has "$err" 'perf_event_paranoid is 2'
}

@test "where users may not profile at all, record says so" {
	set_paranoid 3
	try as_user "$KPERF" record true
	same "$status" 1
	has "$err" 'perf_event_paranoid is 3'
	absent perf.data
}
