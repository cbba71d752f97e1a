# SPDX-License-Identifier: GPL-2.0-or-later
# kperf ftrace, against the module kperf_waits. Under emulation the kernel takes ten seconds to
# switch on all functions, so nearly every run chooses some with -T.

load ../lib/guest
load ../lib/probing

WAITS=/sys/module/kperf_waits/parameters
ROUND="echo 1 >$WAITS/rounds"
SETTINGS=(current_tracer tracing_on trace_clock tracing_cpumask set_event set_ftrace_{filter,notrace,pid,notrace_pid}
	set_graph_{function,notrace} max_graph_depth tracing_thresh options/{function-fork,func_stack_trace,overwrite,sleep-time})

state() { (cd "$TRACING" && grep -H . "${SETTINGS[@]}" && echo instances/* /run/kperf*); }
is_as_before() { [[ $(state) == "$before" ]]; }
has_private_graph() { [[ $(uname -r) != 6.1.* ]]; }

setup() {
	enter_sandbox
	[[ -e $TRACING/events ]] || mount -t tracefs tracefs "$TRACING"
	before=$(state)
}

load_waits() { insmod_and_freeze "$MODULES/kperf-waits.ko"; }

# The right side of a graph's lines, without the module.
graph() { sed -n 's/ \[kperf_waits\]//; /^#/!s/.*|  //p' <<<"$out"; }

# Holds if the expression does, with the JSON in $out as r, and its rows by name as f.
json_holds() { # PYTHON_EXPRESSION
	python3 -ISc 'import json, sys
r = json.loads(sys.argv[1])
f = {row["name"]: row for row in r.get("rows", [])}
sys.exit(not eval("(" + sys.argv[2] + ")"))' "$out" "$1" || fail "expected $1 of:" "$out"
}

# Starts kperf ftrace on the whole machine, and waits until it traces.
start_ftrace() { # ARGUMENT...
	start_kperf hits ftrace -a -T waits_leaf "$@"
	wait_until sees_leaf
}
sees_leaf() { echo 1 >$WAITS/flood && [[ $(<hits) == *waits_leaf* ]]; }

@test "-G gives the calls below a function, and their times" {
	load_waits
	# Where kperf alone applies -G, all functions are traced for once.
	has_private_graph || some=(-T 'waits_*' -T 'usleep*' -T 'schedule_hr*')
	ok kperf ftrace "${some[@]}" -G waits_round -g waits_raise --graph-opts depth=3,noirqs -- sh -c "echo 9 >$WAITS/flood; $ROUND"
	same "$(graph | grep waits_)" "$(lines 'waits_round() {' '  waits_spin() {' '    waits_leaf();' '    waits_leaf();' '  waits_sleep() {')"
	has_line "$(graph)" '    usleep_range_state();'
	same "$(count "$(graph)" '^[^ ]') $(count "$(graph)" '^     ')" '2 0'
	matches "$out" $'\n [01]\\) [*@] [0-9.]{8} us \\|  }$'
	if has_private_graph; then empty "$err"; else has "$err" 'Using the top-level tracer'; fi
	same "$(state)" "$before"
}

@test "the graph's options: interrupts, a threshold, time on the CPU and the long layout" {
	load_waits
	ok kperf ftrace trace -t function_graph -T ':mod:kperf_waits' -N repeat -N waits_leaf --graph-opts tail -- sh -c "$ROUND"
	same "$(graph)" "$(lines 'waits_round() {' '  waits_spin();' '  waits_sleep();' '  waits_raise() {' \
		'    waits_in_irq();' '  } /* waits_raise */' '} /* waits_round */')"
	ok kperf ftrace -T 'waits_[sl]*' --graph-opts verbose,thresh=19000 -- sh -c "$ROUND"
	matches "$out" $'\n +[0-9]+\\.[0-9]{6} \\|   [01]\\) +sh-[0-9]+ +\\|  ..... \\| [*@] [0-9.]+ us \\|  } /\\* waits_sleep '
	echo 0 >$WAITS/slept_ns
	ok kperf ftrace profile -T 'waits_*' --graph-opts nosleep-time,noirqs --format json -- sh -c "echo 10 >$WAITS/rounds"
	json_holds "f['waits_sleep']['total_ns'] < $(<$WAITS/slept_ns) / 2 and f['waits_sleep']['calls'] == 10 and
		f['waits_spin']['total_ns'] > 10e6 and 'waits_in_irq' not in f"
}

@test "the function tracer gives callers, stacks and flags, and follows children on request" {
	local runner=irq_work_single
	# There the compiler has inlined it.
	[[ $KERNEL_SERIES != 7 ]] || runner=irq_work_run_list
	load_waits
	exits_with 3 ftrace -T 'waits_*' -N waits_leaf -- sh -c "$ROUND; ($ROUND); exit 3"
	same "$(sed -n 's/^ *sh-[0-9]* *\[00[01]\] *[0-9.]*: //p' <<<"$out")" "$(lines 'waits_round <-repeat' \
		'waits_spin <-waits_round' 'waits_sleep <-waits_round' 'waits_raise <-waits_round' "waits_in_irq <-$runner")"
	has "$err" '1 new thread or process was not traced'
	ok kperf ftrace -T waits_in_irq --inherit --func-opts call-graph,irq-info -- sh -c "$ROUND; ($ROUND); true"
	same "$(count "$out" '\] d.h.. .*: waits_in_irq <-') $(count "$out" '<stack trace>')" '2 2'
	has "$out" $'<stack trace>\n => waits_in_irq\n => '$runner$'\n'
	same "$(state)" "$before"
}

@test "profile and latency agree with what the module measured" {
	load_waits
	ok kperf ftrace profile -T 'waits_*' -s count --format json -- sh -c "echo noise; (echo 3 >$WAITS/rounds); echo 70 >$WAITS/descend"
	slept=$(<$WAITS/slept_ns)
	json_holds "[row['name'] for row in r['rows']][:2] == ['waits_descend', 'waits_leaf'] and f['waits_leaf']['calls'] == 6 and
		f['waits_descend']['calls'] + r['too_deep'] >= 70 and f['waits_spin']['module'] == 'kperf_waits' and
		$slept <= f['waits_sleep']['total_ns'] <= f['waits_round']['total_ns'] - f['waits_spin']['total_ns'] and
		f['waits_spin']['avg_ns'] >= 2e6 and r['lost_records'] == r['unfinished'] == 0"
	ok kperf ftrace latency -T waits_sleep --bucket-range 10000 --max-latency 20000 -- sh -c "echo 5 >$WAITS/rounds"
	same "$(rows "$out" | head -n 3)" "$(lines '0 - 10000 us | 0 | |' '10000 - 20000 us | 0 | |' \
		"20000 - ... us | 5 | $(printf '#%.0s' {1..46}) |")"
	ok kperf ftrace latency -e sys_enter_write,syscalls:sys_exit_write --format json -- sh -c "$ROUND; $ROUND"
	json_holds "r['calls'] == 2 and r['min_ns'] >= 22e6 and sum(b['count'] for b in r['buckets'] if b['from_ns'] >= 16e6) == 2"
}

@test "-p, -C and -D choose what is traced" {
	load_waits
	mkfifo go
	sh -c "read -r line <go; taskset 1 sh -c 'echo 3 >$WAITS/flood'; taskset 2 sh -c 'echo 5 >$WAITS/flood'; : >done; read -r line <go" &
	ok kperf ftrace latency -T waits_leaf -p $! -C 1 -- sh -c "taskset 2 sh -c 'echo 7 >$WAITS/flood'; echo >go; until [ -e done ]; do sleep 0.1; done"
	echo >go
	matches "$out" 'count: +5$'
	ok kperf ftrace -T waits_leaf -D 600000 -- sh -c "echo 1 >$WAITS/flood"
	lacks "$out" waits_leaf
	has "$err" 'nothing was traced'
}

@test "lost records fail the run, and no call is paired across them" {
	load_waits
	# kperf is stopped while the buffer overflows.
	flood=". \"\$STOP_PARENT\"; echo 5000 >$WAITS/flood; kill -CONT \$PPID"
	try kperf ftrace profile -T waits_leaf -T repeat -m 16K --format json -- taskset 1 sh -c "$flood"
	matches "$status $err" '^1 .*the kernel lost'
	json_holds "0 < f['waits_leaf']['calls'] < 5000 and 'repeat' not in f and
		9990 <= r['lost_records'] + 2 * f['waits_leaf']['calls'] <= 10010"
	ok kperf ftrace -T waits_leaf -m 16K --inexact -- taskset 1 sh -c "$flood"
	matches "$out" 'CPU:0 \[LOST ([0-9]+ )?EVENTS\]'
	matches "$err" 'lost ([0-9]+) records'
	# The events of its two execs may be among them, and then the task's earlier names are not used.
	matches $((BASH_REMATCH[1] + $(count "$out" waits_leaf))) '^500[012]$'
	lacks "$out" taskset-
}

@test "a module that is loaded during the run has names, and one that is missed gets a warning" {
	thaw_kallsyms
	brief="kill -STOP \$PPID; insmod $DIAL_KO; rmmod kperf_dial; insmod $MODULES/kperf-waits.ko; $ROUND; kill -CONT \$PPID"
	ok kperf ftrace -T usleep_range_state -- sh -c "$brief"
	has "$out" 'usleep_range_state <-waits_sleep'
	has "$err" 'modules came and went'
}

@test "nothing is left after a signal, a closed pipe or a kill" {
	load_waits
	start_ftrace -t function_graph
	kill -HUP "$tracer"
	wait "$tracer"
	same "$(state)" "$before"
	try bash -c "\"$KPERF\" ftrace -t function_graph -T waits_leaf -- sh -c 'while :; do echo 99 >$WAITS/flood; done' | head -n 1; exit \${PIPESTATUS[0]}"
	same "$status $(state)" "141 $before"
	start_ftrace -t function_graph
	kill -KILL "$tracer"
	wait_until is_as_before
	# With the guardian killed too, it is the next run's job.
	start_ftrace -t function_graph
	read -r guardian <"/proc/$tracer/task/$tracer/children" || true
	kill -KILL "$guardian" "$tracer"
	wait "$tracer" || true
	differs "$(state)" "$before"
	try kperf ftrace latency -T waits_leaf -- ./absent
	same "$status $(state)" "127 $before"
}

@test "another user of ftrace is left alone" {
	load_waits
	echo waits_spin >"$TRACING/set_ftrace_filter"
	echo function >"$TRACING/current_tracer"
	theirs=$(state)
	try kperf ftrace latency -T waits_leaf -- sh -c "$ROUND"
	after=$(state) their_calls=$(count "$(<"$TRACING/trace")" waits_spin)
	echo nop >"$TRACING/current_tracer"
	: >"$TRACING/set_ftrace_filter"
	same "$after" "$theirs"
	if has_private_graph; then
		matches "$status $their_calls $out" '^0 1 .*count: +2$'
	else
		matches "$status $err" "^1 .*in use: $TRACING/current_tracer"
	fi
	# This one would hide calls from an instance too.
	echo 1 >"$TRACING/max_graph_depth"
	try kperf ftrace latency -T waits_leaf -- true
	echo 0 >"$TRACING/max_graph_depth"
	matches "$status $err" '^1 .*max_graph_depth is not 0'
	same "$(state)" "$before"
}

@test "-F lists functions, and mistakes are refused by name" {
	load_waits
	ok kperf ftrace -F 'waits_s* & !*spin'
	same "$out" 'waits_sleep [kperf_waits]'
	refused ftrace -T waits_spni -- touch ran
	has "$err" "did you mean 'waits_spin'"
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086 # they are several words
		try kperf ftrace $arguments -- touch ran </dev/null
		matches "$status $err" "^129 .*$message"
	done <<-'EOF'
		-T waits_leaf:traceoff|is not a function
		-t function -G waits_leaf|go with the tracer function_graph
		--graph-opts args|lacks 'args'
		-m 4096|with its unit
		-a --func-opts call-graph|can halt the machine
		latency|give either a function
		latency -b -T waits_leaf|kperf latency
		profile --graph-opts verbose|go with kperf ftrace trace
	EOF
	absent ran
	same "$(state)" "$before"
}

@test "a function's other name, and a run without calls, are explained" {
	refused ftrace -T __x64_sys_getppid -- true
	has "$err" "use '__do_sys_getppid'"
	ok kperf ftrace -T __do_sys_getppid -- true
	has "$err" 'the target made no call'
}

@test "-N does not silently undo -G or -g" {
	misused ftrace -T vfs_read -g ksys_read -N 'ksys_*' -- true
	has "$err" "-g 'ksys_read' would have no effect"
	ok kperf ftrace -T vfs_read -G 'ksys_rea*' -N ksys_readahead -- true
	has "$err" 'that -N hides, such as ksys_readahead'
}

@test "ftrace:function refuses what the kernel would refuse without a reason, or would not count" {
	local filter
	for filter in 'parent_ip == vfs_read' 'ip == vfs_read && ip == vfs_write' 'ip ==' 'ip == vfs_read ip != a'; do
		misused stat -e ftrace:function --filter "$filter" -- true
		has "$err" 'lists functions or globs'
	done
	refused record -e ftrace:function --filter 'ip == vfs_write,vfs_raed' -- true
	has "$err" "did you mean 'vfs_read'"
	misused record -g --user-callchains -e ftrace:function -- true
	has "$err" 'no user frames'
}
