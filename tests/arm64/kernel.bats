# SPDX-License-Identifier: GPL-2.0-or-later
# Kprobes and the analyses of kernel events, in brief.

load ../lib/guest
load ../lib/probing
load ../lib/syscalls

@test "a system call's function is probed, with its registers and its result" {
	ok kperf trace --probe 'enter=ksys_write fd=%x0:u32 size=%x2:u64' --probe "leave=__arm64_sys_write%return done=\$retval" \
		-- sh -c 'echo four >/dev/null'
	same "$(hits enter) $(hits leave)" '> fd=1 size=5 > done=5'
}

@test "an offset must be that of an instruction" {
	refused probe -D vfs_read+5
	has "$err" 'not the start of an instruction'
}

@test "system calls have arm64's names, and their paths and descriptors" {
	use syscalls
	ok kperf trace record -q -N sh -c './syscalls files; ./syscalls descriptors' </dev/null 3>&- 4>&-
	kperf trace -i perf.data --duration 0 -o lines
	shows_files "$(<lines)"
	shows_descriptors "$(<lines)"
}

@test "sched counts a task's sleeps" {
	ok kperf sched record -N -- sh -c 'sleep 0.01; sleep 0.01; sleep 0.01; true'
	ok kperf sched timehist
	at_least "$(count "$out" ' sleep\[')" 6
}

@test "kmem names the functions that allocate" {
	ok kperf kmem record -N -- sh -c 'cat /proc/version'
	ok kperf kmem stat --caller
	matches "$out" '(single_open|seq_open|seq_read_iter|__alloc_file)\+'
}

@test "ftrace follows a kernel function" {
	ok kperf ftrace -t function -T version_proc_show -- cat /proc/version /proc/version
	same "$(count "$out" 'version_proc_show <-seq_read_iter')" 2
}

@test "a loaded module's variables are read, though kallsyms has none" {
	insmod "$COG_KO" teeth=30
	ok kperf trace --module "$COG_KO" --probe 'cog_get teeth &teeth' -- cat "$COG"
	has "$out" ' teeth=30 '
	address=$(grep -o '0xffff[0-9a-f]*' <<<"$out")
	ok kperf trace --module "$COG_KO" --probe "cog_get there=@$address:s32" -- cat "$COG"
	has "$out" 'there=30'
}
