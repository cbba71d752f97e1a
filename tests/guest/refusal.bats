# SPDX-License-Identifier: GPL-2.0-or-later
# A probe that cannot be placed gets its reason, and leaves nothing behind.

load ../lib/guest

refused_for() { # REASON_REGEX PROBE_ARGUMENT...
	refused probe "${@:2}"
	matches "$err" "$1"
	no_probes
}

@test "an unknown function gets a near match" {
	refused_for "'vfs_raed'.*'vfs_read'" vfs_raed
}

@test "a variable is not taken for a function" {
	refused_for "'sysctl_nr_open' is a variable" sysctl_nr_open
}

@test "a bad argument gets the kernel's own words" {
	refused_for 'Invalid register name' 'vfs_read %zz'
}

@test "a variable that the kernel lacks is named" {
	refused_for "no symbol 'no_such_count'" 'vfs_read @jiffies+4:u32 @no_such_count:u32'
}

@test "a place inside an instruction is said to be" {
	refused_for "'vfs_read' at _text\+[0-9]+: that is not the start of an instruction" vfs_read+1
}

@test "an older entry of the error log is not given as the reason" {
	echo 'p:theirs/bad vfs_read %zz' 2>/dev/null >>"$TRACING/kprobe_events" || true
	has "$(<"$TRACING/error_log")" 'Invalid register name'
	refused probe trace_clock_local
	err_lacks 'Invalid register name'
}

@test "a blacklisted function is said to be" {
	refused_for blacklist do_int3
}

@test "a notrace function is said to be" {
	refused_for notrace trace_clock_local
}

@test "a batch that the kernel stops is undone whole, and only it" {
	echo 'p:probe/theirs ksys_read' >>"$TRACING/kprobe_events"
	refused probe -a vfs_read -a name_show -a 'vfs_write %zz'
	err_lacks 'Added new'
	same "$(kprobes)" 'p:probe/theirs ksys_read'
}

@test "a batch with an unknown name adds nothing" {
	refused_for no_such_function -a vfs_read -a no_such_function
}

@test "a merged event is undone with all its sites" {
	refused_for 'Invalid register name' --merge -a name_show -a 'vfs_write %zz'
}

@test "an event in use cannot be deleted, and stays" {
	ok kperf probe version_proc_show
	try kperf record -e probe:version_proc_show -- "$KPERF" probe -d version_proc_show
	matches "$err" 'kperf probe: .*(in use|busy)'
	same "$(probe_events)" probe/version_proc_show
}

@test "an ordinary user is told to be root" {
	try as_user "$KPERF" probe vfs_read
	same "$status" 1
	matches "$err" 'root|sudo'
	no_probes
}

@test "an ordinary user can print a definition" {
	ok as_user "$KPERF" probe -x "$FIXTURES/calls" -D step_add
	has "$out" 'p:probe_calls/step_add '
}

@test "a kernel without kprobe events is said to lack them" {
	# A tracing instance is a tracefs folder with no kprobe_events in it.
	mkdir "$TRACING/instances/bare"
	try unshare -m sh -c "umount -l /sys/kernel/debug && mount --bind $TRACING/instances/bare $TRACING &&
		kperf probe vfs_read"
	rmdir "$TRACING/instances/bare"
	same "$status" 1
	has "$err" CONFIG_KPROBE_EVENTS
}
