# SPDX-License-Identifier: GPL-2.0-or-later
# Sampling the tests' own programs, in user space, which needs no privilege.

load ../lib/common
load ../lib/elf
load ../lib/recording

setup() {
	needs_sampling
	enter_sandbox
	cp "$FIXTURES/spin" .
}

teardown() { stop_spinner; }

record() { ok kperf record -e cpu-clock:u "$@"; }

@test "the default event profiles a command" {
	ok kperf record -- ./spin 200
	same "$out" ready
	matches "$err" 'Captured and wrote [0-9.]+ MB perf.data \([0-9]+ samples\)'
	ok kperf evlist
	matches "$out" 'cycles|cpu-clock'
	ok kperf report --stdio -F comm,dso,sym
	has_line "$(rows "$out")" 'spin spin [.] heavy_loop'
}

@test "the closing line counts the samples in the file" {
	record ./spin 100
	samples=$(recorded_samples)
	at_least "$samples" 1
	report_is sample,comm "$samples spin"
}

@test "the recording is private to its owner" {
	record ./spin 1
	same "$(stat -c %a perf.data)" 600
}

@test "-o names the file, and an earlier one is kept as .old" {
	record -o mine ./spin 1
	absent perf.data
	cp mine first
	record --output=mine ./spin 1
	same_file mine.old first
}

@test "-q prints nothing" {
	record -q ./spin 1
	empty "$err"
	exists perf.data
}

@test "options after the command are the command's" {
	record echo -o -q
	same "$out" '-o -q'
	exists perf.data
}

@test "-F and -c set the rate" {
	needs_perf
	record -F99 ./spin 1
	perf_ok evlist -v
	matches "$out" 'sample_freq }: 99,.* freq: 1'
	record -c 250000 ./spin 1
	perf_ok evlist -v
	has "$out" 'sample_freq }: 250000,'
	lacks "$out" ' freq: 1'
}

@test "-g records call chains" {
	needs_perf
	record -g ./spin 100
	perf_ok script -F ip,sym
	matches "$out" $'heavy_loop\n[ \t0-9a-f]+ (work|main)\n'
}

@test "several events are kept apart" {
	ok kperf record -e cpu-clock:u,task-clock:u -e page-faults:u ./spin 100
	ok kperf evlist
	same "$(rows "$out")" "$(lines cpu-clock:u task-clock:u page-faults:u)"
	ok kperf report --stdio
	same "$(count "$out" '^# Samples: ')" 3
}

@test "threads and children are followed" {
	record -- sh -c './spin 100 2; true'
	ok kperf report --stdio -F comm,sym
	has_line "$(rows "$out")" 'spin [.] heavy_loop'
	has_line "$(rows "$out")" 'worker [.] heavy_loop'
}

@test "-p takes all the threads of a running process" {
	start_spinner 2
	record -p "$spinner" -- ./spin 300
	ok kperf report --stdio -F comm,dso,sym
	has_line "$(rows "$out")" 'spin spin [.] heavy_loop'
	has_line "$(rows "$out")" 'worker spin [.] heavy_loop'
}

@test "-t takes one thread" {
	start_spinner 2
	record -t "$spinner" -- ./spin 300
	report_is comm spin
}

@test "a small ring buffer wraps without damage" {
	needs_perf
	record -m 1 -g ./spin 300
	agrees_with_perf
}

@test "sampled binaries go to the cache, unless -N is given" {
	link=$(cache_link "$(build_id spin)")
	record -N ./spin 100
	absent "$link"
	record ./spin 100
	ok cmp spin "$link/elf"
}

@test "the command's failure is record's" {
	try kperf record -e cpu-clock:u -- sh -c 'exit 3'
	same "$status" 3
	ok kperf evlist
	has "$out" cpu-clock
}

@test "a command that cannot run is named, and costs no earlier recording" {
	record ./spin 1
	cp perf.data before
	try kperf record -e cpu-clock:u -- ./no-such-program
	differs "$status" 0
	has "$err" no-such-program
	cmp before perf.data || cmp before perf.data.old
}

@test "an unknown event is refused with a near match, before the command runs" {
	try kperf record -e cpu-clokc touch ran
	differs "$status" 0
	has "$err" "'cpu-clock'"
	absent ran
	absent perf.data
}

@test "bad values are refused" {
	for option in -Fmany -cx -mx -px -tx -Cx -ecpu-clock:Z; do
		try kperf record "$option" touch ran
		matches "$status" '^(1|129)$'
		has "$err" 'kperf record: '
		absent ran
	done
}

@test "a process that does not exist is named" {
	# Above the kernel's highest possible pid.
	refused record -e cpu-clock:u -p 4194305 true
	has "$err" 4194305
}

@test "an output file that cannot be made is named" {
	refused record -e cpu-clock:u -o no/such/folder touch ran
	has "$err" no/such/folder
	absent ran
}
