# SPDX-License-Identifier: GPL-2.0-or-later
# stat record and stat report, with perf on the other side.

load ../lib/common
load ../lib/counting
load ../lib/probing
load ../lib/recording
load ../lib/records

EVENTS=faults,task-clock,duration_time,software/config=99/

setup() {
	enter_sandbox
	needs_uprobes
	needs_perf
	use writes
}

teardown() { stop_spinner; }

# The lines of counts and the time elapsed, without the spaces at their ends. perf 7 has other
# metrics and widths, reports an event that was not supported as not counted, and prints 0 for the duration.
counts_of() {
	local later=''
	(($(perf_version) < 7)) || later='s/ +#.*//; s/ +/ /g; s/not counted/not supported/; /duration_time/d;'
	sed -E "$later"'/Performance counter|proc.schedstat|seconds (user|sys)|^$/d; s/ +$//' <<<"$1"
}

reports_are() { # TEXT REPORT_OPTION...
	local tool
	for tool in kperf perf; do
		[[ $tool == kperf || ! ${only_old_perf-} ]] || (($(perf_version) < 7)) || continue
		ok $tool stat report "${@:2}"
		same "$(counts_of "$err")" "$(counts_of "$1")"
	done
}

refused_report() { # OPTION...
	try kperf stat report "$@"
	same "$status" 1
	has "$err" 'kperf stat report: '
}

@test "both tools report what either has recorded" {
	ok kperf stat -e syscalls:sys_enter_dup3,$EVENTS record -o ours ./writes
	matches "$err" ' 3 +syscalls:sys_enter_dup3.*<not supported>'
	reports_are "$err" -i ours
	# perf cannot read its own file of a tracepoint.
	ok perf stat -e $EVENTS record -o theirs ./writes
	# perf 7.3 cannot open any file of its own.
	only_old_perf=1 reports_are "$err" -i theirs
}

@test "both read the other's pipe, which the command's output stays out of" {
	for pair in 'kperf perf' 'perf kperf' 'kperf kperf'; do
		${pair% *} stat record -e faults,task-clock true | ${pair#* } stat report 2>text
		matches "$(<text)" ' [1-9][0-9]* +faults .* msec task-clock '
	done
	kperf stat record -e syscalls:sys_enter_write echo hello 2>said | kperf stat report 2>text
	same "$(<said)" hello
	has_line "$(rows "$(<text)")" '1 syscalls:sys_enter_write'
}

@test "intervals and threads are stored" {
	# perf 7.3 misreads intervals, and has another number for --per-thread.
	only_old_perf=1
	ok kperf stat record -o perf.data -I 10 --interval-count 3 -e faults sleep 600
	reports_are "$err" -i perf.data
	ok kperf stat -o text record -o perf.data --per-thread -e faults -p $$ true
	has "$(<text)" "-$$ "
	reports_are "$(tail -n +2 text)" -i perf.data
}

@test "cores, dies, sockets and nodes are summed as by perf" {
	"$TOP/tests/fixtures/stage-counts.py" perf.data
	for level in per-core per-die per-socket; do
		# perf 7 takes only the CPUs that this machine has.
		(($(perf_version) < 7)) || break
		ok perf stat report -i perf.data --$level
		theirs=$err
		ok kperf stat report -i perf.data --$level
		same "$(counts_of "$err")" "$(counts_of "$theirs")"
	done
	ok kperf stat report -i perf.data --per-socket
	has "$(rows "$err")" "$(lines "S0 8 $((0x0f0f)) page-faults" "S1 8 $((0xf0f0)) page-faults")"
	ok kperf stat report -i perf.data --per-node
	has_line "$(rows "$err")" "N3 4 $((0xc0c0)) page-faults"
	ok kperf stat report -i perf.data -A
	has_line "$(rows "$err")" 'CPU10 1024 page-faults'
}

@test "a file of perf 7.3 is shown as it first was, or says what it lacks" {
	report_of() {
		"$TOP/tests/fixtures/stage-counts.py" perf.data "$1"
		ok kperf stat -x, report -i perf.data
	}
	report_of 6
	has "$err" "S0-D0-C1,2,$((0x0202)),,page-faults,"
	has "$err" 'S0-D0-C0,1,1000,ns,'
	has "$err" 'S0-D0-C0,1,<not counted>,'
	has "$err" 'warning: perf has not stored the value of '
	report_of 9
	has "$err" "N3,4,$((0xc0c0)),,page-faults,"
	report_of 5
	matches "$err" 'warning: .*summed here.*'$'\n''65535,,page-faults,'
}

@test "the options of the layout before report apply to it" {
	for layout in '-x\t' -j '--metric-only -x,'; do
		# shellcheck disable=SC2086 # several options
		ok kperf stat $layout record -o perf.data -e faults,task-clock true
		live=$err
		# shellcheck disable=SC2086
		ok kperf stat $layout report -i perf.data
		same "$err" "$live"
	done
}

@test "what a file cannot take is refused before the command runs" {
	try kperf stat record -o - --log-fd 1 touch ran
	has "$err" 'into the recording'
	start_crowd 2730
	try kperf stat record -o perf.data -e faults -p "$spinner" touch ran
	has "$err" 'at most 2729 threads'
	absent ran
}

@test "a file without the counts that are asked for is refused" {
	ok kperf stat record --quiet -o perf.data -e faults true
	refused_report -i perf.data -A
	has "$err" 'not of CPUs'
	refused script -i perf.data
	has "$err" "'kperf stat report'"
	cp perf.data before
	try kperf stat record -o perf.data ./no-such-program
	same "$status" 127
	same_file perf.data before
	ok kperf record -N -B -e faults:u true
	refused_report -i perf.data
	has "$err" 'no counts'
	for damage in thread cpu short topology; do
		"$TOP/tests/fixtures/stage-counts.py" perf.data $damage
		refused_report -i perf.data --per-core
	done
}
