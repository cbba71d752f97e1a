# SPDX-License-Identifier: GPL-2.0-or-later
# kperf trace's page faults, CPU time, switches, stacks and layouts, on fixtures/recording/activity.c.

load ../lib/common
load ../lib/probing

setup() {
	enter_sandbox
	needs_uprobes
	use activity
}

trace() { ok kperf trace --no-bpf "$@"; }

# The fixture's own descriptors among those that were closed.
closed() { grep -oP 'close\(fd: \K7[0-9]' <<<"$err" | xargs; }

@test "-F prints minor and major page faults, with their code and address" {
	trace -F all --no-syscalls -S ./activity faults
	read -r address majors <<<"$out"
	same "$(count "$err" 'minfault \[touch_fresh\+0x[0-9a-f]+\] => //anon@0x[0-9a-f]+ \(d\.\)$')" 20
	matches "$err" " \\( 0.000 ms\\): activity/[0-9]+ minfault [^ ]+ => //anon@$address "
	same "$(count "$err" "majfault \\[read_evicted.* => $PWD/evicted@0x0 \\(d\\.\\)")" "$majors"
	has "$err" ", $(count "$err" ' minfault ') minfaults"
	lacks "$err" 'close('
	trace -e fsync -F -- ./activity faults
	has "$err" 'fsync('
	lacks "$err" minfault
	same "$(count "$err" 'majfault .read_evicted')" "${out#* }"
	misused trace --no-syscalls true
	misused trace -F some true
}

@test "an event of -e that samples each fault is neither counted as one of -F nor hidden by it" {
	trace -e minor-faults/period=1/ -F min -S ./activity faults
	same "$(count "$err" 'minfault .touch_fresh')" 20
	has "$err" ", $(count "$err" ' minfault ') minfaults"
	trace -e minor-faults/period=1/ -F maj ./activity faults
	at_least "$(count "$err" ' minor-faults')" 20
}

@test "trace record keeps faults and CPU time for -i" {
	ok kperf trace record --no-bpf --pf min --sched -e fsync ./activity faults
	ok kperf trace -i perf.data -F min --sched
	same "$(count "$err" 'minfault .touch_fresh')" 20
	matches "$err" 'minfaults, [0-9.]+ msec'
	refused trace -i perf.data -F maj
	has "$err" 'no major page faults'
	refused trace -i perf.data --min-stack 2
	has "$err" 'no stacks'
}

@test "--sched adds the time on a CPU, and not that asleep" {
	trace --sched --format json -o summary.json ./activity spin
	took=$(jq '.threads[0].runtime_ns / 1e6 | floor' summary.json)
	at_least "$took" 60
	at_least 190 "$took"
}

@test "--switch-on and --switch-off bound the calls and the hits" {
	on=syscalls:sys_enter_getppid off=syscalls:sys_enter_getpgid
	trace -e "close,$on,$off" --switch-on $on --switch-off $off ./activity phases
	same "$(closed)" 72
	lacks "$err" $on
	trace --expr "close,$on" --switch-on $on --show-on-off-events ./activity phases
	same "$(closed)" '72 73'
	has "$err" "$on("
	trace -e "syscalls:sys_enter_close,$off" --switch-off $off ./activity phases
	same "$(grep -o '0x0000004[789]' <<<"$out" | xargs)" '0x00000047 0x00000048'
	trace -e close,syscalls:sys_enter_reboot --switch-on syscalls:sys_enter_reboot ./activity phases
	has "$err" 'never came'
	misused trace --no-bpf -e close --switch-on raw_syscalls:sys_exit touch started
	absent started
}

@test "--min-stack keeps the deep calls, and --kernel-syscall-graph adds the kernel's frames" {
	trace -e close --min-stack 30 --max-stack 2 ./activity phases
	same "$(closed)" 72
	same "$(count "$err" '^ {39}')" 2
	lacks "$err" kernel.kallsyms
	trace -e getppid --kernel-syscall-graph ./activity phases
	matches "$err" 'kernel.kallsyms.*getppid \('
}

@test "--no-comm, --print-sample and --no-libtraceevent_print change the lines" {
	trace -e getppid --no-comm --print-sample ./activity phases
	matches "$err" $'^raw_syscalls:sys_enter [0-9.]+ activity ([0-9]+)/[0-9]+ \\[[0-9]+\\]\n'
	matches "$err" "ms\\): ${BASH_REMATCH[1]} getppid\\(\\)"
	trace -e getppid,sched:sched_process_exit --no-comm --comm --libtraceevent_print ./activity phases
	matches "$err" 'activity/[0-9]+ sched:sched_process_exit\(comm=activity pid='
	trace -e sched:sched_process_exit --no-libtraceevent_print ./activity phases
	matches "$err" 'sched:sched_process_exit\(comm: activity, pid: [0-9]+, prio: '
}

@test "--tool_stats counts the names that came from /proc" {
	trace -e close --tool_stats ./activity phases 7</dev/null
	before=$(grep -oP '^ proc_getname: \K[0-9]+' <<<"$err")
	has "$err" '  vfs_getname : '
	trace -e close --tool_stats ./activity phases 7</dev/null 8</dev/null
	has_line "$err" " proc_getname: $((before + 1))"
}

@test "-D leaves out the start" {
	trace -D 1000 -e close --max-events 1 ./activity late
	same "$(closed)" 72
	for event in close sched:sched_process_exit; do
		trace -D 600000 -e $event ./activity phases
		has "$err" 'ended within the delay'
	done
}

@test "--sort-events puts the hits of all CPUs in time order" {
	trace --sort-events -m 1024 -e syscalls:sys_enter_read --fields time -o hit-times -- \
		sh -c 'dd if=/dev/zero of=/dev/null count=20000 & dd if=/dev/zero of=/dev/null count=20000; wait'
	at_least "$(wc -l <hit-times)" 40000
	sort -csn hit-times
	misused trace --no-sort-events true
}
