# SPDX-License-Identifier: GPL-2.0-or-later
# The layouts and the rarer options of report, on staged recordings and beside perf.

load ../lib/reporting

setup() {
	enter_sandbox
	stage_scene
}

stage_with() { lines 'event 0 chains' 'task 10 10 0 chief' "$(loaded scene)" "$@" | stage; }
self_is() { rows_are "$1" --no-children -g none -F sample,sym "${@:2}"; }

@test "--hierarchy sums each level" {
	ok kperf report --hierarchy -g none -s comm,sym --percent-limit 10
	has_line "$out" '#    Overhead  Command / Symbol'
	same "$(body "$out")" "$(lines '    60.00%     chief' '       60.00%     [.] leaf' '    27.00%     aide' '       15.00%     [.] parse' \
		'       12.00%     [.] leaf' '    13.00%     other' '                  no entry >= 10.00%')"
	misused report --hierarchy -F overhead
	for keys in '{comm,sym' 'comm,sym}' '{comm,{sym}'; do misused report --hierarchy -s "$keys"; done
}

@test "a row's own share is never shown as that of its children" {
	for option in --hierarchy --no-children; do
		misused report -F overhead_children,sym $option
	done
	ok kperf report --hierarchy --children
	has "$err" '--children has no effect'
}

@test "these print what perf prints" {
	needs_perf
	for options in '--hierarchy' '--hierarchy -n -g none -s {comm,dso},sym' '-G --no-children' '-p parse|walk -g none' \
		'-x -p parse|render --no-children' '--ignore-callees walk --no-children' '-w 10,3,20,7 --no-children -g none' 'ea'; do
		read -ra words <<<"$options"
		# perf 7 has children in a hierarchy too, and no symbols in its graphs.
		[[ $options != --hierarchy* ]] || (($(perf_version) < 7)) || words+=(--no-children -g none)
		prints_as_perf report --stdio "${words[@]}"
	done
}

@test "--parent names the first match in the graph's order, and -x hides the rest" {
	rows_are '55 parse; 32 walk; 13 [other]' --no-children -g none -F sample,parent -p 'parse|walk'
	rows_are '87.00% walk' --no-children -G -g none -s parent -p 'parse|walk' -x
	rows_are '29 render' --no-children -g none -F sample,parent -p 'parse|render' -x --hide parse
	rows_are '15 parse' --no-children -g none -F sample,parent -p parse -x --max-stack 1
	rows_are '100 [other]' --no-children -g none -F sample,parent -p prase
	has "$err" "--parent 'prase' matched no frame"
	lines 'event 0' 'task 1 1 0 app' 'samples 1 0x5000' | stage
	refused report -p main
	has "$err" 'no stacks to find a parent in'
}

@test "--ignore-callees keeps the callers, in either order" {
	rows_are '100.00% 3.00% [.] main; 87.00% 87.00% [.] walk; 9.00% 9.00% [.] render; 1.00% 1.00% [.] leaf' -s sym -g none --ignore-callees '^walk$'
}

@test "-U drops samples and frames without a symbol" {
	stage_with 'samples 5 0x5000 main+1' 'samples 3 leaf 0x5000 main+1' 'samples 1 main'
	rows_are '100.00% 25.00% [.] main; 75.00% 75.00% [.] leaf' -U -s sym -g none
	ok kperf report -U --format folded
	has_line "$out" 'chief;main;leaf 3000'
}

@test "-w cuts a name between characters, and never a figure" {
	stage_with 'task 10 10 0 %c3%a9%c3%a9' 'samples 1 leaf'
	rows_are '100.00% é' --no-children -g none -s comm -w 2,3
	misused report -w 3,x
}

@test "an operand is a part of a function's name, unless it is a file" {
	self_is '15 [.] parse; 3 [.] main' a --ignore leaf
	self_is '9 [.] render' --symbol-filter nde
	misused report perf.data
	has "$err" 'name a recording with -i'
	misused report one two
}

@test "--time counts from the first sample after a +" {
	misused report --time .
	self_is '10 [.] leaf; 5 [.] parse' --time +0.0495,+64.5ms
	self_is '3 [.] main; 1 [.] leaf' --time +95.5ms,
	misused report --time +,
	misused report --time +2,+1
}

@test "--switch-on and --switch-off keep what lies between their events" {
	stage_with 'event 2' 'event 3' 'use 0' 'samples 1 main' 'use 1' 'samples 1 walk' 'use 0' 'samples 2 leaf' \
		'use 2' 'samples 1 walk' 'use 0' 'samples 4 parse' 'use 1' 'samples 1 walk' 'use 0' 'samples 8 render'
	self_is '8 [.] render; 2 [.] leaf' --switch-on page-faults --switch-off context-switches
	self_is '2 [.] leaf; 1 [.] main; 1 [.] walk' --switch-off context-switches
	ok kperf script -F event --switch-on page-faults --switch-off context-switches --show-on-off-events
	same "$(count "$out" cpu-clock) $(count "$out" page-faults) $(count "$out" context-switches)" '10 2 1'
	refused report --switch-on cycles
	has "$err" "there is no event 'cycles'"
	misused report --show-on-off-events
}

@test "--group-sort-idx sorts by another event, and --show-ref-call-graph lends it stacks" {
	stage_with 'event 2' 'use 0' 'samples 3 leaf parse+1' 'samples 1 walk main+1' 'use 1' 'samples 2 walk' 'task 10 11 0' 'samples 1 leaf'
	self_is '3 1 [.] leaf; 1 2 [.] walk' --group
	self_is '1 2 [.] walk; 3 1 [.] leaf' --group --group-sort-idx 1
	ok kperf report --no-children -g folded,count -F sym --show-ref-call-graph
	same "$(grep ';' <<<"$out")" "$(lines '3 leaf;parse' '1 walk;main' '2 walk;main')"
}

@test "--tasks and --mmaps show who started whom" {
	ok kperf report --tasks
	same "$(tr -s ' ' <<<"$out")" "$(lines '# pid tid ppid comm' ' 10 10 -1 |chief' ' 10 11 10 | aide' ' 20 20 11 | other')"
	ok kperf report --mmaps
	same "$(count "$out" "^ +1000[0-9a-f]+-1000[0-9a-f]+ ..xp [0-9a-f]{8} 0 $PWD/scene\$")" 3
	for filter in --tid=11 --comms=aide; do
		ok kperf report --mmaps $filter
		matches "$(body "$out")" $'^ +10 +11 +10 . aide\n[^\n]*/scene$'
	done
	for option in --time=1,2 --sort=sym --header-only; do
		misused report --tasks $option
	done
	ok kperf report --stats -c aide
	has "$err" 'whatever the filters'
}

@test "sockets come from the recording, and -I shows them" {
	stage_with 'feature 7 2 2' 'feature 13 2 =0 =1 2 =0 =1 0 0 0 5' 'samples 1 leaf' 'task 10 10 1' 'samples 3 walk'
	rows_are '3 005; 1 000' --no-children -g none -F sample,socket
	rows_are '75.00% [.] walk' --no-children -g none -s sym --socket-filter 5
	refused report --socket-filter 1
	has "$err" 'has no socket 1'
	ok kperf report -I --header-only
	has_line "$out" '# CPU 1: Core ID 0, Socket ID 5'
	stage_scene
	refused report -s socket
}

@test "sizes, the start of a key, --ns, --no-skip-empty and -g srcline" {
	size=$((16#$(nm -S scene | awk '$4 == "leaf" { print $2 }')))
	rows_are "73 $size" --no-children -g none -F sam,symbol_s -S leaf
	rows_are '100 1.000000000' --no-children -g none -F sample,time --time-quantum 1s --ns
	ok kperf report --stats --no-skip-empty
	matches "$out" 'LOST events: +0'
	lacks "$(kperf report --stats)" LOST
	stage_with 'samples 1 leaf parse+5' 'samples 1 leaf parse+6'
	same "$(count "$(kperf report --no-children -g folded,address)" ';parse')" 2
	same "$(count "$(kperf report --no-children -g folded,srcline)" ';parse')" 1
}

@test "--show-cpu-utilization splits a share between the kernel and user space" {
	stage_with 'samples 3 leaf' 'samples 1 0xffffffff81000000'
	rows_are '100.00% 25.00% 75.00% chief' --no-children -g none -s comm --show-cpu-utilization
}

@test "dso_size is of the row's binary, also for a caller" {
	stage_with "map 0x5000 0x3000 0 $PWD/libother.so" 'samples 1 0x5000 main+1'
	ok kperf report -g none -s dso,dso_size
	has_line "$(rows "$out")" '100.00% 100.00% libother.so 12288'
	self=$(rows "$out" | sed -n 's/.* scene //p')
	differs "$self" 12288
	rows_are "100.00% $self" --no-children -g none -s dso_size --hide libother
}

@test "annotate and the page of diff say that records were lost" {
	stage_with 'samples 3 leaf main+1' 'lost 7'
	ok kperf annotate --stdio leaf
	matches "$err" '7 .*lost|lost 7 '
	ok kperf diff --format html --output diff.html perf.data perf.data
	matches "$err" '7 .*lost|lost 7 '
}

@test "--raw-trace, trace_fields and --disable-order" {
	python3 "$TOP/tests/fixtures/stage-tracepoints.py" >perf.data <<-'END'
		format demo:open flags:u4 fd:s4 -- "mode %o on %d", REC->flags, REC->fd
		2 0 1 open flags=8 fd=-1
		1 1 1 open flags=9 fd=3
	END
	rows_are 'mode 10 on -1; mode 11 on 3' -F trace
	rows_are 'flags=8 fd=-1; flags=9 fd=3' -F trace --raw-trace
	rows_are '10 -1; 11 3' -F trace_fields
	rows_are '8; 9' -F %1.flags/raw
	times() { kperf report -D "$@" | awk '/PERF_RECORD_SAMPLE/ { printf "%s ", $1 }'; }
	same "$(times)" '1 0 '
	same "$(times --disable-order)" '0 1 '
}

@test "a recording's threads, cgroups and topology are as perf reads them" {
	needs_sampling
	needs_perf
	refused report -T
	has "$err" 'Record with -s'
	ok kperf record -s --all-cgroups --namespaces --sample-cpu -e page-faults -c 1 sh -c 'true & true & wait'
	prints_as_perf report --stdio -T -s cgroup,cgroup_id
	perf_ok report --stdio -s socket
	same "$(rows "$(kperf report -s socket)")" "$(rows "$out")"
	ok kperf report -T --pretty raw -s comm
	matches "$out" $'PID +TID +Name +Raw +Count\n +[0-9]+ +[0-9]+ +page-faults[:u]* +0 +[1-9]'
	topology() { "$1" report -I --header-only | grep -E '^# (sibling|CPU [0-9]|node|pmu map)'; }
	same "$(topology kperf)" "$(topology perf)"
}
