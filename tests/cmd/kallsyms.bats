# SPDX-License-Identifier: GPL-2.0-or-later
# kperf kallsyms on the kernel proper. guest/module.bats has modules.

load ../lib/reporting

setup() {
	enter_sandbox
	((EUID == 0)) || skip 'the addresses need root'
}

@test "a function's line is perf's" {
	needs_perf
	ok kperf kallsyms -v schedule,vfs_read
	same "$out" "$(perf kallsyms schedule vfs_read)"
	has "$out" "schedule: [kernel] [kernel.kallsyms] 0x$(awk '$3 == "schedule" { print $1 }' /proc/kallsyms)-"
	has "$err" 'symbols from /proc/kallsyms'
}

@test "every symbol of a name is shown, and a name without one fails" {
	try kperf kallsyms no_such_symbol name_show
	same "$status" 1
	has_line "$out" 'no_such_symbol: not found'
	same "$(count "$out" '^name_show: ')" "$(awk '$3 == "name_show"' /proc/kallsyms | wc -l)"
	misused kallsyms
}
