# SPDX-License-Identifier: GPL-2.0-or-later
# sched and timechart on this kernel's events, against known counts and perf.

load ../lib/guest
load ../lib/analysis

setup() {
	enter_sandbox
	needs_perf
}

# The time, CPU, wait and run of each switch from the napper.
naps_in() { awk '$3 ~ /^napper\[/ { print $1, $2, $4, $6 }' <<<"$1"; }

@test "a task that sleeps 20 times has those switches, and perf's timehist agrees" {
	ok kperf sched record -g -- "$FIXTURES/naps" 20
	query '[.events[] | select(.comm == "napper" and (.stack | index("do_nanosleep")) and .state == "S")] | length' sched timehist
	same "$out" 20
	query '.tasks[] | select(.comm == "napper") | .switches > 20 and .p50_delay_ns > 0 and .ran_instead != null' sched latency
	same "$out" true
	ok kperf sched timehist --no-call-graph
	ours=$(naps_in "$out")
	ok perf sched timehist --no-call-graph
	# perf loses the name of a task that has been reaped.
	has "$ours" "$(naps_in "$out")"
	at_least "$(count "$(naps_in "$out")")" 20
}

@test "perf's recording gives perf's run times and map" {
	ok perf_without_modules sched record --no-bpf-event -- "$FIXTURES/naps" 5
	runtimes() { awk -F'|' '/^  napper:/ { print $1, $2 }' <<<"$1"; }
	same "$(runtimes "$(kperf sched latency -q)")" "$(runtimes "$(perf sched latency)")"
	switches() { grep -o '\*[^ ]*\|[0-9.]* secs' <<<"$1"; }
	same "$(switches "$(kperf sched map -q)")" "$(switches "$(perf sched map)")"
}

@test "a delay behind a real-time task names it" {
	# shellcheck disable=SC2016 # the inner shell expands it
	ok kperf sched record -- taskset -c 0 bash -c '"$1" 10000 & until [[ $(</proc/$!/comm) == napper ]]; do sleep 0.01; done
		chrt -f 1 bash -c "printf hog >/proc/self/comm; for ((end = \${EPOCHREALTIME/./} + 300000; \${EPOCHREALTIME/./} < end;)); do :; done"
		sleep 0.05; kill $!' bash "$FIXTURES/naps"
	query '.tasks[] | select(.comm == "napper") | [.max_delay_ns > 250e6, .ran_instead.comm]' sched latency
	same "$out" '[true,"hog"]'
}

@test "records that a full ring buffer lost are reported, and make no delay" {
	# shellcheck disable=SC2016 # the inner shell expands it
	try kperf sched record -m 1 -- bash -c '. "$STOP_PARENT"; "$1" 30; kill -CONT $PPID; "$1" 3' bash "$FIXTURES/naps"
	same "$status" 1
	query '[.lost_records > 0, ([.events[] | select(.comm == "napper" and .run_ns > 250e6)] | length)]' sched timehist
	same "$out" '[true,0]'
	has "$err" 'records were lost'
}

@test "timechart has the sleeps, perf draws its recording, and -I has the writes" {
	ok kperf timechart record -- "$FIXTURES/naps" 5
	query '[.tasks[0].spans[] | select(.type == "sleep")] | length' timechart -p napper
	at_least "$out" 5
	ok kperf timechart -t
	has "$(<output.svg)" 'woken by an interrupt'
	ok perf timechart -o theirs.svg
	has "$(<theirs.svg)" napper
	ok kperf timechart record -I -- dd if=/dev/zero of=/dev/null bs=1000 count=7 status=none
	query '[.tasks[0].spans[] | select(.type == "write").result] | add' timechart -I -p dd
	same "$out" 7000
}
