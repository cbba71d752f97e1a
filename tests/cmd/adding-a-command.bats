# SPDX-License-Identifier: GPL-2.0-or-later
# The analysis in Documentation/adding-a-command.md, which tests/example.mk builds into a kperf.

load ../lib/common
load ../lib/probing

DUP2=33

setup() {
	enter_sandbox
	needs_uprobes
	example=$FIXTURES/kperf-with-example
	cat >dups.c <<-'EOF'
		#include <unistd.h>
		int main(void) { for (int i = 0; i < 7; i++) dup2(i < 4 ? 0 : -1, 20); }
	EOF
	gcc -o dups dups.c
}

@test "the example is under 100 lines, and has help" {
	size=$(wc -l <"$FIXTURES/../example/builtin-syscalls.c")
	((size > 20 && size < 100))
	ok "$example" help
	has "$out" syscalls
	ok "$example" syscalls -h
	has "$out" --pid
}

@test "it counts a program's system calls and errors, from a file and from a pipe" {
	ok kperf record -e 'raw_syscalls:*' ./dups
	ok "$example" syscalls
	matches "$out" $'\n'" +$DUP2 +7 +3 +[0-9.]+"$'\n'
	ok "$example" syscalls -i <(kperf record -q -o - -e 'raw_syscalls:*' ./dups)
	matches "$out" $'\n'" +$DUP2 +7 +3 +[0-9.]+"$'\n'
}

@test "it names the event that a recording lacks" {
	ok kperf record -e raw_syscalls:sys_enter ./dups
	try "$example" syscalls
	same "$status" 1
	has "$err" "no event raw_syscalls:sys_exit. Record with -e 'raw_syscalls:sys_exit'."
}
