# SPDX-License-Identifier: GPL-2.0-or-later
# kperf trace on the system calls of fixtures/syscalls.c. BPF on kernel events is left to
# guest/syscalls.bats, so paths come from the kernel's own events here, if it has them.

load ../lib/common
load ../lib/probing
load ../lib/analysis
load ../lib/syscalls

setup() {
	enter_sandbox
	needs_uprobes
	use syscalls
	lines '[trace]' 'use-bpf = false' >.perfconfig
}

teardown() { stop_background; }

# The fixture's descriptors are numbered from 3.
alone() { (
	for fd in "/proc/$BASHPID/fd"/*; do
		fd=${fd##*/}
		((fd < 3)) || exec {fd}>&-
	done
	exec "$KPERF" "$@" </dev/null
); }

start_server() { # MODE [INPUT]
	rm -f served
	./syscalls "$1" 3>&- <>"${2:-/dev/null}" &
	server=$!
	background+=("$server")
	wait_until test -e served
}

kernel_has_strings() { grep -q __filename_val /sys/kernel/tracing/events/syscalls/sys_enter_openat/format; }

# Runs a check of paths, or on an older kernel checks that their absence is explained.
with_paths() { # CHECK...
	if kernel_has_strings; then "$@"; else has "$err" 'paths are shown as addresses'; fi
}

@test "calls have their arguments, results and errors, in perf's layout, on standard error" {
	try alone trace ./syscalls files
	same "$status" 3
	empty "$out"
	with_paths shows_files "$err"
	matches "$err" $'\n'' +[0-9]+\.[0-9]{3} \( *[0-9]+\.[0-9]{3} ms\): syscalls/([0-9]+) getpid\(\) {62}= ([0-9]+)'$'\n'
	same "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
	same "$(calls "$err" | tail -n 5 | grep -v getpid)" "$(lines \
		'mmap(addr: NULL, len: 12288, prot: READ|WRITE, flags: PRIVATE|ANONYMOUS) = ADDRESS' \
		"kill(pid: ${BASH_REMATCH[1]}, sig: SIGWINCH) = 0" \
		'syscall_999(arg0: 0x1, arg1: 0x2, arg2: 0x3, arg3: 0x4, arg4: 0x5, arg5: 0x6) = -1 ENOSYS (Function not implemented)' \
		'exit_group(error_code: 3) = ?')"
}

@test "descriptors keep their names through dup, fork, threads, unshare, close_range and exec" {
	ok alone trace -e lseek ./syscalls descriptors
	with_paths shows_descriptors "$err"
	same "$(calls "$err" | grep -vc '^lseek')" 0
}

@test "a number that threads take from each other never has the wrong name" {
	ok kperf trace -e lseek -o lines ./syscalls race 3000
	with_paths same "$(race_names lines)" '12000 0 0'
}

@test "descriptors have no names where a close could go unseen" {
	ok alone trace -e lseek ./syscalls ring
	with_paths same "$(checks "$err")" $'1 3<first>\n2 3'
	ok alone trace -e lseek --no-inherit ./syscalls descriptors
	same "$(checks "$err" | head -n 2)" $'1 0\n2 3'
	lacks "$err" 'offset: 7,'
	lines '[trace]' no_inherit=true use-bpf=false >settings
	PERF_CONFIG=settings ok alone trace -e lseek ./syscalls descriptors
	lacks "$err" 'offset: 7,'
}

@test "a wait has the start and the length that the program measured, and its stack" {
	ok kperf trace -T -e '*nanosleep' --duration 150 --call-graph dwarf ./syscalls nap
	read -r start length <<<"$out"
	matches "$err" '^ *([0-9]+)\.([0-9]{3}) \(([0-9]+)\.([0-9]{3}) ms\): syscalls/[0-9]+ clock_nanosleep\(which_clock: REALTIME, '
	began=${BASH_REMATCH[1]}${BASH_REMATCH[2]} took=${BASH_REMATCH[3]}${BASH_REMATCH[4]}
	at_least "$began" "$start"
	at_least "$took" 200000
	at_least $((start + length + 2)) $((began + took))
	matches "$err" $'\n'" {39}nap \\($PWD/syscalls\\)"$'\n'' {39}main '
	ok kperf trace -q --duration 1h ./syscalls nap
	empty "$err"
}

@test "-e takes names, globs and exclusions, which the kernel applies" {
	try kperf trace -q -e 'rename*,unlinkat' -e kill ./syscalls files
	same "$(calls "$err" | cut -d'(' -f1 | xargs)" 'renameat2 unlinkat kill'
	try kperf trace -q -e '!open*,m*' ./syscalls files
	has "$err" syscall_999
	same "$(count "$err" ' (openat|mmap|mprotect)\(')" 0
	ok kperf trace record -q -N -e '!read,write' ./syscalls churn 1000
	ok kperf script -F event
	at_least 2200 "$(count "$out" raw_syscalls:sys_enter)"
	ok kperf trace record -q -N -e write ./syscalls churn 1000
	query '[.threads[].syscalls[] | "\(.name) \(.calls)"]' trace -i perf.data
	same "$out" '["write 1001"]'
	echo earlier >lines
	refused trace -i perf.data -e write,read -o lines
	same "$(<lines)" earlier
	has "$err" "perf.data cannot show 'read': it was recorded with -e 'write'"
	ok kperf trace -i perf.data -e 'writ*' --max-events 1
	has "$err" ' write('
}

@test "--failure, --max-events and -o choose what is printed, and where" {
	try kperf trace -q --failure -o - -e openat,kill ./syscalls files
	same "$(count "$out") $(count "$out" '= -1 E')" '5 5'
	empty "$err"
	ok kperf trace -q --max-events 3 -e lseek -o lines ./syscalls serve
	same "$(count "$(<lines)" lseek)" 3
	ok kperf trace --max-events 2 -e syscalls:sys_enter_lseek -o lines ./syscalls serve
	same "$(count "$(<lines)" sys_enter_lseek)" 2
}

@test "the summary counts calls and errors, as text and as JSON" {
	try kperf trace -S --errno-summary -e 'openat,renameat2' ./syscalls files
	matches "$err" 'renameat2\(.*'$'\n\n'' Summary of events:'$'\n\n'' syscalls \([0-9]+\), 18 events, 100.0%'
	matches "$err" $'\n''   openat                 8      5( +[0-9]+\.[0-9]{3}){4} +[0-9.]+%'$'\n\t\t\t\tENOENT: 4\n\t\t\t\tENOTDIR: 1'
	ok kperf trace --format json ./syscalls race 50
	same "$(jq -c '[.threads[].syscalls[] | select(.name == "lseek").calls]' <<<"$out")" '[50,50,50,50]'
	ok kperf trace --format json --summary-mode total -e 'lseek,clone*' ./syscalls race 50
	same "$(jq -c '[.syscalls[].calls] | sort' <<<"$out")" '[4,200]'
	ok kperf trace --format json -e write echo aside
	same "$(jq '.threads[].syscalls[].calls' <<<"$out") $err" '1 aside'
	ok kperf trace -s --format json -o totals --duration 150 -e clock_nanosleep ./syscalls nap
	same "$(jq --argjson most "${out#* }001" '.threads[0].syscalls[0] |
		.calls == 1 and .min_ns == .total_ns and .max_ns >= 2e8 and .avg_ns <= $most + 1000' totals)" true
}

@test "an interrupted call returns, and starts again after the handler" {
	ok kperf trace -q -e read,write,rt_sigreturn -o lines ./syscalls restart
	matches "$(calls "$(<lines)" | tail -n 4 | tr '\n' '#')" \
		'read.* = -1 ERESTARTSYS \(Interrupted by a signal\)#write\(.*count: 7\) = 7#rt_sigreturn\(\) = \?#read\(.*count: 77\) = 7#'
}

@test "an exec from a thread ends the other threads' calls, and keeps its own time" {
	ok kperf trace -e read,execve ./syscalls exec-in-thread
	matches "$err" 'syscalls/([0-9]+) read\([^'$'\n'']*count: 77\) +\.\.\.'
	matches "$err" "ms\\): exe/${BASH_REMATCH[1]} +(\\.\\.\\. \\[continued\\]: )?execve\\([^"$'\n'"]* = 0"
	lacks "$err" 'is missing'
}

@test "-p names what was open before, and shows the calls in progress at the start and the end" {
	mkfifo input
	start_server serve input
	start_kperf lines trace -S -o - -e lseek,read -p "$server" 2>errors
	wait_until grep -qF "<$PWD/served>" lines
	touch stop
	wait_until grep -q '^0 0x0 ' "/proc/$server/syscall"
	kill -INT "$tracer"
	wait "$tracer"
	has_line "$(calls "$(<lines)")" "read(fd: 0<$PWD/input>, buf: ADDRESS, count: 77) ..."
	has "$(<errors)" 'the summary lacks 1 call that had not returned'
	ok kperf trace --duration 1 -p "$server" -- sleep 0.1
	matches "$err" "^ +\\? \\( +\\): syscalls/$server read\\(fd: 0<$PWD/input>, buf: [^ ]+ count: 77\\) +\\.\\.\\.\$"
	ok kperf trace -e read -p "$server" -- sh -c "echo four >input; tail --pid $server -s 0.01 -f /dev/null"
	same "$(calls "$err")" "read(fd: 0<$PWD/input>, buf: ADDRESS, count: 77) = 5"
}

@test "-p names no descriptor where a table is not that of just one process" {
	for mode in serve-unshared serve-shared; do
		start_server $mode
		ok kperf trace -e lseek --max-events 1 -p "$server"
		matches "$(checks "$err")" '^1 [0-9]+$'
	done
}

@test "a recording leaves out the new threads of --filter-pids too" {
	start_server serve-in-new-threads
	hidden=$server
	start_server serve
	ok kperf trace record -N -e lseek -p "$hidden,$server" --filter-pids "$hidden" -- sh -c \
		"for pid in $hidden $server; do '$KPERF' trace -q -e lseek --max-events 2 -p \$pid; done"
	ok kperf trace -i perf.data
	same "$(checks "$err" | cut -d' ' -f1 | sort -u)" 1
}

@test "a terminal shows a call while it waits" {
	needs_tool script
	mkfifo input
	touch stop
	script -qfec "'$KPERF' trace -e read ./syscalls serve <>input" lines </dev/null >/dev/null 3>&- &
	wait_until grep -qs 'count: 77) *\.\.\.' lines
	echo four >input
	wait $!
	matches "$(<lines)" 'continued\]: read\(\)\) += 5'
}

@test "probes and tracepoints mix with calls in time order" {
	ok kperf trace -q -x ./syscalls --probe nap -e clock_nanosleep,sched:sched_process_exit ./syscalls nap
	same "$(calls "$err" | cut -d'(' -f1 | xargs)" 'probe_syscalls:nap clock_nanosleep sched:sched_process_exit'
	ok kperf trace -q --syscalls -x ./syscalls --probe 'check number' ./syscalls ring
	matches "$(calls "$err")" 'check\(.* number=1\)'$'\n''lseek\(.*offset: 1,'
	no_uprobes_here
}

@test "the calls that the kernel makes a probed program make are left out" {
	for choice in --syscalls '-e!read'; do
		ok kperf trace -S "$choice" -o lines -x ./syscalls --uretprobe --probe 'check%return' ./syscalls race 5
		same "$(count "$(<lines)" 'check__return\(')" 20
		same "$(count "$(<lines)" 'syscall_|uretprobe')" 0
		same "$(count "$err" 'is missing')" 0
	done
}

@test "a call that seccomp denies is shown, also as the first that -e lets through" {
	ok kperf trace -e getppid ./syscalls denied
	same "$(calls "$err")" '... [continued]: getppid()) = -1 EPERM (Operation not permitted)'
}

@test "a socket option is named by its level, fcntl's values by its command, and an owner has no sign" {
	ok alone trace -q -e setsockopt,fcntl,fchown ./syscalls settings
	same "$(calls "$err" | sed -E 's/fd: [^,]*, //; s/, optval.*//')" "$(lines \
		'setsockopt(level: SOCKET, optname: REUSEADDR' 'setsockopt(level: TCP, optname: MAXSEG' \
		'fcntl(cmd: SETFL, arg: RDWR|NONBLOCK) = 0' 'fcntl(cmd: GETFL) = RDWR|NONBLOCK' \
		'fcntl(cmd: SETFD, arg: CLOEXEC) = 0' 'fcntl(cmd: DUPFD, arg: 100) = 100' \
		'fcntl(cmd: GETFL) = RDWR|APPEND|LARGEFILE' \
		'fchown(user: 4000000000, group: -1) = -1 EBADF (Bad file descriptor)')"
}

@test "32-bit calls have their own numbers" {
	ok kperf trace -e getpid,writev ./syscalls old-abi
	matches "$(calls "$err")" "^getpid\\(arg0: .*\\) = $out\$"
	has "$err" 'the arguments of 32-bit system calls are shown as plain numbers'
	use syscalls-32
	ok kperf trace -s -o lines -e write,execve sh -c 'exec ./syscalls-32 churn 25'
	matches "$(<lines)" $'\n   write +26 +0 '
	matches "$(<lines)" $'\n   execve +2 +0 '
	ok perf trace record -q ./syscalls-32 churn 25
	query '.threads[].syscalls[] | select(.name == "write").calls' trace -i perf.data
	same "$out" 26
}

@test "a recording reads like the live run, also without tracefs, and perf reads it" {
	try alone trace record -N ./syscalls files
	same "$status" 3
	text=$(unshare -m sh -c "mount -t tmpfs none /sys/kernel && exec '$KPERF' trace -i perf.data -o -")
	with_paths shows_files "$text"
	has_line "$(calls "$text")" 'exit_group(error_code: 3) = ?'
	ok perf trace -i perf.data
	# perf 7.3 has no names for errors, in its own recordings either.
	same "$(count "$err" ' openat\(.* = -1 (ENOENT|.unknown. .No such file)')" 4
	ok kperf trace -e write -i <(kperf trace record -q -N -o - ./syscalls churn 5)
	same "$(count "$err" 'write\(.* = 1$')" 5
	refused trace -i perf.data -o perf.data
	ok kperf trace -i perf.data -p 1
	same "$err" 'kperf trace: warning: perf.data has no call of the tasks that -p or -t names'
}

# "START DURATION NAME", in microseconds.
timed_calls() { sed -nE 's/^ *([0-9]+)\.([0-9]+) \( *([0-9]+)\.([0-9]+) ms\): [^ ]+ (openat|mmap)\(.*/\1\2 \3\4 \5/p' <<<"$1"; }

@test "perf's recording gives the times that perf shows" {
	try perf trace record -q ./syscalls files
	ok perf trace -i perf.data -T
	theirs=$(timed_calls "$err")
	ok kperf trace -i perf.data -T -e openat,mmap
	# A half microsecond may be rounded either way.
	same "$(paste <(echo "$theirs") <(timed_calls "$err") |
		awk '{ n += $3 == $6 && ($1 - $4)^2 < 2 && ($2 - $5)^2 < 2 } END { print n, NR }')" "$(count "$theirs") $(count "$theirs")"
	at_least "$(count "$theirs")" 8
	has "$err" 'perf.data has no paths'
}

CALL_FORMATS=('format raw_syscalls:sys_enter id:s8 a:u8 b:u8 c:u8 d:u8 e:u8 f:u8' 'format raw_syscalls:sys_exit id:s8 ret:s8')

@test "no call is timed across lost records" {
	lines "${CALL_FORMATS[@]}" 'comm 10 app' '1000 0 10 sys_enter id=39' '1002 0 10 sys_exit id=39 ret=10' \
		'1010 0 10 sys_enter id=39' '1011 1 11 sys_enter id=60' '1020 1 lost 2' \
		'1030 0 10 sys_exit id=39 ret=10' '1040 0 10 sys_enter id=39' '1044 1 10 sys_exit id=39 ret=10' | stage_tracepoints
	query '[.lost_records, .broken_pairs, (.threads[] | select(.tid == 10).syscalls[] | .calls, .timed_calls, .total_ns, .min_ns)]' \
		trace -i perf.data
	same "$out" '[2,1,3,2,6000000,2000000]'
	has "$err" '2 records were lost'
	ok kperf trace -i perf.data -t 10
	has "$err" '         ? (         ): app/10  ... [continued]: getpid())'
}

@test "a run that loses records fails, and gives no descriptor a wrong name" {
	# shellcheck disable=SC2016 # the inner shell expands it
	refused trace -e lseek -m 1 -o lines sh -c './syscalls race 5000 & . "$0"; ./syscalls churn 500; kill -CONT $PPID; wait' \
		"$STOP_PARENT"
	has "$err" 'the kernel lost'
	matches "$(race_names lines)" '^[0-9]+ 0 [0-9]+$'
}

@test "mistakes are refused before the command runs" {
	refused trace -e opnat touch ran
	has "$err" "did you mean 'openat'"
	refused trace -e '!cycles' touch ran
	misused trace -e 'read,!read' touch ran
	misused trace -e read --filter 'count > 1' touch ran
	misused trace -e read,raw_syscalls:sys_exit touch ran
	misused trace -s -e sched:sched_switch touch ran
	misused trace -s --syscalls -e sched:sched_switch touch ran
	misused trace -s -g touch ran
	misused trace --duration soon touch ran
	misused trace -S --format json touch ran
	misused trace -e read record touch ran
	misused trace -i perf.data touch ran
	try kperf trace record --overwrite touch ran
	same "$status" 129
	refused trace -o missing/lines touch ran
	absent ran
	lines "${CALL_FORMATS[@]}" 'arch s390x' '1000 0 10 sys_enter id=39' | stage_tracepoints
	refused trace -i perf.data
	has "$err" 'another kind of machine (s390x)'
	lines 'format sched:sched_waking pid:s4' '1000 0 10 sched_waking' | stage_tracepoints
	refused trace -i perf.data
	has "$err" "Record with 'kperf trace record'"
}
