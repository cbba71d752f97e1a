# SPDX-License-Identifier: GPL-2.0-or-later
# record --wall and --off-cpu, against a program that times itself. As root, --wall watches the
# wake-ups of the whole machine, so here other users run it; guest/off-cpu.bats has the rest.

load ../lib/common
load ../lib/recording
load ../lib/probing
load ../lib/forging
load ../lib/waits

setup() {
	needs_sampling
	((EUID == 0)) || skip 'it takes root to become other users'
	BATS_TEST_TMPDIR=$(mktemp -d /tmp/kperf-test.XXXXXX)/home
	mkdir -m 777 "$BATS_TEST_TMPDIR"
	chmod 755 "${BATS_TEST_TMPDIR%/*}"
	enter_sandbox
	cp "$KPERF" "$FIXTURES"/{waits,waits-frameless,nap-even.so,nap-odd.so} .
}

teardown() {
	stop_spinner
	[[ $HOME != /tmp/kperf-test.*/home ]] || rm -rf "${HOME%/*}"
}

STRANGER=(setpriv --reuid 65534 --regid 65534 --clear-groups)
# This one may sample the kernel, but cannot read tracefs.
PROFILER=("${STRANGER[@]}" --inh-caps +perfmon --ambient-caps +perfmon)

record_as() { # USER RECORD_OPTION...
	local -n user=$1
	ok "${user[@]}" ./kperf record -N "${@:2}"
	chown 0 perf.data*
}

wall() { record_as PROFILER --wall "$@"; }

@test "running and waiting add up to the elapsed time, with each kind of stack" {
	for run in 'fp waits' 'dwarf waits-frameless' 'unwind waits-frameless'; do
		rm -f perf.data
		wall --call-graph "${run% *}" "./${run#* }" mix 4 40000
		has "$err" 'only root can trace the scheduler'
		read_times
		near "$(time_in '^waiter;')" "$(measured elapsed)"
		near "$(time_in ';main;.*nap;')" "$(measured nap)"
		near "$(time_in ';main;.*compute')" "$(measured compute)"
		at_least "$(time_in '^waiter;\[sleeping\];.*;nap;.*nanosleep')" 450000
		same "$(time_in '\[sleeping\].*compute')" 0
	done
}

@test "an ordinary user gets the times, and the stacks of long waits" {
	record_as STRANGER --wall ./waits mix 2 100000
	read_times
	near "$(time_in '^waiter;')" "$(measured elapsed)"
	near_blocked "$(time_in ';main;nap;')" "$(measured nap)"
	rm perf.data
	record_as STRANGER --wall ./waits ping 5000
	ok kperf report --stdio
	has "$err" 'of the time has no stack'
	lacks "$err" kallsyms
}

@test "preemption is runnable, and --off-cpu leaves it out" {
	wall ./waits compete
	read_times
	at_least "$(measured delay)" 100000
	near "$(time_in '^waiter;\[runnable\]')" "$(measured delay)"
	ok kperf record --off-cpu -e dummy ./waits compete
	ok kperf script -F state
	empty "$(grep runn <<<"$out" || true)"
}

@test "--off-cpu adds offcpu-time, with a sample for each long wait, and perf reads it" {
	needs_perf
	ok kperf record --off-cpu ./waits mix 4 20000
	read_times --event offcpu-time
	near_blocked "$(time_in '^waiter;\[sleeping\];.*;main;nap;')" "$(measured nap)"
	ok kperf evlist
	matches "$out" $'^(cpu-clock|cycles[:pP]*)\noffcpu-time$'
	ours=$(kperf script -F period,event -G -c waiter | awk '/offcpu/ { print $1 }')
	same "$(count "$(kperf script -F period -G -c waiter --state sleeping)" '[0-9]{8}')" 4
	perf_ok script -F period,event -c waiter
	same "$(awk '/offcpu/ { print $1 }' <<<"$out")" "$ours"
}

@test "uninterruptible sleep is io" {
	ok kperf record --off-cpu ./waits vfork
	read_times --event offcpu-time --state io
	near_blocked "$(time_in '^waiter;\[io\];.*await_child')" "$(measured await_child)"
	at_least "$(time_in '^waiter;\[io\];.*await_child')" 150000
	lacks "$stacks" sleeping
}

@test "threads count from their start to their exit, or to the end" {
	wall ./waits threads
	read_times
	near "$(time_in '^visitor;')" "$(measured visitor)"
	near "$(time_in '^server;.*serve;await_request;')" "$(measured elapsed)" 50000
}

@test "a thread that never wakes has its time and its stack" {
	for run in 'fp waits' 'dwarf waits' 'dwarf waits-frameless' 'unwind waits-frameless'; do
		start_stuck "./${run#* }"
		ok kperf record --off-cpu --call-graph "${run% *}" -p "$spinner" -- ./waits mix 1 50000
		stop_spinner
		read_times --event offcpu-time
		at_least "$(time_in '^server;\[sleeping\];.*start_thread;serve;await_request;[^;]*read;.*pipe_read')" 200000
		same "$(time_in '^waiter;.*main;.*pthread_.*join')" "$(time_in '^server;')"
		same "$(time_in '^sized;.*await_any_size;')" "$(time_in '^server;')"
		lacks "$stacks" leave_old_frames
	done
}

@test "-t and -i count no other thread, and -D nothing before the delay" {
	start_stuck ./waits
	ok kperf record --off-cpu -t "$spinner" -- sleep 0.1
	read_times --event offcpu-time
	at_least "$(time_in '^waiter;')" 100000
	lacks "$stacks" server
	rm perf.data
	wall -i ./waits threads
	read_times
	same "$(kperf script -F tid | sort -u | wc -l)" 1
	rm perf.data
	wall -D 450 ./waits mix 1 250000
	read_times
	at_least $(($(measured elapsed) - 200000)) "$(time_in '^waiter;')"
	at_least "$(time_in ';main;nap;')" 100000
}

@test "waits keep their symbols across an exec by a thread, and after dlclose" {
	wall ./waits exec ./waits-frameless mix 1 20000
	read_times
	near "$(time_in '^before;.*nap_and_exec;nap;')" "$(measured before)"
	at_least "$(time_in '^before;.*nap_and_exec;nap;')" 4000
	near_blocked "$(time_in 'sleeping.*nanosleep')" $(($(measured before) + $(measured nap)))
	for method in fp dwarf; do
		ok kperf record --off-cpu --call-graph $method ./waits plugins ./nap-even.so ./nap-odd.so
		read_times --event offcpu-time
		for name in even odd; do
			near_blocked "$(time_in ";run;${name}_naps;")" "$(measured nap-$name.so)" 10000
		done
	done
}

@test "short waits are summed, unless the threshold is 0" {
	for method in fp dwarf,2048; do
		ok kperf record --off-cpu -e dummy --call-graph $method -m 64M ./waits ping 10000
		samples=$(recorded_samples)
		read_times --event offcpu-time
		# On a busy machine, each of the two threads may have a long wait every 10 ms, with sums before it.
		at_least $((1000 + $(measured elapsed) / 2000)) "$samples"
		at_least "$(time_in '^(waiter;.*;ping|pong;.*;pong);')" $(($(measured elapsed) / 10))
	done
	ok kperf record --off-cpu -e dummy --off-cpu-thresh 0 -m 16M ./waits ping 1500
	at_least "$(recorded_samples)" 1000
}

@test "time in which records were lost is no wait" {
	# shellcheck disable=SC2016 # the inner shell expands it
	try kperf record --off-cpu -m 4 -- bash -c '. "$0"; ./waits ping 2000 >ping.out; ./waits mix 1 100000; kill -CONT $PPID; exec sleep 0.3' \
		"$STOP_PARENT"
	same "$status" 1
	matches "$err" 'records were lost for [0-9.]+ ms in all; offcpu-time leaves out that time'
	read_times --event offcpu-time
	# The last sleep is a real wait, under the shell's name if the record of its exec was lost too.
	at_least 200000 "$(time_in '^(waiter|pong);|wait4')"
}

@test "a pipe, compressed records and rotated files have all the time" {
	"${PROFILER[@]}" ./kperf record -N --wall -z -o - ./waits mix 2 40000 2>printed | cat >perf.data
	ok cat printed
	read_times
	near "$(time_in '^waiter;')" "$(measured elapsed)"
	rm perf.data
	wall --switch-output=200ms ./waits mix 1 200000
	files=(perf.data.2*)
	at_least ${#files[@]} 3
	read_times -i "${files[0]}"
	for file in "${files[@]:1}"; do add_times -i "$file"; done
	near "$(time_in '^waiter;')" "$(measured elapsed)"
	near "$(time_in ';main;nap;')" "$(measured nap)"
}

@test "a killed recorder leaves the waits that are still going on" {
	start_stuck ./waits
	"$KPERF" record --off-cpu -p "$spinner" &
	has_server() { [[ $(kperf report -q --format folded --event offcpu-time) == *await_request* ]]; }
	wait_until has_server
	kill -KILL $!
	wait $! || true
	read_times --event offcpu-time
	at_least "$(time_in '^server;')" 1000000
}

@test "every reader shows the state, and nanoseconds" {
	needs_perf
	wall ./waits mix 2 40000
	read_times
	asleep=$(awk '/;\[sleeping\];/ { total += $NF } END { printf "%.0f", total }' <<<"$stacks")
	ok kperf report --stdio -g none
	matches "$out" "# sleeping +[0-9.]+% +$((asleep / 1000000))\\.[0-9]{3} ms"
	matches "$out" 'Self +State +Command +Shared Object +Symbol'
	ok kperf report --stdio -g none --no-children -F period,state
	has_line "$(rows "$out")" "$asleep sleeping"
	perf_ok report --stdio -g none --no-children -F period,local_weight
	has_line "$(rows "$out")" "$asleep 3"
	ok kperf script -F period,state --state sleeping,io
	same "$(awk '$2 == "sleeping" { total += $1; next } { total = -1 } END { printf "%.0f", total }' <<<"$out")" "$asleep"
	ok kperf report --format json
	same "$(jq -r '.events[0].unit, ([.stacks[] | select(.state == "sleeping").period] | add)' <<<"$out")" "$(lines nanoseconds "$asleep")"
	ok kperf report --format svg -o out.svg
	matches "$(grep -F '>[sleeping] (' out.svg)" '\([0-9.]+ ms, [0-9.]+%\)'
	ok kperf report --format html -o out.html
	has "$(grep -oE 'H4sI[A-Za-z0-9+/=]+' out.html | base64 -d | zcat | tr -d '\0')" '["[sleeping]","state",-1]'
	ok kperf annotate --stdio compute
	has "$out" wall-time
	ok kperf archive
	needs go
	ok kperf report --format pprof -o out.pprof
	ok go tool pprof -symbolize=none -top -unit=ns -tagfocus=state=sleeping out.pprof
	has "$out" 'Type: wall'
	has "$out" "accounting for ${asleep}ns"
}

@test "sums of short waits do not lie within a long wait that follows them" {
	# shellcheck disable=SC2016 # that is Perl's
	wall perl -e 'select(undef, undef, undef, $_) for (0.002) x 20, 0.6'
	end=$(kperf script -G -F time,period --state sleeping | sort -nk2 | awk 'END { print $1 }' | tr -d :)
	ok kperf report --format folded --time "$(awk -v end="$end" 'BEGIN { printf "%.6f,%.6f", end - 0.55, end - 0.05 }')"
	same "$(awk '{ sum += $NF } END { print sum }' <<<"$out")" 500000001
}

@test "--time takes the part of a wait that lies in its range" {
	wall --off-cpu-thresh 0 ./waits mix 1 200000
	read_times
	whole=$(time_in .)
	end=$(kperf script -G -F time,period --state sleeping | sort -nk2 | awk 'END { print $1 }' | tr -d :)
	read_times --time "$(awk -v end="$end" 'BEGIN { printf "%.6f,%.6f", end - 0.3, end - 0.2 }')"
	near "$(time_in ';main;nap;')" 100000 0
	for quarter in 1 2 3 4; do
		read_times --time "25%/$quarter"
		near "$(time_in .)" $((whole / 4)) 2000
	done
	start_stuck ./waits
	ok kperf record --off-cpu -e dummy -t "$spinner" -- sleep 0.2
	read_times --event offcpu-time
	whole=$(time_in .)
	at_least "$whole" 200000
	ok kperf report --format json
	near "$(jq '.duration_ns / 1000 | floor' <<<"$out")" "$whole" 0
	read_times --event offcpu-time --time 50%/1
	near "$(time_in .)" $((whole / 2)) 0
}

@test "running time stays with the name that the thread had" {
	wall -F 1 ./waits mix 1 100000
	read_times
	near "$(time_in '^waiter;')" "$(measured elapsed)"
}

@test "diff's gate takes one longer wait for a change, not for chance" {
	ok kperf record --off-cpu -e dummy -o old.data sleep 0.1
	ok kperf record --off-cpu -e dummy -o new.data sleep 0.6
	try kperf diff -s state,sym --fail-above 50 old.data new.data
	same "$status" 2
	# Since glibc 2.41, one function makes all the system calls that can be cancelled.
	matches "$out" 'sleeping .*(nanosleep|syscall_cancel)'
}

@test "perf's own offcpu-time is read, in both of its layouts" {
	offset() { echo $((0x$(nm waits | awk -v name="$1" '$3 == name { print $1 }') + 8)); }
	for layout in chain raw; do
		"$TOP/tests/fixtures/stage-off-cpu.py" $layout "$PWD/waits" "$(offset nap)" "$(offset main)" >perf.data
		ok kperf report --format folded --event offcpu-time
		same "$out" 'sleeper;main;nap 3000000000'
		ok kperf report --format json
		same "$(jq -c '[.duration_ns, .events[1].unit]' <<<"$out")" '[4000000000,"nanoseconds"]'
	done
	for option in '-s state' '--state io'; do
		# shellcheck disable=SC2086 # an option and its value
		refused report --stdio $option
		has "$err" 'Record with --wall or --off-cpu'
	done
	refused script -F +state
	misused script --state asleep
	# perf's usual abbreviation is not taken for --state.
	ok kperf report --stat
	has "$out" SAMPLE
}

@test "what cannot be right is refused by name" {
	for option in '-C 0' '-G group' --overwrite -b '--call-graph lbr' '-k realtime' -d --off-cpu; do
		# shellcheck disable=SC2086 # an option and its value
		misused record --wall $option true
		has "$err" "--wall cannot be used with ${option%% *}"
	done
	misused record --off-cpu-thresh 5 true
	absent perf.data
}
