# SPDX-License-Identifier: GPL-2.0-or-later
# BPF programs on the places and variables that only the kernel's DWARF describes.

load ../lib/bpf

# Both entry points of the system call have a copy of ksys_pread64, and neither calls the function.
@test "inlines=yes probes the inlined copies too" {
	filter inlines
	kept with=0 with_1=1 with_2=0 own=1 without=0
	ok kperf evlist
	same "$out" "$(lines perf_bpf_probe:{with,with_1,with_2,own,without})"
}

@test "variables are located at each inlined copy, at a line, and among the globals" {
	filter inlined
	same "$(hits inlined)" "$(lines '> amt='{9,10,101,102,103})"
	kept line=2 limit=1
}
