# SPDX-License-Identifier: GPL-2.0-or-later
# evlist and buildid-list, beside perf.

load ../lib/reporting

@test "evlist shows groups, rates and attributes as perf does" {
	needs_sampling
	needs_perf
	ok kperf record -e '{cpu-clock,task-clock}:u,page-faults/period=5/u,faults{minor-faults:u,major-faults:u}' true
	for options in -g -F -v --trace-fields; do prints_as_perf evlist $options; done
	ok kperf evlist --group
	has_line "$out" 'faults{minor-faults:u,major-faults:u}'
	same "$(count "$out")" 3
	misused evlist -g -v
}

@test "buildid-list -m has the running kernel as perf has it" {
	misused buildid-list -k -m
	((EUID == 0)) || skip "the kernel's addresses need root"
	needs_perf
	perf_ok buildid-list -m
	theirs=$(grep -F '[kernel.kallsyms]' <<<"$out")
	ok kperf buildid-list -m
	same "$(head -1 <<<"$out")" "$theirs"
	misused buildid-list -m -H
}

@test "buildid-list -v says where the symbols are" {
	stage_scene
	ok kperf buildid-list -H
	plain=$out
	empty "$err"
	ok kperf buildid-list -H -v
	same "$out" "$plain"
	matches "$err" "scene: [1-9][0-9]* symbols, from $PWD/scene"
}
