# SPDX-License-Identifier: GPL-2.0-or-later
# --format firefox and perfetto of report, sched timehist and trace, as those viewers' own code reads them.
# shellcheck disable=SC2016,SC2030,SC2031 # jq and inner shells expand their own $; each test has its own $out

load ../lib/common
load ../lib/recording
load ../lib/probing
load ../lib/forging
load ../lib/analysis
load ../lib/viewers

CALL_FORMATS=('format raw_syscalls:sys_enter id:s8 a:u8 b:u8 c:u8 d:u8 e:u8 f:u8' 'format raw_syscalls:sys_exit id:s8 ret:s8')

prints() { same "$out" "$(lines "$@")"; }
sched_misused() { try kperf sched "$@" && same "$status" 129; }
# The slices, with times in milliseconds.
timeline() { slices && out=$(awk -F'|' -v OFS='|' '{ $3 /= 1e6; $4 /= 1e6; print }' <<<"$out"); }

@test "report has the stacks and totals of each thread and event" {
	forge_shop
	export_both report
	has "$err" "only of 'cpu-clock"
	firefox_stacks
	out=$(sed -E 's/^([a-z]+: [a-z-]+)[^;]*/\1/' <<<"$out")
	prints 'shop: cpu-clock;main;parse 10000' 'shop: cpu-clock;main;parse;lex 40000' 'shop: cpu-clock;main;sort;sort;sort;swap 20000' \
		'shop: page-faults;main;grow 5000' 'worker: cpu-clock;run;[app] 10000' 'worker: cpu-clock;run;lex 20000'
	profiler '.functions[] | select(.selfSamples > 0) | "\(.nameWithLibrary) \(.selfSamples * 1e6 | round)"' thread functions
	prints 'app!lex 40000' 'app!swap 20000' 'app!parse 10000'
	perfetto_stacks
	same "$out" "$(kperf report -q --format folded | sed 's/000$//')"
	ok kperf report --format perfetto -o out.perfetto --event "$(kperf evlist | grep page-faults)" --max-stack 1
	err_lacks warning
	perfetto_stacks
	prints 'shop;grow 5'
}

@test "a real recording keeps its inlined frames, lines, libraries and times" {
	needs_sampling
	ok kperf record -e page-faults:u -c 1 --call-graph dwarf "$FIXTURES/inlined"
	export_both report
	ok kperf report --format json -o out.json
	expected=$(jq -r '.frames as $f | .binaries as $b | .threads as $t | [.stacks[] | [([$t[-1].name] + (.frames | reverse | map($f[.] |
		.function // ($b[.binary].path | sub(".*/"; "") | sub("^(?<n>[^[].*)"; "[\(.n)]")))) | join(";")), .samples]] |
		group_by(.[0])[] | "\(.[0][0]) \(map(.[1]) | add)"' out.json)
	firefox_stacks
	same "$out" "$expected"
	perfetto_stacks
	same "$out" "$expected"
	firefox_json '.libs as $libs | .shared | . as $s | [.frameTable | range(.length) as $i | .func[$i] as $f | select(.line[$i]) |
		[$texts[$s.funcTable.name[$f]], $texts[$s.sources.filename[$s.funcTable.source[$f]]], .line[$i], .inlineDepth[$i] > 0,
		$libs[$s.funcTable.resource[$f]].codeId]] | unique'
	same "$out" "$(jq -c '.binaries as $b | [.frames[] | select(.line) | [.function, .file, .line, .inlined, $b[.binary].build_id]] | unique' out.json)"
	has "$out" ',true,'
	perfetto "select printf('%d.%09d:', ts / 1000000000, ts % 1000000000) from perf_sample order by ts"
	same "$out" "$(kperf script -F time --ns | tr -d ' ')"
}

@test "waits are states with stacks, and Perfetto's flame graph is said to lack them" {
	python3 "$TOP/tests/fixtures/stage-samples.py" >perf.data <<-'END'
		event wall-time 1 0 weight
		task 10 10 0 app
		sample 0x1000 period=1000000 weight=1
		sample 0x1000 period=1000000 weight=1
		time 1005000000
		sample 0x2000 period=4000000 weight=3
		sample 0x2000 period=1000000 weight=3
		sample 0x2000 period=1000000 weight=2
		time 1010000000
		sample 0x3000 period=3000000 weight=4
	END
	export_both report -q
	timeline
	prints '10|running|0|2|' '10|sleeping|2|5|' '10|runnable|7|1|' '10|io|8|3|'
	firefox_stacks
	same "$out" "$(kperf report -q --format folded)"
	ok kperf report --format perfetto -o out.perfetto
	has "$err" 'will lack the waits'
	perfetto_stacks
	prints 'app;[unknown] 2'
}

@test "periods that differ get a warning for Perfetto, and samples without times are refused" {
	lines 'event cycles 0 0' 'task 10 10 0 app' 'sample 0x1000 period='{100,300} | python3 "$TOP/tests/fixtures/stage-samples.py" >perf.data
	export_both report
	has "$err" 'up to 25 points off'
	needs_sampling
	ok kperf record -e page-faults:u -c 1 --no-timestamp -o timeless.data true
	for format in firefox perfetto; do
		refused report -i timeless.data --format $format -o never
		has "$err" 'without a time'
	done
	absent never
}

@test "hits are markers with their fields, and several recordings follow each other" {
	for n in 1 2; do
		lines 'format demo:tick n:s4 -- "n=%d", REC->n' "comm 10 app$n" "1000 0 10 tick n=$n" "1002 0 10 tick n=-$n" | stage_tracepoints
		mv perf.data $n.data
	done
	export_both report -i 1.data
	timeline
	prints '10|demo:tick|0|0|fields=n=1' '10|demo:tick|2|0|fields=n=-1'
	export_both report -i 1.data -i 2.data
	perfetto "select display_value from slice join args using (arg_set_id) order by ts"
	prints n=1 n=-1 n=2 n=-2
}

# Task 10 runs, sleeps, is woken by 20, moves to CPU 1 and is preempted there. Process 1 shows that all tasks were recorded.
stage_two_cpus() {
	{
		stage_kernel schedule read_disk nap
		cat <<-EOF
			comm 1 init
			1000 0 switch idle:0 R a:10
			1002 1 switch c:30 S idle:0 @$(addresses_in schedule nap)
			1010 0 switch a:10 D b:20 @$(addresses_in schedule read_disk)
			1015 0 wake b:20 a:10
			1016 0 move b:20 a:10 0 1
			1018 1 switch idle:0 R a:10
			1020 1 wake a:10 c:30 irq
			1024 1 switch a:10 R+ c:30
			1027 1 switch c:30 Z a:10
			1030 1 switch a:10 S idle:0 @$(addresses_in schedule nap)
			1040 0 switch b:20 R d:40
			1041 0 wake d:40 d:40
		EOF
	} | stage_sched
}

@test "sched has each CPU's runs, each thread's states, and arrows for wake-ups" {
	stage_two_cpus
	export_both sched timehist --kallsyms kallsyms
	empty "$out$err"
	timeline
	prints '10|running|0|10|cpu=0 priority=120' '10|io|10|5|' '10|runnable|15|3|' '10|running|18|6|cpu=1 priority=120' \
		'10|runnable|24|3|' '10|running|27|3|cpu=1 priority=120' '10|sleeping|30|11|cut=end' \
		'20|running|10|30|cpu=0 priority=120' '20|wakeup|15|0|task=a tid=10 cpu=0' '20|migration|16|0|task=a tid=10 from=0 to=1' \
		'20|runnable|40|1|cut=end' \
		'30|running|0|2|cpu=1 priority=120 cut=start' '30|sleeping|2|18|' '30|runnable|20|4|' '30|running|24|3|cpu=1 priority=120' \
		'40|running|40|1|cpu=0 cut=end' '40|wakeup|41|0|task=d tid=40 cpu=0' \
		'CPU 0|a|0|10|tid=10 priority=120 state=D' 'CPU 0|b|10|30|tid=20 priority=120 state=R' 'CPU 0|d|40|1|tid=40 cut=end' \
		'CPU 1|c|0|2|tid=30 priority=120 state=S cut=start' 'CPU 1|a|18|6|tid=10 priority=120 state=R+' \
		'CPU 1|wakeup|20|0|task=c tid=30 cpu=1' 'CPU 1|c|24|3|tid=30 priority=120 state=Z' 'CPU 1|a|27|3|tid=10 priority=120 state=S'
	perfetto 'select a.name, a.ts / 1000000, b.name, b.ts / 1000000 from flow join slice a on a.id = slice_out join slice b on b.id = slice_in' \
		'select count(*) from perf_sample'
	has "$out" $'wakeup|1015|running|1018\nwakeup|1020|running|1024'
	profiler '.flatMarkers[] | select(.name == "io") | [.start, .duration, .hasStack, .category]' thread markers --list
	prints '[10,5,true,"IO"]'
	firefox_stacks
	has_line "$out" 'a;read_disk 1'
}

@test "sched's slices are the lines of the text, under each filter" {
	stage_two_cpus
	for filter in '-C 1' '-t 10 --time 1.02,1.03' '--prio 120 -I'; do
		read -ra filter <<<"$filter"
		query '.events[] | select(.type != "switch" or .run_ns and .tid > 0) | if .type != "switch" then "\(.type) 0" else
			"\(.tid) \(.run_ns)", "\(.tid) \(.delay_ns // empty)", "\(.tid) \((.wait_ns // empty) - .delay_ns | select(. > 0))" end' \
			sched timehist -wM "${filter[@]}"
		expected=$(sort <<<"$out")
		export_both sched timehist "${filter[@]}"
		slices
		same "$(awk -F'|' '$2 ~ /^(wakeup|migration)$/ { print $2, $4; next } !/^CPU|cut=/ { print $1, $4 }' <<<"$out" | sort)" "$expected"
	done
	has_line "$out" 'CPU 1|<idle>|2000000|16000000|tid=0 priority=120 state=R'
}

@test "time that lost records touch is unknown, and neither idle nor a run" {
	stage_sched <<-'EOF'
		1000 0 switch idle:0 R a:10
		1005 0 lost 3
		1010 0 switch a:10 S b:20
		1012 0 switch b:20 S a:10
		1015 0 switch a:10 S idle:0
	EOF
	export_both sched timehist
	has "$err" '3 records were lost'
	timeline
	prints '10|waiting|10|2|' '10|running|12|3|cpu=0 priority=120' '20|running|10|2|cpu=0 priority=120' \
		'CPU 0|[unknown]|0|10|' 'CPU 0|b|10|2|tid=20 priority=120 state=S' 'CPU 0|a|12|3|tid=10 priority=120 state=S'
}

@test "a tid that is used again is another thread" {
	stage_sched <<-'EOF'
		1000 0 switch idle:0 R a:10
		1001 0 switch a:10 Z b:20
		1002 0 new b:20 c:10
		1003 0 switch b:20 S c:10
		1005 0 switch c:10 S idle:0
	EOF
	export_both sched timehist
	perfetto "select tid, thread.name, sum(dur) from slice join thread_track on thread_track.id = track_id join thread using (utid)
		where slice.name = 'running' group by utid order by tid"
	prints '10|a|1000000' '20|b|2000000' '10000000|c (10)|2000000'
}

@test "trace has a slice for each call, and marks those that lack an end" {
	[[ $(uname -m) == x86_64 ]] || skip 'the numbers of the calls are those of x86-64'
	lines "${CALL_FORMATS[@]}" 'format demo:tick n:s4 -- "n=%d", REC->n' 'comm 10 app' 'comm 10/11 helper' \
		'1000 0 10 sys_exit id=7 ret=1' '1001 0 10 sys_enter id=39' '1002 1 10/11 sys_enter id=34' '1003 0 10 tick n=5' \
		'1004 0 10 sys_exit id=39 ret=10' '1005 0 10 sys_enter id=24' '1005 0 10 sys_exit id=24 ret=-1' '1009 0 10 tick n=6' | stage_tracepoints
	export_both trace -i perf.data
	same "$(stat -c %a out.*)" $'600\n600'
	timeline
	out=$(sed -E 's/arguments=arg0.*0x?0? (result)/\1/' <<<"$out")
	prints '10|poll|0|0|result=1 cut=start' '10|getpid|1|3|result=10' '10|demo:tick|3|0|fields=n=5' \
		'10|sched_yield|5|0|result=-1 EPERM (Operation not permitted)' '10|demo:tick|9|0|fields=n=6' '11|pause|2|7|result=? cut=end'
	ok kperf trace -i perf.data --failure --format firefox -o out.firefox
	profiler '.flatMarkers[] | select(.category == "System call") | .label' thread markers --list
	matches "$out" '^\(.*\) = -1 EPERM \(Operation not permitted\)$'
}

@test "the calls of a real run have the arguments, results and times of the text and the summary" {
	needs_uprobes
	use syscalls
	try kperf trace record -q --no-bpf ./syscalls files
	export_both trace -i perf.data
	slices
	found=$out
	ok kperf trace -i perf.data -o -
	same "$(sed -nE 's/^[0-9]+\|([a-z_0-9]+)\|[0-9]+\|[0-9]+\|(arguments=(.*) )?result=(.*)/\1(\3) = \4/p' <<<"$found" | grep -v cut=)" \
		"$(sed -nE 's/^ *[0-9.]+ \([^)]*\): [a-z]+\/[0-9]+ (.*\)) += /\1 = /p' <<<"$out")"
	query '.threads[].syscalls[] | "\(.name) \(.calls) \(.total_ns)"' trace -i perf.data
	same "$(awk -F'|' '{ calls[$2]++; time[$2] += $4 } END { for (name in calls) print name, calls[name], time[name] }' <<<"$found" | sort)" \
		"$(sort <<<"$out")"
	at_least "$(count "$out")" 10
}

@test "a live trace writes its hits and stacks at the end, apart from the command's output" {
	needs_uprobes
	use values-gcc-O0 values
	kperf trace --format perfetto -g -x ./values --probe 'descend depth' -- sh -c './values; echo done' >out.perfetto 2>errors
	has_line "$(<errors)" 'done'
	perfetto "select display_value from slice join args using (arg_set_id) order by ts"
	hits=$out
	same "$(grep -o 'depth=.*' <<<"$hits")" "$(grep -o 'depth=.*' errors)"
	perfetto_stacks
	matches "$out" '^values;.*;main;.*descend'
	try kperf trace --format firefox -o out.firefox -x ./values --probe descend -- sh -c './values; kill -INT $PPID; exec sleep 30'
	firefox_json '[.threads[].markers.length] | add'
	same "$out" "$(count "$hits")"
}

@test "names stay text, and an empty export opens" {
	forge perf.data 'a"b\x1b' <<<'cpu-clock|100|<b>"\x1b\x0a\xc3|3|{marker.name}"\xff|é'
	export_both report
	expected='<b>"\x1b\x0a\xc3;{marker.name}"\xff;é 3'
	firefox_stacks
	same "$out" "${expected}000"
	perfetto_stacks
	same "$out" "$expected"
	forge perf.data </dev/null
	export_both report
	has "$err" 'no samples'
	perfetto 'select count(*) from perf_sample'
	prints 0
	profiler .sampleCount thread info
	prints 0
}

@test "options for text are refused, and nothing goes to a terminal or over the recording" {
	stage_two_cpus
	for option in -s -S -w -M -n -P -V -D --state --show-prio; do sched_misused timehist $option --format perfetto -o never; done
	sched_misused timehist -o never
	sched_misused latency --format perfetto
	for option in -s -S -T --errno-summary --summary-mode=total --sched --no-comm --print-sample --tool_stats --fields=tid; do
		misused trace $option --format firefox -o never touch ran
	done
	refused trace --format firefox -o missing/never touch ran
	try kperf sched timehist --format firefox -o perf.data
	same "$status" 1
	has "$err" 'the recording itself'
	for command in 'report --format firefox' 'sched timehist --format perfetto'{,' -o /dev/tty'} 'trace --format perfetto touch ran'; do
		try script -qec "'$KPERF' $command" /dev/null </dev/null
		same "$status" 129
		has "$out" 'not for a terminal'
	done
	absent never
	absent ran
	chmod 640 perf.data
	export_both sched timehist
	same "$(stat -c %a out.*)" $'640\n640'
}
