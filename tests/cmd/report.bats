# SPDX-License-Identifier: GPL-2.0-or-later
# report, script and evlist on a profile of spin.

load ../lib/common
load ../lib/recording

setup() {
	needs_sampling
	enter_sandbox
	cp "$FIXTURES/spin" .
	ok kperf record -e cpu-clock:u -c 500000 ./spin 100
	samples=$(recorded_samples)
}

@test "the default report has perf's heading and columns, the largest row first" {
	ok kperf report --stdio
	has_line "$out" "# Samples: $samples  of event 'cpu-clock:u'"
	has_line "$out" "# Event count (approx.): $((samples * 500000))"
	matches "$out" '# Overhead +Command +Shared Object +Symbol'
	has "$out" '% '
	same "$(rows "$out")" "$(rows "$out" | sort -s -rn -k1,1)"
	matches "$(rows "$out")" '[0-9]+\.[0-9]{2}% spin spin \[\.\] heavy_loop'
}

@test "-s picks the keys, and -n adds the count" {
	ok kperf report --stdio -n -s comm
	same "$(rows "$out")" "100.00% $samples spin"
}

@test "-F picks the columns and their order" {
	report_is comm,sample,overhead "spin $samples 100.00%"
}

@test "-t separates the columns" {
	ok kperf report --stdio -t , -n -s comm
	same "$(rows "${out// /}")" "100.00%,$samples,spin"
}

@test "an unknown key is refused with a near match" {
	try kperf report --stdio -s symbl
	differs "$status" 0
	has "$err" "'symbol'"
}

@test "-i names the file" {
	mv perf.data other
	refused report --stdio
	has "$err" perf.data
	ok kperf report --stdio -i other -F sample,comm
	same "$(rows "$out")" "$samples spin"
}

@test "--stats counts the records" {
	ok kperf report --stats
	matches "$out" "SAMPLE events: +$samples"
	matches "$out" 'MMAP2 events: +[1-9]'
}

@test "--header-only describes the machine and the command" {
	ok kperf report --header-only
	has_line "$out" "# os release : $(uname -r)"
	has_line "$out" "# arch : $(uname -m)"
	matches "$out" '# cmdline : [^#]*record -e cpu-clock:u -c 500000 ./spin 100'
	lacks "$out" heavy_loop
}

@test "script prints each sample, in time order" {
	ok kperf script
	same "$(count "$out" '^ *spin +[0-9]+ +[0-9]+\.[0-9]{6}: +500000 +cpu-clock:u: ')" "$samples"
	matches "$out" "heavy_loop\+0x[0-9a-f]+ \($PWD/spin\)"
	rows "$out" | sort -c -s -n -k3,3
}

@test "script refuses a field that it cannot print" {
	for field in cpu +cpu addr; do
		refused script -F "$field"
		has "$err" "cannot print '${field#+}'"
		empty "$out"
	done
	misused script -F ip,symoff
	has "$err" "needs 'sym'"
	ok kperf record -R -e cpu-clock:u ./spin 10
	samples=$(recorded_samples)
	ok kperf script -F cpu
	same "$(count "$out" '^\[[0-9]{3}\] $')" "$samples"
}

@test "report refuses an empty list of keys" {
	for option in --sort= '--sort=,' --fields=; do
		misused report "$option"
		empty "$out"
	done
}

@test "a deleted binary is read from the cache" {
	before=$(samples_per_symbol kperf)
	has "$before" heavy_loop
	rm spin
	same "$(samples_per_symbol kperf)" "$before"
}

@test "symbols never come from another build at the same path" {
	rm spin
	cp "$FIXTURES/spin-rebuilt" spin
	ok kperf report --stdio
	has "$out" heavy_loop
	lacks "$out" impostor_loop
	rm -r .debug
	ok kperf report --stdio
	lacks_loops "$out"
	matches "$out" 'spin +\[\.\] 0x0'
}

@test "a binary without a build-id is read from its path" {
	cp "$FIXTURES/spin-no-id" anonymous
	ok kperf record -e cpu-clock:u ./anonymous 100
	has "$(samples_per_symbol kperf)" 'anonymous heavy_loop '
}

@test "a file that is no recording is refused by name" {
	: >empty
	for command in report script evlist; do
		for file in empty spin missing; do
			refused "$command" -i "$file"
			has "$err" "$file"
		done
	done
}

@test "a recording cut short never passes for whole, and never crashes" {
	size=$(stat -c %s perf.data)
	for length in 7 16 103 104 200 400 $((size / 2)) $((size - 9)); do
		head -c "$length" perf.data >cut.data
		try kperf report --stdio -i cut.data
		matches "$status" '^[01]$'
		has "$err" cut.data
	done
}
