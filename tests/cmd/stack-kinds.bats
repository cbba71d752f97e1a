# SPDX-License-Identifier: GPL-2.0-or-later
# Stacks of 32-bit programs, and stacks through return probes.

load ../lib/common
load ../lib/probing
load ../lib/values
load ../lib/uretprobes

setup() {
	enter_sandbox
	needs_uprobes
	group=stacks_$BASHPID
}

teardown() { kperf probe -q -d "$group:*" 2>/dev/null || true; }

@test "stacks go on through uretprobes, and name no wrong caller after a longjmp" {
	add_uretprobes "$group"
	for mode in dwarf fp; do
		stacks_pass_uretprobes "$group" $mode
		no_caller_is_made_up "$group" $mode
	done
}

@test "a stack ends at a uretprobe that another tool has enabled, and the report says why" {
	add_uretprobes "$group"
	ok kperf stat -e "$group:middle" -- "$KPERF" record --call-graph dwarf -e "$group:leaf" -- ./hijacked
	same "$(leaf_stacks | uniq)" 'leaf middle [unknown]'
	ok kperf report --stdio
	has "$err" 'a uretprobe hides a return address'
}

@test "32 bits: DWARF and frame-pointer stacks, through the C library and a signal" {
	needs_32_bit
	cat >p.c <<-'C'
		#include <signal.h>
		#include <stdlib.h>
		volatile int total;
		__attribute__((noipa)) int leaf(int value) { return total + value; }
		__attribute__((noipa)) int order(const void *a, const void *b) { return leaf(1) - 1; }
		__attribute__((noipa)) void caught(int number) { total = leaf(number); }
		__attribute__((noipa)) void outer(void) { qsort((int[]){ 2, 1 }, 2, sizeof(int), order); raise(SIGUSR1); total++; }
		int main(int count, char **words)
		{
			sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = caught, .sa_flags = count > 1 ? SA_SIGINFO : 0 }, 0);
			outer();
			return 0;
		}
	C
	build gcc -m32 -O1 -fomit-frame-pointer
	ok kperf record --call-graph dwarf -x p --probe leaf -- ./p
	matches "$(stacks 20 | head -1)" '^leaf order .* outer main .*_start$'
	matches "$(stacks 20 | tail -1)" '^leaf caught __kernel_sigreturn __kernel_vsyscall .* outer main .*_start$'
	ok kperf record --call-graph dwarf -x p --probe leaf -- ./p with-info
	matches "$(stacks 20 | tail -1)" '^leaf caught __kernel_rt_sigreturn __kernel_vsyscall .* outer main '
	build gcc -m32 -O0
	ok kperf record -g -x p --probe leaf -- ./p
	same "$(stacks 2)" "$(lines 'leaf order' 'leaf caught')"
}

@test "the 32-bit vdso has its own symbols, beside the 64-bit one and away from this machine" {
	needs_32_bit
	cat >p.c <<-'C'
		#include <time.h>
		__attribute__((noipa)) int ask(void) { struct timespec now; return clock_gettime(CLOCK_MONOTONIC, &now) + time(0); }
		int main(void) { while (clock() < CLOCKS_PER_SEC / 5) for (int i = 0; i < 1000; i++) ask(); }
	C
	gcc -O1 p.c -o p64
	build gcc -m32 -O1
	ok kperf record -e cpu-clock:u --call-graph dwarf,1024 -- sh -c './p; ./p64'
	ok kperf buildid-list
	same "$(grep vdso <<<"$out" | cut -d' ' -f1 | sort -u | wc -l)" 2
	exists .debug/\[vdso32\]/*/vdso
	ok kperf report --stdio --no-children -g none -s dso,sym
	matches "$out" '\[vdso32\] +\[\.\] __(vdso|kernel)_'
	all=$(count "$(stacks 20 --dsos '[vdso32]')")
	at_least "$all" 10
	at_least "$(count "$(stacks 20 --dsos '[vdso32]')" ' main ')" $((all * 9 / 10))
}
