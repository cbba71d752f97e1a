# SPDX-License-Identifier: GPL-2.0-or-later
# The options of stat that choose what is counted, and how it is repeated and shown.
# shellcheck disable=SC2016 # the inner shells expand their own variables

load ../lib/common
load ../lib/counting
load ../lib/probing
load ../lib/recording
load ../lib/records

WRITE=syscalls:sys_enter_write

setup() {
	enter_sandbox
	needs_uprobes
	use writes
}

teardown() {
	stop_background
	stop_spinner
}

# PMUs whose event 'hits' is the tracepoint of write().
make_pmus() { # NAME...
	local name pmu
	export SYSFS_PATH=$PWD/sys
	for name; do
		pmu=sys/bus/event_source/devices/$name
		mkdir -p "$pmu/events"
		echo 2 >"$pmu/type"
		echo "config=$(</sys/kernel/tracing/events/${WRITE/://}/id)" >"$pmu/events/hits"
	done
}

# The signal that a command died of, which a shell's $? cannot tell from a status.
signal_of() { python3 -SIc 'import os, sys; print(-os.spawnvp(os.P_WAIT, sys.argv[1], sys.argv[1:]))' "$@"; }

@test "--all-user and --all-kernel split the page faults" {
	touch_in_kernel=(dd if=/dev/zero of=/dev/null bs=1M count=1 status=none)
	ok kperf stat -x, -o ours --all-user -e faults,faults:u,faults:k "${touch_in_kernel[@]}"
	matches "$(counts_in ours)" '^faults=([0-9]+) faults:u=\1 faults:k=[1-9]'
	ok kperf stat -x, -o ours --all-kernel -e faults,faults:k,faults:u "${touch_in_kernel[@]}"
	matches "$(counts_in ours)" '^faults=([0-9]+) faults:k=\1 faults:u=[1-9]'
}

@test "-g makes one group" {
	ok kperf stat -g -e faults,cs --control fd:3 sleep 600 3<<<$'evlist -g\nstop'
	has_line "$err" '{faults,cs}'
}

@test "the times are events too" {
	ok kperf stat -e duration_time,user_time,system_time sh -c 'i=0; while [ $((i += 1)) -lt 5000 ]; do :; done'
	same "$(awk '$2 == "ns" { printf "%.9f\n", $1 / 1e9 }' <<<"$err")" "$(awk '$2 == "seconds" { print $1 }' <<<"$err")"
	ok kperf stat -x, -I 10 --interval-count 3 --summary -e duration_time,user_time -p $$
	same "$(awk -F, '/duration/ && !/summary/ { sum += $2 } END { print sum }' OFMT=%.0f <<<"$err")" \
		"$(awk -F, '/summary.*duration/ { print $2 }' <<<"$err")"
	has "$err" 'summary,<not supported>,ns,user_time,'
	refused record -e duration_time true
	has "$err" "'kperf stat'"
	ok kperf list tool
	same "$(awk '/Tool event/ { print $1 }' <<<"$out")" "$(lines duration_time user_time system_time)"
}

@test "--pre and --post run around each run, and are not counted" {
	counts_are "$WRITE=1" -r 2 --pre 'echo pre' --post 'echo post' -e $WRITE /bin/echo run
	same "$out" "$(lines pre run post pre run post)"
	refused stat --pre 'exit 3' touch ran
	has "$err" 'status 3'
	absent ran
	refused stat --post false -x, -o ours -e $WRITE ./writes
	same "$(counts_in ours)" "$WRITE=13"
}

@test "-S calls sync() before each run" {
	command -v strace >/dev/null || skip 'strace is not installed'
	ok strace -o calls -e trace=sync -e inject=sync:retval=0 "$PLAIN_KPERF" stat -S -r 2 -n true
	same "$(count "$(<calls)" '^sync')" 2
}

@test "-r 0 shows each run until a signal, and kperf dies of that" {
	same "$(signal_of "$KPERF" stat -r 0 -x, -o ours -e syscalls:sys_enter_dup3 \
		sh -c '[ -e two ] && kill -INT $PPID && exec sleep 600; [ -e one ] && : >two; : >one; ./writes >/dev/null')" 2
	same "$(cut -d, -f1 ours | tail -n +3)" "$(lines 3 3 0)"
	same "$(signal_of "$KPERF" stat --quiet -n sh -c 'kill $PPID; exec sleep 600')" 15
	same "$(signal_of "$KPERF" stat --quiet -n sh -c 'kill $$')" -143
}

@test "an interrupted run is left out of the CPU times too" {
	try kperf stat -r 2 -e user_time,system_time \
		sh -c '[ -e one ] && kill $PPID && exec sleep 600; : >one; i=0; while [ $((i += 1)) -lt 5000 ]; do :; done'
	same "$(awk '$2 == "ns" { printf "%.9f\n", $1 / 1e9 }' <<<"$err")" "$(awk '$3 ~ /^(user|sys)$/ { print $1 }' <<<"$err")"
	has "$err" 'seconds user'
}

@test "--table lists each run" {
	ok kperf stat -n -r 3 --table true
	matches "$err" '# Table of individual measurements:('$'\n'' +[0-9.]+ \([-+][0-9.]+\) #+){3}'$'\n\n'' +# Final result:'
}

@test "--log-fd, --append and --quiet choose where the counts go" {
	echo first >ours
	ok kperf stat --log-fd 3 --append -x, -e $WRITE ./writes 3<>ours
	empty "$err"
	matches "$(<ours)" $'^first\n13,'
	ok kperf stat --quiet -D 1 -e faults echo hello
	same "$out$err" hello
	refused stat --log-fd 77 touch ran
	absent ran
}

@test "--summary follows the intervals with their total" {
	ok kperf stat -I 60000 --summary -x, -e $WRITE ./writes
	matches "$err" "^ +[0-9.]+,13,,$WRITE,.*"$'\n'"         summary,13,,$WRITE,"
	ok kperf stat -I 60000 --summary --no-csv-summary -x, -e faults true
	matches "$err" $'\n''[0-9]+,,faults,'
	ok kperf stat --summary -x, -e faults true
	matches "$err" '^ +summary,[0-9]+,,faults,'
	printf '[stat]\nno-csv-summary = true\n' >.perfconfig
	ok kperf stat -I 60000 --summary -x, -e faults true
	err_lacks summary
	ok kperf stat -I 60000 --summary -e $WRITE ./writes
	matches "$err" "counts unit events.* 13 .*Performance counter stats.* 13 .*seconds time elapsed"
}

@test "--interval-clear clears the screen and repeats the heading" {
	ok kperf stat -I 1 --interval-count 2 --interval-clear -e faults sleep 600
	same "$out" $'\e[H\e[2J\e[H\e[2J'
	same "$(count "$err" 'counts unit events')" 2
}

@test "--metric-only leaves the counts out" {
	ok kperf stat --metric-only -x, -e task-clock,faults ./writes
	matches "$err" $'^CPUs utilized,\n[0-9]\\.[0-9]{3},$'
	ok kperf stat --metric-only -j -e task-clock,faults ./writes
	same "$(jq -c keys <<<"$err")" '["CPUs utilized"]'
	ok kperf stat --metric-only -e faults true
	has "$err" 'nothing to show'
}

@test "--per-thread has a line for each thread, the busiest first" {
	start_crowd 3
	threads=$(cd "/proc/$spinner/task" && printf 'crowd-%s\n' *)
	ok kperf stat --per-thread -x, -p "$spinner" -e syscalls:sys_enter_exit -- \
		sh -c 'kill -USR1 $0; while grep -qs "State:.[^Z]" /proc/$0/status; do :; done' "$spinner"
	same "$(cut -d, -f1 <<<"$err" | sort)" "$(sort <<<"$threads")"
	same "$(cut -d, -f2 <<<"$err")" "$(lines 1 1 1 0)"
}

@test "numbered PMUs are summed, but not with --no-merge" {
	make_pmus uncore_box_0 uncore_box_1 uncore_boxer
	counts_are 'box/hits/=26 uncore_box*/hits/=39 hits [uncore_box_0]=13 hits [uncore_box_1]=13 hits [uncore_boxer]=13 uncore_box_1/hits/=13' \
		-e 'box/hits/,uncore_box*/hits/,hits,uncore_box_1/hits/' ./writes
	counts_are 'uncore_box_0/hits/=13 uncore_box_1/hits/=13 hits [uncore_box_0]=13 hits [uncore_box_1]=13 hits [uncore_boxer]=13' \
		--no-merge -e box/hits/,hits ./writes
	counts_are 'a=26 b=26' -e '{box/hits,name=a/,box/hits,name=b/}' ./writes
	refused stat -e '{box/hits/,hits}' true
}

@test "a hybrid CPU's kinds of core are shown apart, summed, or chosen" {
	make_pmus cpu_core cpu_atom
	counts_are 'cpu_atom/hits/=13 cpu_core/hits/=13' -e hits ./writes
	counts_are 'hits=26' --hybrid-merge -e hits ./writes
	counts_are 'cpu_core/hits/=13' --cputype core -e hits ./writes
	echo 40 >sys/bus/event_source/devices/cpu_atom/type
	ok kperf stat -v --cputype atom -e instructions:u,LLC-loads true
	matches "$err" 'cpu_atom/instructions/u: [^/]*config: 0x2800000001,.*cpu_atom/LLC-loads/: type: 3,[^/]*config: 0x2800000002,'
	misused stat --cputype big true
	has "$err" 'atom and core'
	misused stat -g -e hits true
}

@test "options that contradict each other are refused before the command runs" {
	for options in --per-core --per-die --per-socket --per-node --per-thread '-G /' '--for-each-cgroup /' --table \
		--interval-clear '--all-user --all-kernel' '-o x --log-fd 2' '-r 0 -I 10' '-d report' \
		'-r 2 --table -x,' --percore-show-thread '-n --metric-only' '-a --per-thread -r 2'; do
		# shellcheck disable=SC2086 # several options
		misused stat $options touch ran
	done
	for options in -r2 -n; do
		try kperf stat record $options touch ran
		same "$status" 129
	done
	absent ran
}
