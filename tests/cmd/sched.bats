# SPDX-License-Identifier: GPL-2.0-or-later
# sched and timechart on staged recordings, whose every time is known. guest/sched.bats has a real kernel's.

load ../lib/common
load ../lib/analysis

# The task a waits 1 ms behind idle, 4 ms behind hog, and is then preempted for 2 ms.
three_delays() {
	stage_sched <<-'EOF'
		1000 0 switch a:10 S idle:0
		1100 0 wake idle:0 a:10 irq
		1101 0 switch idle:0 R a:10
		1103 0 new a:10 hog:20
		1110 0 switch a:10 D hog:20
		1120 0 wake hog:20 a:10
		1124 0 switch hog:20 R+ a:10
		1130 0 switch a:10 R+ hog:20
		1132 0 switch hog:20 Z a:10
		1200 0 switch a:10 S idle:0
	EOF
}

@test "latency has each task's delays, their percentiles, and what ran during the worst" {
	three_delays
	ok kperf sched latency
	empty "$err"
	has_line "$(rows "$out")" 'a:10 | 83.000 ms | 3 | avg: 2.333 ms | max: 4.000 ms | max start: 1.120000 s | max end: 1.124000 s | p50: 2.000 ms | p99: 4.000 ms | hog:20 for 4.000 ms'
	has_line "$(rows "$out")" 'TOTAL: | 99.000 ms | 5 |'
	query '.tasks[] | [.comm, .switches, .max_delay_ns, .ran_instead.tid]' sched latency
	same "$out" "$(lines '["hog",2,7000000,10]' '["a",3,4000000,20]')"
	query '[.tasks[].switches]' sched latency --time 1.12,1.125
	same "$out" '[1,0]'
	query '[.tasks[].comm]' sched latency -s runtime
	same "$out" '["a","hog"]'
}

@test "percentiles are exact, and old history is not needed for what ran instead" {
	awk 'BEGIN { print "1 0 switch a:1 S b:2"
		for (i = 0; i < 5000; i++) {
			t = 10 + 10 * i; delay = (i * 37 % 5000 + 1) / 1000; other = i == 2027 ? "c:3" : "b:2"
			print t - 1, 0, "switch b:2 R", other == "b:2" ? "d:4" : other
			other = other == "b:2" ? "d:4" : other
			print t, 0, "wake", other, "a:1"; printf "%.3f 0 switch %s R a:1\n", t + delay, other
			print t + 6, 0, "switch a:1 S b:2"
		} }' | stage_sched
	query '.tasks[] | select(.tid == 1) | [.switches, .p50_delay_ns, .p99_delay_ns, .max_delay_ns, .ran_instead.comm]' sched latency
	same "$out" '[5000,2500000,4950000,5000000,"c"]'
}

@test "what ran instead is looked for on each CPU where the task was queued" {
	stage_sched <<-'EOF'
		1000 0 switch a:10 R+ first:20
		1000 1 switch idle:0 R second:30
		1007 1 move second:30 a:10 0 1
		1010 1 switch second:30 S a:10
		1020 1 switch a:10 S idle:0
	EOF
	query '.tasks[] | select(.tid == 10) | [.max_delay_ns, .ran_instead.comm, .ran_instead_ns]' sched latency
	same "$out" '[10000000,"first",7000000]'
	query '.events[-1].pre_migration_ns' sched timehist -P
	same "$out" 7000000
	query '[.tasks[].switches] | add' sched latency -C 0
	same "$out" null
}

@test "tasks of one name share a row unless -p is given, and a reused tid is a new task" {
	stage_sched <<-'EOF'
		1000 0 new sh:1 job:10
		1001 0 switch sh:1 R job:10
		1002 0 switch job:10 Z sh:1
		1010 0 new sh:1 job:10
		1013 0 switch sh:1 R job:10
		1014 0 switch job:10 Z sh:1
	EOF
	ok kperf sched latency
	has "$(rows "$out")" 'job:(2) | 2.000 ms | 2 | avg: 2.000 ms | max: 3.000 ms'
	query '[.tasks[] | select(.comm == "job").max_delay_ns]' sched latency -p
	same "$out" '[3000000,1000000]'
}

@test "a wake-up that comes before the task has left its CPU counts from the switch" {
	stage_sched <<-'EOF'
		1000 0 switch idle:0 R a:10
		1099.99 1 wake b:20 a:10
		1100 0 switch a:10 S idle:0
		1102 0 switch idle:0 R a:10
		1200 0 switch a:10 S idle:0
	EOF
	query '.tasks[] | select(.tid == 10) | .max_delay_ns' sched latency
	same "$out" 2000000
}

@test "no delay is made from a missing event, whether or not a loss was reported" {
	# On CPU 1, a ran and slept again while records were lost. CPU 0 hears of that only later.
	stage_sched <<-'EOF'
		1000 0 switch a:10 S idle:0
		1000 1 switch b:20 S idle:0
		1100 0 wake idle:0 a:10 irq
		1500 0 switch idle:0 R a:10
		1510 0 switch a:10 S idle:0
		1600 1 lost 3
		1700 0 wake idle:0 a:10 irq
		1701 0 switch idle:0 R a:10
		1710 0 switch a:10 S idle:0
	EOF
	query '[.tasks[0].switches, .tasks[0].max_delay_ns, .lost_records, .broken_pairs]' sched latency
	same "$out" '[1,1000000,3,1]'
	has "$err" '3 records were lost'
	ok kperf sched timehist
	has_line "$(rows "$out")" '1.510000 [0000] a[10] - - 10.000'
	ok kperf sched map
	has "$out" '*A0  ?        1.500000 secs'

	stage_sched <<-'EOF'
		1000 0 switch a:10 S idle:0
		1100 0 switch idle:0 R a:10
		1200 0 switch b:20 S idle:0
		1300 0 switch idle:0 R c:30
	EOF
	query '[.events[] | [.delay_ns, .run_ns]][2]' sched timehist
	same "$out" '[null,null]'
	query '[([.tasks[].switches] | add // 0), .broken_pairs > 0]' sched latency
	same "$out" '[0,true]'
	has "$err" 'left out, because an event that belongs there is not in the recording'
}

@test "a ring buffer that was still full at the end breaks only what came after its last record" {
	stage_sched <<-'EOF'
		1000 0 switch a:10 R b:20
		1001 0 switch b:20 S a:10
		1002 1 switch c:30 S idle:0
		1003 0 switch a:10 R b:20
		1900 0 switch b:20 S a:10
		end 1 sched_switch 50
	EOF
	query '[(.tasks[] | select(.tid == 10) | .switches, .max_delay_ns), .lost_records]' sched latency
	same "$out" '[1,1000000,50]'
}

@test "timehist prints each switch, with wake-ups, states and the next task" {
	three_delays
	ok kperf sched timehist -wn --state
	same "$(rows "$out" | sed -n '5,11p')" "$(lines '1.100000 [0000] swapper awakened: a[10]' \
		'1.101000 [0000] <idle> 0.000 0.000 101.000 I next: a[10]' \
		'1.103000 [0000] a[10] awakened: hog[20]' \
		'1.110000 [0000] a[10] 101.000 1.000 9.000 D next: hog[20]' \
		'1.120000 [0000] hog[20] awakened: a[10]' \
		'1.124000 [0000] hog[20] 0.000 7.000 14.000 R next: a[10]' \
		'1.130000 [0000] a[10] 14.000 4.000 6.000 R next: hog[20]')"
	query '[.events[].state]' sched timehist -t 20
	same "$out" '["R+","Z"]'
	query '[.events[].time + 0]' sched timehist --time 1.11,1.125 -p 10
	same "$out" '[1.11]'
	query '.events | length' sched timehist --prio 0-99
	same "$out" 0
}

@test "the summary has runs, idle time, and only the parts inside --time" {
	three_delays
	ok kperf sched timehist -s
	has_line "$(rows "$out")" 'a[10] -1 3 83.000 6.000 27.666 68.000 72.96 0'
	has "$(rows "$out")" $'Terminated tasks:\nhog[20] -1 2 16.000'
	has_line "$(rows "$out")" 'CPU 0 idle for 101.000 msec ( 50.50%)'
	query '[.tasks[0].total_ns, .cpus[0].idle_ns, .span_ns]' sched timehist -s --time 1.1,1.105
	same "$out" '[4000000,1000000,5000000]'
}

@test "stacks leave out the scheduler's own frames, and -I gives idle time to them" {
	{
		stage_kernel __schedule schedule do_nanosleep sys_nanosleep entry
		lines "1000 0 switch a:10 S idle:0 @$(addresses_in __schedule schedule do_nanosleep sys_nanosleep entry)" \
			'1030 0 switch idle:0 R a:10' '1031 0 switch a:10 R b:20'
	} | stage_sched
	ok kperf sched timehist --kallsyms kallsyms --max-stack 2
	has_line "$(rows "$out")" '1.000000 [0000] a[10] 0.000 0.000 0.000 do_nanosleep <- sys_nanosleep'
	ok kperf sched timehist --kallsyms kallsyms --no-call-graph
	lacks "$out" nanosleep
	query '[(.events | length), .tasks[0].total_ns, .idle_stacks[0].stack[0]]' sched timehist --kallsyms kallsyms -IS
	same "$out" '[2,30000000,"do_nanosleep"]'
}

@test "map has a column for each CPU, and explains each name once" {
	stage_sched <<-'EOF'
		1000 1 switch idle:0 R a:10
		1001 0 switch idle:0 R b:20
		1002 1 switch a:10 R idle:0
		1003 0 switch b:20 S a:10
	EOF
	ok kperf sched map
	same "$out" "$(lines '      *A0       1.000000 secs A0 => a:10' '  *B0  A0       1.001000 secs B0 => b:20' \
		'   B0 *.        1.002000 secs .  => swapper:0' '  *A0  .        1.003000 secs ')"
	ok kperf sched map --cpus 0 --task-name b
	same "$(rows "$out")" "$(lines '*A0 1.001000 secs A0 => b:20' '*- 1.003000 secs')"
	ok kperf sched map --compact
	has "$out" '   A0 *B0       1.001000 secs B0 => b:20 (CPU 0)'
}

@test "replay uses the recorded CPU time, and keeps the order of wake-ups" {
	stage_sched <<-'EOF'
		1000 0 switch idle:0 R a:10
		1020 0 wake a:10 b:20
		1021 1 switch idle:0 R b:20
		1022 0 switch a:10 S idle:0
		1051 1 switch b:20 S idle:0
	EOF
	query '[.wakeup_events, (.runs | length), (.runs | all(.cpu_ns >= 52e6 and .elapsed_ns >= 50e6))]' sched replay -r 2
	same "$out" '[1,2,true]'
}

@test "a task's name stays text, and cannot pass for a state" {
	printf '%s\n' $'1000 0 switch idle:0 R "<&\e[2J":10' $'1005 0 switch "<&\e[2J":10 S prev_state=R:20' \
		'1006 0 switch prev_state=R:20 D idle:0' | stage_sched
	ok kperf sched timehist --state
	has "$out" '<&\x1b[2J[10]'
	has_line "$(rows "$out")" '1.006000 [0000] prev_state=R[20] 0.000 0.000 1.000 D'
	ok kperf timechart
	has "$(svg_texts)" '<&\x1b[2J:10'
}

@test "options may stand on either side, and script is kperf script" {
	three_delays
	mv perf.data other.data
	ok kperf sched -i other.data latency
	same "$out" "$(kperf sched latency -i other.data)"
	ok kperf sched -i other.data script
	same "$out" "$(kperf script -i other.data)"
	ok kperf sched -i other.data -D map
	has "$out" PERF_RECORD_SAMPLE
	same "$(kperf sched latency -i - <other.data)" "$(kperf sched latency -i other.data)"
}

@test "a recording without the events names the command that records them" {
	lines 'format sched:sched_process_exit pid:s4' '1 0 1 sched_process_exit' | stage_tracepoints
	for view in latency timehist map replay; do
		try kperf sched $view
		same "$status $err" "1 kperf sched $view: perf.data has no event sched:sched_switch. Record with 'kperf sched record'."
		empty "$out"
	done
	refused timechart
	has "$err" "Record with 'kperf timechart record'"
	refused timechart -I
	has "$err" "Record with 'kperf timechart record -I'"
	absent output.svg
	lines "$SWITCH_FORMAT" '1 0 1 sched_switch' | stage_tracepoints
	try kperf sched latency
	has "$status $err" '1 kperf sched latency: perf.data has no event sched:sched_waking'
}

@test "options that do not fit are usage errors" {
	three_delays
	for arguments in 'latency -s speed' 'timehist -sw' 'timehist --prio x' 'map --fuzzy-name' 'replay -r x' 'record -F 99 true' '-i x record true' ''; do
		# shellcheck disable=SC2086 # they are several words
		try kperf sched $arguments
		same "$status" 129
	done
	misused timechart -P -T
	misused timechart -w 0
	misused timechart --io-min-time soon
}

# "CLASS TITLE" for each shape in a row of output.svg, and each text.
svg_texts() {
	python3 -c 'import xml.etree.ElementTree as tree
for node in tree.parse("output.svg").iter():
    text = node.text if node.tag.endswith("}text") else node.findtext("{*}title")
    if text: print(node.get("class"), text)'
}

@test "timechart draws runs, waits, sleeps and wake-ups" {
	three_delays
	ok kperf timechart --highlight hog
	same "$err" 'Written 0.2 seconds of trace to output.svg.'
	shapes=$(svg_texts)
	for shape in 'label CPU 0' 'label a:10' 'sleep a:10 sleep for 100.000 ms from 1.000000' \
		'blocked a:10 blocked for 10.000 ms from 1.110000' 'wait a:10 wait for 4.000 ms from 1.120000' \
		'run a:10 run for 6.000 ms from 1.124000, on CPU 0' 'highlight hog:20 run for 14.000 ms from 1.110000' \
		'wakeup woken by hog:20' 'wakeup woken by an interrupt'; do
		has_line "$shapes" "$shape"
	done
	ok kperf timechart --highlight 60000000 -p a
	same "$(svg_texts | grep '^highlight\|^label [a-z]*:')" "$(lines 'highlight a:10 run for 68.000 ms from 1.132000' \
		'label a:10' 'highlight a:10 run for 68.000 ms from 1.132000, on CPU 0')"
	query '[.tasks[].tid]' timechart -p 20
	same "$out" '[20]'
	refused timechart -p nobody
}

@test "timechart draws idle states and frequencies, and what was lost as unknown" {
	stage_sched <<-'EOF'
		format power:cpu_idle state:u4 cpu_id:u4
		format power:cpu_frequency state:u4 cpu_id:u4
		1000 0 switch a:10 S idle:0
		1001 0 0 cpu_idle state=2 cpu_id=0
		1002 1 0 cpu_frequency state=1800000 cpu_id=0
		1011 0 0 cpu_idle state=-1 cpu_id=0
		1012 0 switch idle:0 R b:20
		1015 1 0 cpu_frequency state=800000 cpu_id=0
		1020 0 lost 2
		1030 0 switch b:20 S idle:0
	EOF
	query '[(.tasks | length), (.cpus[0].spans[] | [.type, .duration_ns / 1e6])]' timechart -P
	same "$out" '[0,["unknown",18],["idle_state",10],["unknown",13],["unknown",15]]'
	query '[.cpus[0].spans[].type]' timechart -T
	same "$out" '["unknown"]'
}

@test "timechart -I merges close calls, marks errors and may skip EAGAIN" {
	stage_tracepoints <<-'EOF'
		format syscalls:sys_enter_read fd:u8
		format syscalls:sys_exit_read ret:s8
		comm 10 cat
		1000 0 10 sys_enter_read fd=3
		1001 0 10 sys_exit_read ret=100
		1001.0005 0 10 sys_enter_read fd=3
		1002 0 10 sys_exit_read ret=50
		1010 0 10 sys_enter_read fd=4
		1011 0 10 sys_exit_read ret=-11
	EOF
	query '[.tasks[0].spans[] | [.fd, .result]]' timechart -I
	same "$out" '[[3,150],[4,-11]]'
	query '[.tasks[0].spans[].result]' timechart --io-skip-eagain --io-merge-dist 100ns
	same "$out" '[100,50]'
	ok kperf timechart
	has_line "$(svg_texts)" 'error cat:10 read for 1.000 ms from 1.010000, fd 4, result -11'
}

@test "the size of the SVG follows its width, not the events" {
	awk 'BEGIN { for (i = 0; i < 5000; i++) print 2 * i + 1, 0, "switch a:1 R b:2\n" 2 * i + 2, 0, "switch b:2 R a:1" }' | stage_sched
	ok kperf timechart -w 50
	(($(grep -c '<rect' output.svg) < 3 * 50 * 5))
	has "$(svg_texts)" 'short spans from'
}

@test "a task that may have run on a CPU without events has no delay, and no sleep is taken for one" {
	# The task a goes to CPU 1, of which nothing is recorded. The run of b before its sleep is missing.
	stage_sched <<-'EOF'
		1000 0 switch a:10 R+ c:30
		1001 0 move c:30 a:10 0 1
		1100 0 move c:30 a:10 1 0
		1101 0 switch c:30 S a:10
		1102 0 switch a:10 S b:20
		1103 0 switch b:20 R+ d:40
		1103.5 2 switch b:20 S idle:0
		1300 2 switch idle:0 R b:20
		1301 0 switch d:40 R+ idle:0
		1400 2 switch b:20 S d:40
	EOF
	query '[.tasks[].switches] | add' sched lat
	same "$out" 0
}

@test "timechart does not write over its recording" {
	three_delays
	refused timechart -o perf.data
	ok kperf sched map
}
