# SPDX-License-Identifier: GPL-2.0-or-later
# BPF programs on the places and variables that only the kernel's DWARF describes.

load ../lib/bpf

# kernel_read has a copy of rw_verify_area, through which exec reads a program's first 256 bytes.
@test "inlines=yes probes the inlined copies too" {
	filter inlines env "$FIXTURES/writes"
	kept with=1 with_1=1 without=1
	ok kperf evlist
	same "$out" "$(lines perf_bpf_probe:{with,with_1,without})"
}

@test "variables are located at each inlined copy, at a line, and among the globals" {
	filter inlined
	same "$(hits inlined)" "$(lines '> amt='{9,10,101,102,103})"
	kept line=2 limit=1
}
