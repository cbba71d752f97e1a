# SPDX-License-Identifier: GPL-2.0-or-later
# What script and report -D print.

load ../lib/samples

setup() {
	enter_sandbox
	use scene
	stage <<-END
		event 0 chains
		task 10 10 3 chief
		$(loaded scene)
		samples 1 leaf $(after_call scene parse)
		fork 10 11
		switch 0x2000
		lost 7
		task 10 11 3
		exit
	END
	leaf=$(printf %x "$(offset_of scene leaf)")
}

@test "a sample's line is followed by its stack" {
	ok kperf script
	matches "$out" "^chief    10 \[003\]     1.001000:       1000 cpu-clock: 
	 +$leaf leaf\+0x0 \($PWD/scene\)
	 +[0-9a-f]+ parse\+0x[0-9a-f]+ \($PWD/scene\)$"
	prints "chief 10 [003] 1.001000: 1000 cpu-clock: 1000$leaf leaf+0x0 ($PWD/scene)" -G
}

@test "-F replaces the fields, and + and - change them" {
	prints '10/10 cpu-clock:' -F event,tid,pid
	prints "chief 10/10 1.001000: 1000$leaf leaf" -G -F +pid,-cpu,-period,-event -F -symoff,-dso
	prints '10 U' -F tid,misc
	prints "$leaf; scene.c:$(line_of leaf scene.c)" -F ip,srcline --max-stack 1
	prints '1.001000000:' -F time --ns
	misused script -F +srclin
	has "$err" "did you mean 'srcline'"
}

@test "the other records are shown on request" {
	prints '10 PERF_RECORD_COMM: chief:10/10; 10; 10 PERF_RECORD_FORK(10:11):(10:10); 11 PERF_RECORD_EXIT(10:11):(10:11)' \
		-F tid --show-task-events
	prints '10; 10 PERF_RECORD_SWITCH OUT' -F tid --show-switch-events
	prints '10; 10 PERF_RECORD_LOST lost 7' -F tid --show-lost-events
	ok kperf script -F tid --show-mmap-events
	matches "$out" "^   10 PERF_RECORD_MMAP 10/10: \[0x1000[0-9a-f]+\(0x[0-9a-f]+\) @ [0-9a-fx]+\]: x $PWD/scene"
}

@test "--header describes the recording first" {
	ok kperf script --header -F tid
	has_line "$out" '# arch : x86_64'
	same "$(rows "$out")" 10
}

@test "filters choose the samples" {
	stage_scene
	for pair in --comms=aide:27 --pid=10:87 --tid=20:13 --cpu=0:60 --symbols=leaf:73 --dsos=scene:100 --time=,1.0105:10; do
		same "$pair $(kperf script -F tid "${pair%:*}" | wc -l)" "$pair ${pair#*:}"
	done
}

@test "the text is perf's, byte for byte" {
	needs_perf
	for options in '' -G -F+pid,-period -F+misc '-G -F+srcline' -Fcomm,ip --ns --show-{mmap,task,switch,lost}-events; do
		# shellcheck disable=SC2086 # it may be several options
		for tool in kperf perf; do $tool script $options | script_layout >$tool.out; done
		same_file kperf.out perf.out
	done
}

@test "the text of a real recording is perf's too" {
	needs_sampling
	needs_perf
	use faults-gcc
	ok perf record --no-bpf-event -e page-faults:u -c 1 -d "$program" signal
	prints_as_perf script -S touch --show-mmap-events
}

@test "report -D prints each record with its bytes, and then the counts" {
	ok kperf report -D
	matches "$out" '\.  0010:  63 68 69 65 66 00 00 00 [0-9a-f ]+ chief\.\.\.'
	has "$out" 'PERF_RECORD_COMM: chief:10/10'
	has "$out" "PERF_RECORD_SAMPLE(IP, 0x2): 10/10: 0x1000$leaf period: 1000 addr: 0"
	has_line "$out" "$(lines '... FP chain: nr:3' '.....  0: fffffffffffffe00' ".....  1: 000000001000$leaf")"
	same "$(count "$out" ': PERF_RECORD_')" 7
	matches "$out" 'SAMPLE events: +1 '
}

@test "an address in no mapping has no source line" {
	lines 'event 0 chains' 'task 10 10 0 chief' "$(loaded scene)" 'samples 1 leaf 0x40' 'samples 1 0x50' | stage
	ok kperf script -F sym,srcline
	same "$(rows "$out")" "$(lines leaf "scene.c:$(line_of leaf scene.c)" '[unknown]' '[unknown]')"
	ok kperf script -G -F sym,srcline
	same "$(rows "$out" | tail -n 1)" '[unknown]'
	rows_are "50.00% ??:0; 50.00% scene.c:$(line_of leaf scene.c)" --no-children -g none -s srcline
}
