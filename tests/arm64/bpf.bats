# SPDX-License-Identifier: GPL-2.0-or-later
# BPF programs as events. guest/bpf.bats has more, with system calls that only x86 has.

load ../lib/bpf

@test "programs on kprobes and tracepoints get their arguments, and filter" {
	filter verdicts
	kept all=13 none=0 masked=7 negative=3 vfs_write=13 sys_enter_write=13
	nothing_is_left
}
