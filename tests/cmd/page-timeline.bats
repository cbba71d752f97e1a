# SPDX-License-Identifier: GPL-2.0-or-later
# The page's timeline, facts and notes.

load ../lib/common
load ../lib/browsing
load ../lib/recording
load ../lib/probing
load ../lib/reporting

page() { ok kperf report --format html -o "$@"; } # FILE [OPTION]...
stage_tracepoints() { needs python3 && python3 "$TOP/tests/fixtures/stage-tracepoints.py"; }

@test "tracks show running and waiting, and hits as markers, and dragging filters by time" {
	stage_tracepoints >perf.data <<-'END'
		format sched:sched_switch prev_pid:s4 prev_state:s8 next_pid:s4 -- "to %d", REC->next_pid
		format probe:query id:s4 -- "id=%d", REC->id
		comm 10 server
		comm 11 other
		1000 0 11 sched_switch prev_pid=11 prev_state=256 next_pid=10
		1100 0 10 query id=7
		1200 0 10 sched_switch prev_pid=10 prev_state=1 next_pid=11
		1600 0 11 sched_switch prev_pid=11 prev_state=1 next_pid=10
		1650 0 10 query id=8
		1700 0 10 sched_switch prev_pid=10 prev_state=1 next_pid=11
		1800 0 lost 5
		2000 0 11 sched_switch prev_pid=11 prev_state=1 next_pid=10
	END
	page plain.html
	# A thread that has exited is not waiting, though its id is used again.
	stage_tracepoints >exit.data <<-'END'
		format sched:sched_switch prev_pid:s4 prev_state:s8 next_pid:s4
		1000 0 11 sched_switch prev_pid=11 prev_state=16 next_pid=10
		1500 0 10 sched_switch prev_pid=10 prev_state=1 next_pid=11
	END
	page exit.html -i exit.data
	page out.html --embed fields
	step 'text #time-legend span' '|waiting' '|running' '|runnable' '|hit'
	step 'text #note-list li:last-child' 'the kernel lost 5 records because a ring buffer was full. Use a larger -m, or sample less often.'
	step 'open #event=probe:query'
	step 'press t ArrowDown ] ]'
	step 'text #tip' 'server 10|0.2 s|waiting for 400 ms|sched:sched_switch at 0.2 s|to 11'
	step 'press ['
	step 'text #tip' 'server 10|0.1 s|running for 200 ms|probe:query at 0.1 s|id=7'
	step 'press ArrowDown'
	step 'text #tip' 'other 11|0.1 s|runnable for 200 ms'
	# Nothing is known of the time in which records were lost.
	step 'press ArrowUp End ArrowLeft ArrowLeft ArrowLeft'
	step 'text #tip' 'server 10|0.94 s'
	step 'drag #tracks @ 60% 30 to @ 90% 60'
	step 'text #base' 'Shares are of the filtered 1 event in 1 sample, which is 50.00% of all.'
	step 'click #tracks @ 50% 30'
	step 'click #tracks @ 20 55'
	step 'text #chips button' 'thread 10 ✕'
	step 'open plain.html#event=probe:query'
	step 'press t ArrowDown ]'
	step 'text #tip' 'server 10|0.1 s|running for 200 ms|probe:query at 0.1 s'
	step 'open exit.html'
	step 'text #time-legend span' '|running' '|hit'
	play out.html
}

@test "a real recording has its facts, its switches and its probe's hits" {
	needs_sampling
	needs_uprobes
	cp "$FIXTURES/spin" .
	ok kperf record --switch-events -e cpu-clock -F 1000 -x spin --probe heavy_loop -- sh -c 'sleep 0.1; ./spin 20; : secret'
	page out.html
	page all.html --embed command
	browse out.html 'text #facts div' 'text #time-legend span' 'open all.html' 'text #facts div:first-child'
	matches "$out" '^Events\|cpu-clock at 1000 Hz \(no stacks\), probe_spin:heavy_loop'
	has_line "$out" "Host|$(uname -n)"
	has_line "$out" "Kernel|$(uname -r), $(uname -m)"
	matches "$out" '\|waiting.\|running.*\|hit.Command\|[^|]*: secret$'
	same "$(count "$out" secret)" 1
}

@test "past its limit the timeline is thinned, says so, and still has the text's numbers" {
	"$FIXTURES/stage" >perf.data <<-'END'
		event 0
		task 10 10 0 early
		samples 1000000 0x10
		task 10 11 0 late
		samples 500001 0x10
	END
	on_cpus 1 "$PLAIN_KPERF" report -q --format html -o one.html
	on_cpus 3 "$PLAIN_KPERF" report -q --format html -o out.html
	same_file one.html out.html
	at_least 200000 "$(wc -c <out.html)"
	browse 'out.html#time=900.004,1200.001&thread=tid:11' 'text #note-list li:last-child, #summary, #chips button, #base' \
		'value document.querySelector("#chips button:last-child").title'
	has "$out" 'The timeline is thinned, since there are over 1,500,000 samples. They are summed in steps of 10.0 ms'
	has "$out" '1,500,001 samples of cpu-clock'
	has "$out" '900 s to 1200.01 s'

	local filtered=${out#*filtered * in } option=${out##*$'\n'}
	# shellcheck disable=SC2086 # the option and its value
	ok "$PLAIN_KPERF" report -q -t , -F sample,comm --tid 11 $option
	filtered=${filtered%% *}
	same "$(rows "$out")" "${filtered//,/},late"
}
