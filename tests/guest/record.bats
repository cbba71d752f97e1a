# SPDX-License-Identifier: GPL-2.0-or-later
# Recording the kernel and the whole machine.

load ../lib/guest
load ../lib/elf

# record sleeps only in poll, once its events are running.
is_polling() { [[ $(<"/proc/$1/wchan") == *poll* ]]; }

@test "a tracepoint is recorded with its fields" {
	ok kperf record -e sched:sched_process_exec -- sh -c '/bin/true; /bin/true'
	ok kperf script
	same "$(count "$out" 'true .*sched:sched_process_exec: filename=/bin/true pid=[0-9]+ old_pid=')" 2
}

@test "a glob and further -e options give one event each" {
	ok kperf record -e 'sched:sched_process_ex*' -e syscalls:sys_enter_sync -e page-faults true
	ok kperf evlist
	same "$(rows "$out" | sort)" \
		"$(lines page-faults sched:sched_process_{exec,exit} syscalls:sys_enter_sync)"
}

@test "an unknown tracepoint, and a glob that matches nothing, are refused" {
	try kperf record -e sched:sched_swicth true
	differs "$status" 0
	has "$err" sched_switch
	try kperf record -e 'probe:*' true
	differs "$status" 0
	has "$err" 'probe:*'
}

@test "without hardware counters the default is cpu-clock, and other hardware events are refused" {
	ok kperf record true
	ok kperf evlist
	has "$out" cpu-clock
	refused record -e instructions true
	has "$err" instructions
}

@test ":u and :k choose the side" {
	ok kperf record -F 500 -e cpu-clock:k -- dd if=/dev/zero of=/dev/null bs=1k count=50000
	ok kperf report --stdio -s sym
	has "$out" '[k] '
	lacks "$out" '[.] '
	ok kperf record -F 500 -e cpu-clock:u -- "$FIXTURES/spin" 100
	ok kperf report --stdio -s sym
	has "$out" '[.] '
	lacks "$out" '[k] '
}

@test "-a sees a process that was already running" {
	start_spinner 2
	ok kperf record -aR -F 200 -- "$FIXTURES/spin-rebuilt" 300
	ok kperf report --stdio -F comm,dso,sym
	has_line "$(rows "$out")" 'worker spin [.] heavy_loop'
}

@test "--call-graph unwind joins the kernel's frames to the user's, and leaves the idle task its own" {
	ok kperf record -a -N --call-graph unwind -e mmap:vm_unmapped_area -e cpu-clock/freq=100/ -- \
		sh -c "'$FIXTURES/faults-gcc' recursion; sleep 0.1"
	ok kperf script -F comm,ip,sym --no-inline
	chains=$(sed -E 's/^\s+[0-9a-f]+ //' <<<"$out" | awk -v RS= '{ gsub(/ *\n/, ";"); print }')
	same "$(count "$chains" '^faults-gcc;.*do_syscall_64;.*mmap[^;]*;(fresh_page;)?by_recursion;.*;main;.*;_start$')" 20
	at_least "$(count "$chains" '^swapper;.*;do_idle;')" 1
}

@test "-C keeps to the given processors" {
	ok kperf record -C 1 -e syscalls:sys_enter_sync -- sh -c 'taskset 1 sync; taskset 2 sync; taskset 2 sync'
	ok kperf script
	same "$(count "$out") $(count "$out" ' \[001\] ')" '2 2'
}

@test "-c keeps the total of a tracepoint's hits" {
	ok kperf record -c 4 -e syscalls:sys_enter_write -- taskset 1 dd if=/dev/zero of=/dev/null count=40 status=none
	ok kperf report --stdio
	has_line "$out" '# Event count (approx.): 40'
}

@test "Ctrl-C ends a recording and leaves a whole file" {
	ok kperf probe version_proc_show
	env --default-signal=INT "$KPERF" record -a -e probe:version_proc_show 2>log &
	recorder=$!
	wait_until is_polling "$recorder"
	cat /proc/version
	kill -INT "$recorder"
	wait "$recorder" || status=$?
	same "$status" 130
	has "$(<log)" 'Captured and wrote'
	ok kperf report --stdio -F sample,comm,sym
	has_line "$(rows "$out")" '1 cat [k] version_proc_show'
}

@test "the kernel and each module are described, and kallsyms is cached" {
	needs_perf
	modprobe md-mod
	ok kperf record -e sched:sched_process_exec true
	perf_ok script --show-mmap-events
	text=$(kernel_addresses _text)
	matches "$out" "\[0x$text\((0x[0-9a-f]+)\) @ 0x$text\]: x \[kernel.kallsyms\]_text"
	size=${BASH_REMATCH[1]}
	at_least "$size" $((0x$(kernel_addresses _etext) - 0x$text))
	at_least $((1 << 27)) "$size"
	module=$(grep -F "[$(</sys/module/md_mod/sections/.text)(" <<<"$out")
	same "${module##*: x }" "$(modinfo -n md-mod)"
	same "$(count "$out" 'RECORD_MMAP -1/0.*\.ko')" "$(count "$(</proc/modules)")"
	perf_ok buildid-list -k
	exists "$(cache_link "$out")/kallsyms"
}

@test "the vdso is cached when it is sampled" {
	# Reading the clock faults in the vdso's data.
	ok kperf record -e page-faults:u -c 1 date
	ok kperf report --stdio -s dso
	has "$out" '[vdso]'
	vdso=(.debug/\[vdso\]/*/vdso)
	same "$(cache_link "$(build_id "${vdso[0]}")")/vdso" "$(find -L "$HOME/.debug/.build-id" -name vdso)"
}

@test "with an empty cache the running kernel gives its own symbols" {
	ok kperf probe version_proc_show
	ok kperf record -N -e probe:version_proc_show cat /proc/version
	rm -rf .debug
	report_is sym '[k] version_proc_show'
}

@test "another user's recording is read only with -f" {
	ok kperf record -e sched:sched_process_exec true
	chown 65534 perf.data
	refused report --stdio
	has "$err" -f
	ok kperf report --stdio -f -F sample,comm
	same "$(rows "$out")" '1 true'
}
