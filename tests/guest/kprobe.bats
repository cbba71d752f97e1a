# SPDX-License-Identifier: GPL-2.0-or-later
# Adding, listing and deleting probes on the running kernel.

load ../lib/guest

# Reading /proc/version calls version_proc_show once.
record_reads() { ok kperf record -e "$1" -- "${READ_8_TIMES[@]}" /proc/version; }

@test "a probe is added, listed, hit and deleted" {
	ok kperf probe version_proc_show
	empty "$out"
	has_line "$err" 'Added new event:'
	has_line "$(rows "$err")" 'probe:version_proc_show (on version_proc_show)'
	has "$err" 'record -e probe:version_proc_show -aR sleep 1'
	ok kperf probe -l
	same "$(rows "$out")" 'probe:version_proc_show (on version_proc_show)'
	record_reads probe:version_proc_show
	report_is sample,comm,dso,sym '8 cat [kernel.kallsyms] [k] version_proc_show'
	ok kperf probe -d version_proc_show
	has "$err" 'Removed event: probe:version_proc_show'
	no_probes
}

@test "raw arguments and return values reach script" {
	ok kperf probe -a "mine:enter=ksys_write fd=%di:u32 first=+0(%si):u8 who=\$comm top=@sysctl_nr_open:s32" \
		-a "mine:leave=ksys_write%return done=\$retval:s64"
	ok kperf record -e 'mine:*' -- sh -c 'printf Abc'
	ok kperf script
	same "$(count "$out")" 2
	matches "$out" "mine:enter: \([0-9a-f]+\) fd=1 first=65 who=\"sh\" top=$(</proc/sys/fs/nr_open)"
	matches "$out" 'mine:leave(__return)?: \([0-9a-f]+ <- [0-9a-f]+\) done=3'
}

@test "a return probe is named after its function" {
	ok kperf probe 'version_proc_show%return'
	ok kperf probe -l
	same "$(rows "$out")" 'probe:version_proc_show__return (on version_proc_show%return)'
	record_reads probe:version_proc_show__return
	same "$(recorded_samples)" 8
}

@test "an offset moves the probe" {
	# Past the call to the function tracer, and past 6.12's endbr64 before it.
	offset=9
	[[ $KERNEL_SERIES != 6.1 ]] || offset=5
	ok kperf probe "version_proc_show+$offset"
	ok kperf probe -l
	has "$out" "(on version_proc_show+$offset)"
	record_reads probe:version_proc_show
	same "$(recorded_samples)" 8
}

@test "a glob probes every match" {
	ok kperf probe '__x64_sys_dup?'
	same "$(probe_events | sort)" "$(lines probe/__x64_sys_dup{2,3})"
}

@test "an existing event is refused, and -f adds another" {
	ok kperf probe -q vfs_read
	empty "$out$err"
	refused probe vfs_read
	has "$err" 'already exists'
	has "$err" -f
	ok kperf probe -f vfs_read
	same "$(probe_events)" "$(lines probe/vfs_read probe/vfs_read_1)"
}

@test "-n and -D change nothing, and the kernel accepts what -D prints" {
	ok kperf probe -n vfs_read
	no_probes
	ok kperf probe -D 'vfs_read count=%dx:u64'
	no_probes
	echo "$out" >>"$TRACING/kprobe_events"
	ok kperf probe -n -d vfs_read
	same "$(probe_events)" probe/vfs_read
}

@test "-v shows the definition that is written" {
	ok kperf probe -v vfs_read
	has "$err" 'p:probe/vfs_read '
}

@test "-d takes a glob, and leaves other events alone" {
	echo 'p:theirs/watch vfs_read' >>"$TRACING/kprobe_events"
	ok kperf probe -a vfs_read -a vfs_write -a ksys_read
	ok kperf probe -d 'vfs_*'
	same "$(probe_events)" "$(lines theirs/watch probe/ksys_read)"
	ok kperf probe -d 'probe:*'
	same "$(kprobes)" 'p:theirs/watch vfs_read'
}

@test "deleting an event that does not exist fails" {
	refused probe -d nothing_here
	has "$err" nothing_here
}

@test "-l shows other tools' events, and takes a filter" {
	lines 'p:theirs/watch vfs_read' 'r:theirs/leave vfs_write' >>"$TRACING/kprobe_events"
	ok kperf probe -l
	same "$(rows "$out" | sort)" "$(lines 'theirs:leave (on vfs_write%return)' 'theirs:watch (on vfs_read)')"
	ok kperf probe -l 'theirs:w*'
	same "$(rows "$out")" 'theirs:watch (on vfs_read)'
}

@test "-F lists the kernel's functions" {
	ok kperf probe -F --filter '*sys_dup?'
	has_line "$out" __x64_sys_dup2
	lacks "$out" __pfx_
	lacks "$out" vfs_read
}

@test "perf lists kperf's probes, and reads a recording of them" {
	needs_perf
	ok kperf probe "version_proc_show who=\$comm"
	perf_ok probe -l
	has "$(rows "$out")" 'probe:version_proc_show (on version_proc_show'
	record_reads probe:version_proc_show
	perf_ok script
	same "$(count "$out" 'probe:version_proc_show: .* who="cat"')" 8
	theirs=$(rows "$out")
	ok kperf script
	same "$(rows "$out")" "$theirs"
}
