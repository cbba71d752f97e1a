# SPDX-License-Identifier: GPL-2.0-or-later
# kperf stat on the tests' own programs.
# shellcheck disable=SC2016 # the inner shells expand their own variables

load ../lib/common
load ../lib/counting
load ../lib/probing
load ../lib/recording
load ../lib/records

WRITE=syscalls:sys_enter_write
DUP2=syscalls:sys_enter_dup2

setup() {
	enter_sandbox
	needs_uprobes
	needs_perf
	use writes
}

teardown() {
	stop_background
	stop_spinner
}

# Starts kperf stat -x, into 'ours', and waits until it has written that and gone to sleep.
start_counting() { # STAT_ARGUMENT...
	rm -f ours
	start_kperf stdout stat -x, -o ours "$@"
	wait_until test -s ours
	wait_until grep -q 'State:.S' "/proc/$tracer/status"
}

finish_counting() { # STATUS
	status=0
	wait "$tracer" || status=$?
	same "$status" "$1"
}

@test "tracepoints, groups and filters count what the program did, as in perf" {
	both_count "$WRITE=13 $DUP2=4 syscalls:sys_enter_dup3=3 $WRITE=3" \
		-e "{$WRITE,$DUP2},syscalls:sys_enter_dup3" -e $WRITE --filter 'count > 100' ./writes
}

@test "every system call from the exec on is counted, as in perf" {
	ok perf stat -x, -o theirs -e raw_syscalls:sys_enter,raw_syscalls:sys_exit ./writes
	counts_are "$(counts_in theirs)" -e raw_syscalls:sys_enter,raw_syscalls:sys_exit ./writes
}

@test "children are counted, but not with --no-inherit" {
	both_count "$WRITE=27" -e $WRITE sh -c './writes; ./writes; echo'
	both_count "$WRITE=1" --no-inherit -e $WRITE sh -c './writes; ./writes; echo'
}

@test "--probe counts calls in each run, and leaves no probe" {
	use values-gcc-O0 values
	calls=$(count "$(./values)" '^descend ')
	at_least "$calls" 2
	counts_are "probe_values:descend=$calls" -r 3 --exec ./values --probe descend ./values
	no_uprobes_here
}

@test "the table, the fields and JSON are laid out as by perf" {
	needs_perf
	if (($(perf_version) >= 7)); then
		has_fields_of_perf_7 ./writes
		return
	fi
	ok kperf stat -e cycles true
	[[ $err != *'<not supported>'* ]] || laid_out_as_by_perf -ddd ./writes
	laid_out_as_by_perf -r 2 -e task-clock,faults ./writes
	for layout in '-x,' '-x, -r2' -j '-j -r2' -I60000 '-I60000 -x,'; do
		# perf prints no interval if the command has ended before it first looks.
		[[ $layout == -I* ]] && command=(sleep 0.5) || command=(./writes)
		# shellcheck disable=SC2086 # several options
		ok kperf stat $layout -e task-clock,faults "${command[@]}"
		echo "$err" >ours
		# shellcheck disable=SC2086
		ok perf stat $layout -e task-clock,faults "${command[@]}"
		echo "$err" >theirs
		same "$(shape_of ours)" "$(shape_of theirs)"
	done
}

@test "counts go to standard error, and -o and --append to a file" {
	ok kperf stat -e faults echo hello
	same "$out" hello
	has "$err" "Performance counter stats for 'echo hello':"
	counts_are "$WRITE=13" -e $WRITE ./writes
	empty "$err"
	counts_are "$WRITE=13 $DUP2=4" --append -e $DUP2 ./writes
	counts_are "$DUP2=4" -e $DUP2 ./writes
	refused stat -o no/such touch ran
	absent ran
	refused stat -j -o /dev/full true
	has "$err" 'No space left'
}

@test "an event that the machine lacks is not supported, and the rest of its group counts" {
	make_pmu
	counts_are "abacus/beads/=<not supported>" -e abacus/beads/ ./writes
	counts_are "beads=<not supported> beads=<not supported> $WRITE=13 beads=<not supported> $DUP2=4" \
		-r 2 -e "{beads,beads,$WRITE,beads,$DUP2}" ./writes
	ok kperf stat -v -e beads true
	has "$err" 'no such counter'
}

@test "a PMU's scale and unit are applied" {
	make_pmu
	pmu=sys/bus/event_source/devices/abacus
	cp /sys/bus/event_source/devices/tracepoint/type $pmu
	echo "config=$(</sys/kernel/tracing/events/${WRITE/://}/id)" >$pmu/events/beads
	echo Joules >$pmu/events/beads.unit
	ok kperf stat -x, -e abacus/beads/ ./writes
	has "$err" 6.50,Joules,abacus/beads/,
}

@test "-r gives the mean and its standard error" {
	# 13, 26 and 39 writes
	ok kperf stat -r 3 -e $WRITE sh -c 'for _ in run*; do ./writes; done; [ -e run1 ] && : >run3 || { : >run1; : >run2; }'
	has "$err" '(3 runs):'
	has_line "$(rows "$err")" "26 $WRITE ( +- 28.87% )"
}

@test "each run starts with our own limit on descriptors" {
	ok prlimit --nofile=100: "$KPERF" stat -r 3 -e faults sh -c 'ulimit -n'
	same "$out" "$(lines 100 100 100)"
}

@test "the intervals of -I add up to the total" {
	ok kperf stat -I 10 -j -o ours -e $DUP2 bash -c './writes; until [[ -s ours ]]; do :; done; ./writes'
	at_least "$(count "$(<ours)")" 2
	same "$(jq -s 'map(."counter-value" | tonumber?) | add' ours)" 8
	same "$(jq -s 'map(.interval) | . == unique' ours)" true
}

@test "--interval-count and --timeout end the command" {
	ok kperf stat -I 10 --interval-count 3 -x, -e faults sleep 600
	same "$(count "$err" ,faults,)" 3
	ok kperf stat --timeout 10 -n sleep 600
	has "$err" 'seconds time elapsed'
	err_lacks task-clock
}

@test "-p counts every thread, and ends with the process" {
	start_crowd 50
	start_counting -p "$spinner" -e syscalls:sys_enter_exit
	kill -USR1 "$spinner"
	finish_counting 0
	same "$(counts_in ours)" syscalls:sys_enter_exit=50
}

@test "-t counts one thread, and ends with it" {
	start_crowd 5
	threads=("/proc/$spinner/task/"*)
	[[ ${threads[0]##*/} != "$spinner" ]] || threads=("${threads[1]}")
	start_counting -t "${threads[0]##*/}" -e syscalls:sys_enter_exit
	kill -USR1 "$spinner"
	finish_counting 0
	same "$(counts_in ours)" syscalls:sys_enter_exit=1
}

@test "a task that never runs is not counted, and SIGINT ends the count" {
	use ticker
	start_ticker
	kill -STOP "$ticker"
	wait_until grep -q 'State:.T' "/proc/$ticker/status"
	start_counting -p "$ticker" -e faults
	kill -INT "$tracer"
	finish_counting 130
	kill -CONT "$ticker"
	same "$(counts_in ours)" 'faults=<not counted>'
}

@test "the exit status is the command's" {
	try kperf stat -r 2 -e faults sh -c '[ -e ran ] || { : >ran; exit 7; }'
	same "$status" 7
	has "$err" '(2 runs)'
	exits_with 137 stat -e faults sh -c 'kill -9 $$'
	has "$err" 'sh: Killed'
	exits_with 127 stat ./no-such-program
	err_lacks Performance
	exits_with 126 stat /dev/null
}

@test "a signal ends the command, and only the whole runs are shown" {
	try kperf stat -r 9 -e $WRITE sh -c '[ -e two ] && kill $PPID && exec sleep 600; [ -e one ] && : >two; : >one; ./writes'
	same "$status" 143
	has "$err" '(2 runs)'
	has_line "$(rows "$err")" "13 $WRITE"
}

@test "Ctrl-C lets the command finish, and a second one does not" {
	try with_ctrl_c "$KPERF" stat -x, -o ours -e syscalls:sys_enter_dup3 \
		sh -c 'trap "./writes; exit 5" INT; echo ready; while :; do :; done'
	same "$status" 5
	same "$(counts_in ours)" syscalls:sys_enter_dup3=3
	try with_ctrl_c "$KPERF" stat -e faults sh -c 'trap "" INT; while :; do echo ready; sleep 0.1; done'
	same "$status" 130
	has "$out" 'seconds time elapsed'
}

@test "names stay text in every layout" {
	name=$'a"b\\\e[1m;c'
	ok kperf stat -j -e "faults/name=$name/" true
	same "$(jq -r .event <<<"$err")" 'a"b\\x1b[1m;c'
	ok kperf stat -x ';' -e "faults/name=$name/" true
	has "$err" ';;"a""b\\x1b[1m;c";'
	ok kperf stat -e "faults/name=$name/" true $'\e[2J'
	err_lacks $'\e'
}

@test "only the table follows the locale" {
	local KPERF=$PLAIN_KPERF # glibc leaks its copy of LOCPATH
	localedef -i de_DE -f ISO-8859-1 ./de_DE || skip 'the package locales is not installed'
	in_german() { env LOCPATH="$PWD" LC_ALL=de_DE "$KPERF" stat "$@" -e $WRITE dd if=/dev/zero of=/dev/null count=1234 status=none; }
	ok in_german
	has "$err" ' 1.234 '
	matches "$err" '[0-9],[0-9]{9} seconds time'
	ok in_german --no-big-num
	has "$err" ' 1234 '
	ok in_german -x,
	matches "$err" "^1234,,$WRITE,[0-9]+,100\.00,,\$"
}

@test "mistakes are refused before the command runs" {
	for options in '-r -1' '-r x' '-I 0' '-r 2 -I 10' '--interval-count 2' '-x, -j' --append -A '-n -d' \
		"-C 0 -p $$" "-a -p $$" '-e faults/period=5/' '-e faults:S' '--exec writes'; do
		# shellcheck disable=SC2086 # several options
		misused stat $options touch ran
	done
	misused stat -x '' touch ran
	misused stat -r 2 -p $$
	refused stat -e fautls touch ran
	has "$err" "'fautls'"
	refused stat -e $WRITE --filter 'nonsense > 1' touch ran
	refused stat -p 2147483647 touch ran
	absent ran
}
