# SPDX-License-Identifier: GPL-2.0-or-later
# Finding tracefs. Each test changes the mounts in a namespace of its own.

load ../lib/guest

without_tracefs() { unshare -m sh -ec "umount -l $TRACING /sys/kernel/debug; $1"; }

@test "tracefs is found under debugfs" {
	ok without_tracefs 'mount -t debugfs none /sys/kernel/debug; kperf probe vfs_read; cat /proc/mounts'
	lacks "$out" " $TRACING "
	same "$(probe_events)" probe/vfs_read
}

@test "debugfs is not needed" {
	ok unshare -m sh -ec 'umount -l /sys/kernel/debug; kperf probe vfs_read'
	same "$(probe_events)" probe/vfs_read
}

@test "probe mounts tracefs when it is absent" {
	ok without_tracefs 'kperf probe vfs_read; cat /proc/mounts'
	has "$out" " $TRACING tracefs "
	same "$(probe_events)" probe/vfs_read
}

@test "record mounts tracefs when it is absent" {
	ok without_tracefs 'kperf record -e sched:sched_process_exec true'
	same "$(recorded_samples)" 1
}

@test "an ordinary user is told that tracefs is not mounted" {
	try without_tracefs 'setpriv --reuid 65534 --regid 65534 --clear-groups kperf probe -l'
	same "$status" 1
	matches "$err" 'tracefs.*(root|mount)'
}
