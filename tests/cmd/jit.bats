# SPDX-License-Identifier: GPL-2.0-or-later
# Code that node generates, named by its map or its jitdump file.

load ../lib/reporting

setup() {
	needs_sampling
	needs_tool node
	enter_sandbox
}

teardown() { rm -f "${written-}"; }

hot_loop_leads() {
	ok kperf report --no-children -g none -s sym
	matches "$(rows "$out" | head -1)" '^[0-9.]+% \[\.\] [A-Za-z]+:\*hotLoop .*hot.js:3'
	err_lacks 'generated code'
}

# The names outlive the file that node wrote, and go to a machine with another cache.
names_are_kept() {
	hot_loop_leads
	rm "$written"
	hot_loop_leads
	ok kperf archive -o needs.tar
	rm -r .debug && mkdir .debug
	ok kperf report
	has "$err" 'generated code'
	tar xf needs.tar -C .debug
	hot_loop_leads
}

record_node() { # NODE_OPTION [RECORD_OPTION]...
	ok kperf record -e cpu-clock:u "${@:2}" node "$1" "$SOURCES/hot.js"
}

@test "perf-PID.map names the code, and is saved with the recording" {
	record_node --perf-basic-prof -g
	written=/tmp/perf-$out.map
	refused annotate '*hotLoop*'
	has "$err" 'a perf-PID.map has only its names'
	matches "$(stacks | head -1)" '^[0-9]+ [A-Za-z]+:\*hotLoop [^;]*;.*;'
	names_are_kept
}

@test "a jitdump file names the code, and is saved with the recording" {
	record_node --perf-prof
	written=jit-$out.dump
	ok kperf annotate '*hotLoop*'
	matches "$(sed -n 3p <<<"$out")" '^ +[0-9.]+ hot.js:[56]$'
	has "$out" 'sum = (sum * 31 + i) | 0;'
	names_are_kept
}

@test "perf's recording needs no inject step" {
	needs_perf
	ok perf record --no-bpf-event -N -k mono -e cpu-clock:u node --perf-prof "$SOURCES/hot.js"
	hot_loop_leads
}
