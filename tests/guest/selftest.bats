# SPDX-License-Identifier: GPL-2.0-or-later
# The parts of kperf test and kperf bench that need kprobes, modules, BPF, sysctls or cgroups.

load ../lib/guest

@test "kprobes, modules, breakpoints and BPF pass, and nothing is left" {
	insmod "$DIAL_KO"
	ok kperf test kprobe kretprobe module breakpoint bpf
	same "$(count "$out" ' : Ok$')" 8
	no_probes
	empty "$(ls -A)"
}

@test "a skip names the sysctl that is in the way" {
	ok as_user "$KPERF" test 'Count software'
	same "$(count "$out" 'Skip \(kernel.perf_event_paranoid is 3: set it to 2, or run as root\)')" 2
	set_paranoid 2
	ok as_user "$KPERF" test 'frame pointers' 'kernel stacks'
	matches "$out" $': Ok\n.*Skip \\(kernel.perf_event_paranoid is 2: set it to 1'
}

@test "a limit that cuts stacks short fails the check, which names it" {
	echo 2 >/proc/sys/kernel/perf_event_max_stack
	try kperf test 'frame pointers'
	echo 127 >/proc/sys/kernel/perf_event_max_stack
	same "$status" 1
	matches "$out" 'FAILED!.*kernel.perf_event_max_stack'
}

@test "bench enters cgroups, and names the limits of one" {
	# shellcheck disable=SC2016 # the inner shell expands them
	try unshare -m bash -c '[[ -e /sys/fs/cgroup/cgroup.procs ]] || mount -t cgroup2 none /sys/fs/cgroup
		cd /sys/fs/cgroup && mkdir one two || exit
		"$1" bench -f simple sched pipe -l 10 -G one,two
		grep -H usage_usec {one,two}/cpu.stat
		echo +memory >cgroup.subtree_control && echo 8M >one/memory.max
		(echo 0 >one/cgroup.procs && exec "$1" bench mem memset -s 32MB -f default)
		echo "status $?"
		rmdir one two && echo -memory >cgroup.subtree_control' bash "$KPERF"
	same "$(count "$out" 'usage_usec [1-9]')" 2
	has_line "$out" 'status 1'
	has "$err" memory.max
}
