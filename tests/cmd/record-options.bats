# SPDX-License-Identifier: GPL-2.0-or-later
# What each option of record does to the file, as both tools read it.

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/records
load ../lib/probing

setup() {
	needs_sampling
	needs_perf
	enter_sandbox
	cp "$FIXTURES/spin" .
}

teardown() {
	stop_recorder
	stop_spinner
}

record() { ok kperf record -e cpu-clock:u "$@"; }
perf_script() { perf_ok script -i perf.data "$@"; }
dumps() { compgen -G 'perf.data.[0-9]*' || true; }
has_dumps() { (($(count "$(dumps)") >= $1)); }

@test "perf walks the stacks of --call-graph fp and dwarf" {
	for method in fp dwarf dwarf,2048; do
		record -F 500 --call-graph $method ./spin 100
		perf_script -F ip,sym
		matches "$out" $'heavy_loop\n[^\n]* (work|main)\n'
	done
}

@test "a group is one for perf too" {
	ok kperf record -e '{cpu-clock,page-faults}:u' ./spin 100
	perf_ok evlist -g -i perf.data
	matches "$out" '\{cpu-clock(:u)?,page-faults(:u)?\}'
	same "$(samples_by kperf comm)" "$(samples_by perf comm -i perf.data --no-group)"
}

@test "with :S the leader's samples carry the counts of its members" {
	ok kperf record -e '{cpu-clock,task-clock}:Su' ./spin 100
	perf_script -F event
	has "$out" task-clock
	same "$(kperf script -F event | grep -c task-clock)" "$(count "$out" task-clock)"
}

@test "with :S the periods of each thread add up to its own time" {
	ok kperf record -e '{cpu-clock,task-clock}:Su' ./spin 100 3
	# Where the kernel cannot follow the threads, kperf says so.
	[[ $err == *'before Linux 6.12'* ]] && threads=1 || threads=3
	same "$(kperf script -F tid,period,event | awk '/task-clock/ { sum[$1] += $2 }
		END { for (tid in sum) right += sum[tid] > 8e7 && sum[tid] < 1e9; print right }')" "$threads"
}

@test "--filter keeps the hits that match" {
	needs_uprobes
	ok kperf record -e syscalls:sys_enter_write --filter 'count == 3' -- sh -c 'echo a; echo bb; echo cc; echo ddd'
	ok perf script -i perf.data
	same "$(count "$out" sys_enter_write:) $(count "$out" 'count(: 0x0*|=)3\b')" '2 2'
	refused record -e syscalls:sys_enter_write --filter 'colour == 3' true
	has "$err" 'colour == 3'
}

@test "-z makes a smaller file with the same samples" {
	for level in -z --compression-level=9; do
		record $level -g ./spin 200
		at_least "$(recorded_samples)" 1
		same "$(records perf SAMPLE -i perf.data)" "$(recorded_samples)"
		agrees_with_perf -i perf.data
		ok kperf inject -i perf.data -o plain
		at_least "$(stat -c %s plain)" $(($(stat -c %s perf.data) + 1))
	done
}

@test "-o - writes a stream, and the command's output stays out of it" {
	for option in -g -z; do
		kperf record -e cpu-clock:u $option -o - ./spin 100 2>said | cat >stream
		has_line "$(<said)" ready
		absent perf.data
		agrees_with_perf -i stream
		err=$(<said)
		same "$(perf script -G -F tid -i - <stream | wc -l)" "$(recorded_samples)"
	done
}

@test "-d records the address of each fault" {
	start_crowd 20
	ok kperf record -e page-faults:u -c 1 -d -p "$spinner" -- "${RELEASE[@]}"
	perf_script -F addr,ip,sym
	same "$(awk '$NF == "strike" && $1 ~ /000$/ { print $1 }' <<<"$out" | sort -u | wc -l)" 20
}

@test "-k realtime stamps samples with the time of day" {
	before=$EPOCHSECONDS
	record -k realtime ./spin 50
	perf_script -F time
	read -r time <<<"$out"
	at_least "${time%.*}" "$before"
	at_least $((EPOCHSECONDS + 1)) "${time%.*}"
	perf_ok report --header-only -i perf.data
	has "$out" 'clockid: realtime'
}

@test "-D samples nothing before the delay, and has symbols after it" {
	record -D 600000 ./spin 50
	same "$(recorded_samples)" 0
	start_recorder -e cpu-clock:u -D 200 ./spin 100000
	wait_until has_sampled heavy_loop
	finish_recorder TERM
	agrees_with_perf -i perf.data
}

@test "--no-inherit leaves out the command's children" {
	ok kperf record -e page-faults:u -c 1 -- sh -c './spin 1; :'
	has "$(samples_by perf comm -i perf.data)" spin
	ok kperf record -e page-faults:u -c 1 --no-inherit -- sh -c './spin 1; :'
	matches "$(samples_by perf comm -i perf.data)" '^sh [0-9]+$'
}

@test "--switch-events records leaving the CPU and coming back" {
	record --switch-events sleep 0.2
	perf_script --show-switch-events
	has "$out" 'PERF_RECORD_SWITCH OUT'
	has "$out" 'PERF_RECORD_SWITCH IN'
}

@test "--buildid-mmap puts the build-id in the mapping" {
	record --buildid-mmap ./spin 100
	perf_script --show-mmap-events
	has "$out" "<$(build_id spin)>"
	rm spin
	agrees_with_perf -i perf.data
}

@test "--switch-output starts a file that stands alone on each SIGUSR2" {
	start_recorder -e cpu-clock:u --switch-output ./spin 100000
	for files in 1 2; do
		wait_until has_sampled heavy_loop
		kill -USR2 "$recorder"
		wait_until has_dumps $files
	done
	wait_until has_sampled heavy_loop
	finish_recorder TERM
	same "$(count "$(dumps)")" 3
	total=0
	for file in $(dumps); do
		agrees_with_perf -i "$file"
		total=$((total + $(records perf SAMPLE -i "$file")))
	done
	same $total "$(recorded_samples)"
}

@test "--switch-output takes a size or a time" {
	for when in 16K 1s; do
		rm -f perf.data*
		start_recorder -e cpu-clock:u --switch-output=$when ./spin 100000
		wait_until has_dumps 1
		finish_recorder TERM
		at_least "$(count "$(dumps)")" 2
		perf_ok report --stdio -i "$(dumps | sort | head -1)"
	done
}

# The file's name has its end in hundredths of a second. Load can delay some turns, but not all.
@test "--switch-output keeps to a time shorter than the flush interval" {
	has_quick_turn() {
		dumps | sort | awk '{ at = substr($0, length - 3) } NR > 1 && (at - last + 6000) % 6000 < 15 { found = 1 }
			{ last = at } END { exit !found }'
	}
	start_recorder -e cpu-clock:u --switch-output=50ms sleep 600
	wait_until has_dumps 3
	rm perf.data.[0-9]*
	wait_until has_quick_turn
	finish_recorder TERM
}

@test "--overwrite keeps only the latest samples, with their symbols" {
	cp "$FIXTURES/spin-rebuilt" later
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	ok taskset -c "$cpu" "$KPERF" record -e cpu-clock:u --overwrite -m 1 -- sh -c './later 100; exec ./spin 1000'
	agrees_with_perf -i perf.data
	lacks "$(samples_per_symbol kperf)" impostor
	at_least $(($(getconf PAGESIZE) / 32)) "$(records kperf SAMPLE)"
}

@test "--overwrite writes samples when SIGUSR2 asks" {
	start_recorder -e cpu-clock:u --overwrite -- sh -c './spin 200; : >spun; exec sleep 120'
	wait_until test -e spun
	same "$(records kperf SAMPLE)" 0
	kill -USR2 "$recorder"
	wait_until has_sampled heavy_loop
	finish_recorder TERM
	agrees_with_perf -i perf.data
	empty "$(kperf script -F time --ns | sort | uniq -d)"
}

@test "the status is the command's, even if a signal ended it" {
	try kperf record -e cpu-clock:u -z -- sh -c 'exit 42'
	same "$status" 42
	try kperf record -e cpu-clock:u -- sh -c 'kill -KILL $$'
	same "$status" 137
	perf_ok evlist -i perf.data
}

@test "values and combinations that make no sense are usage errors" {
	for options in '--call-graph guess' '--call-graph dwarf,70000' '-k sundial' '-j sideways' \
		--compression-level=99 --switch-output=never '-G box' '--kcore --switch-output'; do
		# shellcheck disable=SC2086 # a list of words
		misused record $options true
	done
	absent perf.data
}
