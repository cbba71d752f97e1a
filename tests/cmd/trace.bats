# SPDX-License-Identifier: GPL-2.0-or-later
# kperf trace and kperf record --probe on the tests' own programs.

load ../lib/common
load ../lib/probing

setup() {
	enter_sandbox
	needs_uprobes
	use ticker
	use values-gcc-O0 values
}

teardown() { stop_background; }

@test "a hit is a line in the form of kperf script" {
	trace 'descend depth'
	matches "$(rows "$out" | head -n 1)" \
		'^values [0-9]+ \[[0-9]+\] [0-9]+\.[0-9]{6}: probe_values:descend: \([0-9a-f]+\) depth=1$'
	agrees descend
	no_uprobes_here
}

@test "the command's output passes through" {
	ok kperf trace -x ./values --probe descend -- sh -c 'echo to out; echo to err >&2'
	same "$out" 'to out'
	has_line "$err" 'to err'
}

@test "the command's children are traced" {
	# shellcheck disable=SC2034 # trace uses it
	workload=(sh -c './values; ./values; true')
	values_agree 'descend=descend depth'
}

@test "-g adds the stack" {
	trace fill -- -g
	count_agrees fill filled
	matches "$out" ' fill[+ ].* one_round[+ ].* main[+ ]'
	same "$(count "$out" ' locals[+ ]')" 3
}

@test "--call-graph dwarf adds the stack of code that has no frame pointers" {
	use values-gcc-O2 values
	trace fill -- --call-graph dwarf
	count_agrees fill filled
	matches "$out" ' fill[+ ].* one_round[+ ].* main[+ ].* _start[+ ]'
}

@test "-p prints one process's hits as they happen" {
	start_ticker
	start_ticker
	start_kperf hits trace -x ./ticker --probe 'tick number' -p "$ticker"
	wait_until has_ticked hits
	wait_until grep -q "number=$(($(sed -n '1s/.*=//p' hits) + 5))\$" hits
	kill "$ticker"
	wait "$tracer"
	same "$(awk '{ print $2 }' hits | sort -u)" "$ticker"
	no_uprobes_here
}

@test "trace removes its probes on any signal that can be caught" {
	ulimit -c 0
	start_ticker
	for signal in INT TERM HUP QUIT USR1 ALRM XCPU SEGV RTMIN; do
		start_kperf hits trace -x ./ticker --probe 'tick number' -p "$ticker"
		wait_until has_ticked hits
		has "$(probes_of "$tracer")" "$PWD/ticker"
		kill -s "$signal" "$tracer"
		wait "$tracer" || true
		same "$signal:$(probes_of "$tracer")" "$signal:"
	done
}

@test "trace ends and cleans up when its reader goes away" {
	start_ticker
	kperf trace -x ./ticker --probe 'tick number' -p "$ticker" | head -n 1 >hits
	has_ticked hits
	no_uprobes_here
}

@test "a bad probe or command leaves nothing behind" {
	refused trace -x ./values --probe descend --probe no_such_function -- touch ran
	has "$err" no_such_function
	refused trace -x ./values --probe descend --probe 'locals %zz' -- touch ran
	absent ran
	exits_with 127 trace -x ./values --probe descend -- ./no-such-command
	has "$err" no-such-command
	no_uprobes_here
}

@test "record --probe writes a recording that outlives its probes" {
	ok kperf record -x ./values --probe 'descend depth' --probe 'scale factor' -- "${INTO_TRUTH[@]}" ./values
	no_uprobes_here
	ok kperf script
	agrees descend
	agrees scale
	ok kperf evlist
	has_line "$out" probe_values:descend
	lacks "$out" kperf_
}

@test "perf reads what record --probe wrote" {
	load ../lib/recording
	needs_perf
	ok kperf record -x ./values --probe 'descend depth' -- "${INTO_TRUTH[@]}" ./values
	perf_ok script
	agrees descend
}

@test "record removes its probes on a signal, and finishes its file" {
	for signal in INT TERM HUP; do
		rm -f started
		start_kperf output record -x ./values --probe 'descend depth' -- \
			sh -c './values >truth; touch started; exec ./ticker'
		wait_until test -e started
		has "$(probes_of "$tracer")" "$PWD/values"
		kill -s "$signal" "$tracer"
		wait "$tracer" || true
		no_uprobes_here
		ok kperf script
		agrees descend
	done
}

# The first write adds the probe and the second removes it, unless another test has left a probe to reclaim.
is_killed_at_removal() {
	try strace -qq -o calls -P /sys/kernel/tracing/uprobe_events -e trace=write -e inject=write:signal=KILL:when=2 \
		"$PLAIN_KPERF" record -x ./values --probe descend -- ./values
	[[ $(head -n 1 calls) != 'write('*', "-:'* ]]
}

@test "a recording is complete before its probes are removed" {
	needs_tool strace
	wait_until is_killed_at_removal
	same "$status" 137
	ok kperf script -F event
	empty "$err"
	has "$out" probe_values:descend
	ok kperf trace -x ./values --probe descend -- true
	no_uprobes_here
}
