# SPDX-License-Identifier: GPL-2.0-or-later
# Profiles of real cycles, from the emulated PMU, with pages of two sizes.
# guest: 6.1-arm64 max,pauth-impdef=on
# guest: 6.12-arm64-16k max,pauth-impdef=on,lpa2=off

load ../lib/guest
load ../lib/reporting

setup() {
	enter_sandbox
	needs_perf
	# Under emulation an interrupt is slow, for which the kernel would lower the rate of sampling.
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
	cp "$FIXTURES/spin" .
}

@test "the default event is cycles, and perf reads the profile alike" {
	ok kperf record -g ./spin 300
	matches "$(kperf evlist)" '^cycles'
	agrees_with_perf
	matches "$(stacks | grep -m1 ' heavy_loop;')" '^[0-9]+ heavy_loop;work;main;'
	same "$(count "$(kperf script -F sym)" '\$[xd]')" 0
}

@test "perf's profile of cycles is read as perf reads it" {
	ok perf_record -F 1000 -g -- sh -c './spin 200; exec dd if=/dev/zero of=/dev/null bs=64 count=20000'
	agrees_with_perf
	matches "$(stacks)" ';vfs_read;.*;el0t_64_sync;[_a-z]*read;'
}

@test "precision is taken as far as the PMU has it" {
	for event in cycles:P cycles:p cycles:u; do
		ok kperf record -e $event ./spin 100
		has "$(kperf report --stdio)" '[.] heavy_loop'
	done
}

@test "DWARF stacks of cycles reach the root" {
	ok kperf record -F 200 --call-graph dwarf ./spin 300
	matches "$(stacks --no-inline | grep -m1 ' heavy_loop;')" '^[0-9]+ heavy_loop;work;main;.*;_start$'
}

@test "annotate puts the cycles on the instructions of the loop" {
	ok kperf record ./spin 200
	ok kperf annotate --stdio heavy_loop
	matches "$out" ' [1-9][0-9]*\.[0-9]{2} +: +[0-9a-f]+:'
	matches "$out" $'\tret| ret'
}

@test "stat counts about as many cycles as perf does" {
	cycles() { awk -F, '$3 ~ /^cycles/ { print $1 }' <<<"$err"; }
	ok kperf stat -x, -e cycles ./spin 500
	ours=$(cycles)
	ok perf stat -x, -e cycles ./spin 500
	at_least $((ours * 2)) "$(cycles)"
	at_least $(($(cycles) * 2)) "$ours"
}

@test "top shows the cycles of a running program, with its callers" {
	start_spinner
	kperf top --stdio -g -d 1 -p "$spinner" >screen </dev/null &
	wait_until grep -q 'heavy_loop' screen
	stop_spinner
	wait $!
	has "$(<screen)" cycles
	matches "$(<screen)" '\[\.\] work'
}

@test "ring buffers have the size asked for, in this kernel's pages" {
	page=$(awk '/^KernelPageSize/ { print $2; exit }' /proc/self/smaps)
	for pair in "1M $((1024 / page))" '8 8' '1K 1'; do
		ok kperf record -vv -m "${pair% *}" true
		has "$err" "ring buffer has ${pair#* } pages"
	done
}

@test "an ordinary user who may lock no memory can still record" {
	set_paranoid 2
	ok as_user prlimit --memlock=0 "$KPERF" record -g ./spin 100
	has "$(kperf report -f --stdio)" '[.] heavy_loop'
}

@test "kmem counts in this kernel's pages" {
	page=$(awk '/^KernelPageSize/ { print $2 * 1024; exit }' /proc/self/smaps)
	ok kperf kmem --page record -- true
	pages=$(kperf script -F event,trace | sed -n 's/.*mm_page_alloc:.* order=\([0-9]*\).*/\1/p' | awk '{ n += 2 ^ $1 } END { print n }')
	matches "$(kperf kmem --page stat | tr -d ,)" "Total allocation requests +: +[0-9]+ +\\[ +$((pages * page / 1024)) KB"
}

@test "a copy of kcore has the kernel's instructions" {
	ok kperf record --kcore -e cycles:k dd if=/dev/zero of=/dev/null bs=64 count=20000
	ok kperf annotate --stdio vfs_read
	matches "$out" 'stp +x29, x30'
}

@test "kperf's own checks of faults, stacks and symbols pass" {
	ok kperf test software Unwind 'User symbols' 'Kernel symbols'
	same "$(count "$out" ' : Ok$')" 8
}
