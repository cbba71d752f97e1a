# SPDX-License-Identifier: GPL-2.0-or-later
# kperf latency on programs whose calls are known, paired from probe records. guest/latency.bats has BPF.

load ../lib/common
load ../lib/probing
load ../lib/latency
load ../lib/latency-cases

setup() {
	enter_sandbox
	needs_uprobes
	lines '[latency]' 'use-bpf = false' >.perfconfig
}

@test "totals and percentiles lie within 2% of what the program measures inside and outside the call" {
	percentiles_agree_with_the_program
}

@test "recursion, threads, tail calls, longjmp, fibers and inlined copies are paired" {
	for build in gcc-O2 clang-O2 gcc-O0; do calls_are_paired $build; done
}

@test "a tail call that cannot be followed safely is counted apart, and fails the run" {
	lost_tail_calls_are_counted
}

@test "an exception passes through timed functions, whose calls are then unfinished" {
	cat >prog.cc <<-'C'
		#include <cstdio>
		#include <unistd.h>
		#define KEEP __attribute__((noinline))
		volatile int sink;
		namespace app {
		KEEP int check(int v) { if (v % 3 == 0) throw v; usleep(1000); return v * 2; }
		KEEP int check(const char *text) { sink = *text; return sink; }
		KEEP int middle(int v) { return check(v) + 1; }
		KEEP int exported(int v) { sink = -v; return check(v); }
		}
		int (*volatile pointer)(int) = app::exported;
		int main(int, char **argv)
		{
			int caught = 0;
			for (int i = 0; i < 6; i++) {
				try { sink = app::middle(i); } catch (int) { caught++; }
				try { sink = pointer(i); } catch (int) { caught++; }
			}
			printf("%d\n", caught + !app::check(*argv));
		}
	C
	for compiler in g++ clang++; do
		needs_tool $compiler
		ok $compiler -O2 -g prog.cc -o prog
		timed -x ./prog check middle exported -- ./prog
		same "$out" 4
		same "$(calls)" 'app::check(char const*):1 app::check(int):8+4 app::exported:4+2 app::middle:4+2'
		at_least "$(figure app::exported total_ns)" $((4 * MS))
	done
}

@test "tail calls into the C library are timed in a program that has exceptions" {
	cat >prog.cc <<-'C'
		#include <csignal>
		#include <cstring>
		#include <unistd.h>
		#define KEEP __attribute__((noipa))
		static char from[1 << 24], to[1 << 24];
		KEEP void *copy(size_t size) { return memcpy(to, from, size); }
		KEEP int nap(int milliseconds) { return usleep(milliseconds * 1000); }
		KEEP void fail() { throw 1; }
		void *(*volatile pointer)(size_t) = copy;
		int main(int argc, char **)
		{
			signal(SIGALRM, [](int) {});
			try { fail(); } catch (int) {}
			if (argc) nap(20);
			return pointer(sizeof(to)) != to;
		}
	C
	ok g++ -O2 -g prog.cc -o prog
	timed -x ./prog copy nap -- ./prog
	same "$(calls)" 'copy:1 nap:1'
	at_least "$(figure copy total_ns)" $((MS / 2))
	at_least "$(figure nap total_ns)" $((20 * MS))
}

@test "a constructor is not taken for the base's that it calls unasked" {
	cat >prog.cc <<-'C'
		volatile int sink;
		struct B { virtual int run() = 0; virtual ~B() {} };
		struct D : B { __attribute__((noipa)) D() { sink = 1; } int run() override { return sink; } };
		int main() { return !D().run(); }
	C
	ok g++ -O2 -g prog.cc -o prog
	timed -x ./prog D::D -- ./prog
	same "$(calls)" D::D:1
}

@test "no return address is replaced under an alternate signal stack, or where a library may cancel" {
	cat >prog.c <<-'C'
		#include <pthread.h>
		#include <signal.h>
		#include <stdlib.h>
		volatile int sink, go;
		__attribute__((noipa)) void work(int waits) { for (go = 1; waits && !sink;) ; }
		static void handle(int number) { work(0); sink = 1; }
		static void *run(void *stack) { sigaltstack(&(stack_t){ stack, 0, 1 << 16 }, NULL); work(1); return NULL; }
		int main(void)
		{
			char stack[1 << 16];
			pthread_t thread;
			sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handle, .sa_flags = SA_ONSTACK }, NULL);
			pthread_create(&thread, NULL, run, stack);
			while (!go) ;
			pthread_kill(thread, SIGUSR1);
			return pthread_join(thread, NULL);
		}
	C
	ok gcc -O2 -g -pthread prog.c -o prog
	timed -x ./prog work -- ./prog
	same "$(calls)" work:2

	echo '#include <pthread.h>
		void stop(pthread_t thread) { pthread_cancel(thread); pthread_join(thread, 0); }' >stop.c
	cat >prog.cc <<-'C'
		#include <cstdio>
		#include <pthread.h>
		#include <unistd.h>
		extern "C" void stop(pthread_t);
		struct Guard { ~Guard() { puts("destroyed"); } };
		__attribute__((noipa)) int nap() { return sleep(100); }
		int main() { pthread_t thread; pthread_create(&thread, 0, [](void *) -> void * { Guard guard; nap(); return 0; }, 0); stop(thread); }
	C
	ok gcc -shared -fPIC stop.c -o libstop.so
	ok g++ -O2 -g -pthread prog.cc ./libstop.so -o prog
	timed --inexact -x ./prog nap -- ./prog
	same "$out" destroyed
}

@test "a tail call through a pointer is timed after each call of its function, also where paths join" {
	echo '#include <unistd.h>
		int (*volatile pointer)(useconds_t) = usleep; volatile int sink;
		static __attribute__((noinline)) int forward(int time) { return pointer(time); }
		int main(void) { for (volatile int i = 0; i < 6; i++) { if (i % 2) forward(i * 1000); sink++; } }' >prog.c
	ok gcc -Os -g -no-pie prog.c -o prog
	timed -x ./prog forward -- ./prog
	same "$(calls)" forward:3
	at_least "$(figure forward total_ns)" $((9 * MS))
}

@test "Go's calls are paired by goroutine, while its stacks move" {
	for build in go go-stripped; do goroutines_are_paired $build; done
}

@test "--by splits by a value, the result, the caller and the task" {
	calls_are_grouped
}

@test "--slower-than prints each slow call with its entry values, its result and its stack" {
	slow_calls_are_printed
}

@test "--from and --to match by thread, or by a key within a process" {
	spans_are_matched
}

@test "strings with a length and char arrays are keys and groups by their own text alone" {
	strings_are_keys
}

@test "-p with -I prints each interval, leaves other processes out, and ends on a signal" {
	intervals_are_printed
}

@test "where BPF is not allowed, it says so and pairs records" {
	use timed-gcc-O0 prog
	needs_tool strace
	local deny=(strace -o /dev/null -e trace=bpf -e inject=bpf:error=EPERM "$PLAIN_KPERF" latency -x ./prog leaf)
	rm .perfconfig
	ok "${deny[@]}" -- ./prog leaves
	has "$err" 'Timing by probe records'
	matches "$out" 'leaf +1000 '
	try "${deny[@]}" --bpf -- ./prog leaves
	same "$status" 1
	has "$err" 'cannot time with BPF'
}

@test "the text has a table and histograms, and the command's status is kept" {
	use timed-gcc-O0 prog
	try kperf latency -x ./prog 'from_*' hot=leaf -- sh -c './prog requests; exit 7'
	same "$status" 7
	matches "$out" '^Function +Calls +Total +p50 +p90 +p99 +Max'$'\n''from_disk +2 +[0-9.]+ m?s '
	matches "$out" $'\n''hot +0 +- +- +- +- +-'$'\n'
	matches "$out" $'\n\n''from_disk'$'\n'' +[0-9]+ ms \.\. +[0-9.]+ m?s +[12] #{40}'
	ok kperf latency --merge --no-histogram -x ./prog 'from_*' --format json -- sh -c './prog requests; echo noise'
	same "$(jq -c '[.rows[] | .name, .calls, .histogram]' <<<"$out")" '["from_*",7,null]'
}

@test "mistakes are refused before anything runs" {
	use timed-gcc-O0 prog
	echo kept >old
	refuses() { # STATUS MESSAGE ARGUMENT...
		exits_with "$1" latency -x ./prog -o old "${@:3}" -- touch ran
		has "$err" "$2"
		absent ran
		same "$(<old)" kept
	}
	refuses 129 'nothing to time'
	refuses 129 'is not a function' 'leaf%return'
	refuses 129 'is not a function' leaf:2
	refuses 1 "did you mean 'leaf'" laef
	refuses 129 'go together' --from leaf
	refuses 129 'either functions' leaf --from leaf --to empty
	refuses 129 '--to has none' --from 'enqueue key=job' --to finish
	refuses 1 'text at one end' --from 'enqueue key=job' --to 'finish key=name:string'
	refuses 1 "no field 'prev_pdi'; did you mean 'prev_pid'" --from leaf --to 'sched:sched_switch prev_pdi'
	refuses 129 'goes with functions' --from leaf --to empty --follow-tail-calls
	refuses 1 'use -p' --from 'enqueue key=job' --to 'finish key=job' -t $$
	refuses 129 'needs --slower-than' leaf -g
	refuses 129 'with its unit' leaf --slower-than 5
	refuses 129 'shortest interval' leaf -I 5
	refuses 1 "at leaf, 'nowhere'" leaf --by nowhere
	refuses 129 "follows '--'" leaf ./prog
	refuses 1 'cannot write' leaf -o no/such
	refuses 1 no/such leaf --format html -o no/such
	refuses 129 'the whole run' leaf --format html -I 1s
	refuses 1 "did you mean 'leaf'" laef --format html
}
