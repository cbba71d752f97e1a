# SPDX-License-Identifier: GPL-2.0-or-later
# Probes by name that need the whole machine: temporary kprobes, modules and system libraries.

load ../lib/guest
load ../lib/probing
load ../lib/kernel-values

@test "trace takes tracepoints beside probes" {
	trace_reads -e syscalls:sys_enter_read --probe 'vfs_read count'
	same "$(count "$out" 'syscalls:sys_enter_read: .*count: 0x0*25$')" 3
	same "$(count "$(hits vfs_read)" '=37$')" 3
	no_probes
}

@test "-g gives the kernel's stack" {
	trace_reads -g --probe vfs_read
	matches "$out" ' vfs_read[+ ].* ksys_read[+ ].* do_syscall_64[+ ]'
}

@test "-a sees a process that trace did not start" {
	use ticker
	start_ticker
	start_kperf hits trace -a -x ./ticker --probe 'tick number'
	wait_until has_ticked hits
	stop_background
	matches "$(<hits)" "ticker +$ticker "
	no_probes
}

@test "the next run reclaims the probes of a killed one, and no others" {
	use ticker
	ok kperf probe vfs_write
	start_ticker
	start_kperf living trace -x ./ticker --probe 'tick number' -p "$ticker"
	living=$tracer
	start_kperf killed trace --probe 'hrtimer_nanosleep number=%di' -p "$ticker"
	wait_until has_ticked living
	wait_until has_ticked killed
	kill -KILL "$tracer"
	wait "$tracer" || true
	differs "$(probes_of "$tracer")" ''
	ok kperf record --probe vfs_read -- true
	empty "$(probes_of "$tracer")"
	differs "$(probes_of "$living")" ''
	stop_background
	same "$(probe_events)" probe/vfs_write
}

@test "a module's own DWARF gives members, lines and globals" {
	insmod "$DIAL_KO"
	ok kperf trace --module "$DIAL_KO" --probe 'dial_get param->name:string dial_position' \
		--probe 'line=dial_get:2' --probe "dial_get%return size=\$retval" -- cat "$DIAL"
	same "$(hits dial_get)" "$(lines '> name="dial" dial_position=1234' '> size=5')"
	same "$(hits line)" '>'
}

@test "and does so before the module is loaded" {
	ok kperf probe -m "$DIAL_KO" 'line=dial_get:2 param->name:string'
	insmod "$DIAL_KO"
	ok kperf trace -e 'probe:*' -- cat "$DIAL"
	same "$(hits line)" '> name="dial"'
}

@test "-l shows the function, line and file of a probe in a path with spaces" {
	mkdir 'my programs'
	use values-gcc-O0 'my programs/values'
	ok kperf probe -x "$program" "locals=values.c:$(line_of filled) doubled corner.y text:string visits"
	ok kperf probe -l
	matches "$out" "on locals:$(($(line_of filled) - $(line_of opening) + 1))@[^ ]*values\.c in .* with doubled y"
	has "$out" "$PWD/my programs/values"
	ok kperf trace -e 'probe_values:*' -- "${INTO_TRUTH[@]}" "$program"
	agrees locals
}

@test "a debug file is found in the build-id folder" {
	load ../lib/elf
	use values-gcc-O2 values
	id=$(build_id values)
	mkdir -p "debug/.build-id/${id:0:2}"
	objcopy --only-keep-debug values "debug/.build-id/${id:0:2}/${id:2}.debug"
	strip values
	ok unshare -m sh -c 'mount --bind debug /usr/lib/debug && exec "$@"' sh \
		kperf trace -x ./values --probe 'descend depth' -- "${INTO_TRUTH[@]}" ./values
	agrees descend
}

@test "the C library's strlen and both versions of realpath count their calls" {
	use libc-calls
	ok kperf trace -x /usr/lib/x86_64-linux-gnu/libc.so.6 --merge --probe 'length=strlen text=+0(%di):string' \
		--probe new=realpath@@GLIBC_2.3 --probe old=realpath@GLIBC_2.2.5 -- ./libc-calls
	same "$(count "$(hits length)" '"measure me"')" 5
	same "$(count "$(hits new)") $(count "$(hits old)")" '3 0'
}

@test "one run probes the kernel, a module and programs, and -p follows new tasks with each kind" {
	use starter
	use calls
	insmod "$DIAL_KO"
	echo "./calls; read -r position <$DIAL" >job
	attach_to_starter "/bin/sh job" trace --probe 'do_fsync=__x64_sys_fsync fd=+112(%di):s32' \
		--filter 'fd != -2' -x ./starter --probe 'step number' --module "$DIAL_KO" --probe dial_get \
		-x ./calls --probe step_label --kernel --probe do_group_exit -e syscalls:sys_enter_fsync
	same "$(steps 'number=N$')" '1 1 10 10 1 1'
	same "$(steps 'do_fsync.* fd=-N$')" '1 0 10 10 1 1'
	same "$(count "$out" sys_enter_fsync) $(count "$out" dial_get) $(count "$out" step_label)" '24 1 1'
	same "$(count "$out" do_group_exit)" 24
	no_probes
}
