# SPDX-License-Identifier: GPL-2.0-or-later
# The kernel's DWARF. Its vmlinux has the symbol _text, which the running kernel does not know.

load ../lib/guest
load ../lib/probing
load ../lib/kernel-values

@test "arguments, members and a global variable" {
	vfs_read_agrees
	ok kperf trace --probe 'version_proc_show pid_max' -- cat /proc/version
	same "$(hits version_proc_show)" "> pid_max=$(</proc/sys/kernel/pid_max)"
}
