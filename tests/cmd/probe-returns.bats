# SPDX-License-Identifier: GPL-2.0-or-later
# Return probes in programs: each return counts, and the program runs as it does alone.

load ../lib/common
load ../lib/probing
load ../lib/placing

setup() {
	enter_sandbox
	needs_uprobes
}

@test "an exception passes through a probed function, and is no return" {
	cat >prog.cc <<-'C'
		#include <cstdio>
		#define KEEP __attribute__((noinline))
		volatile int sink;
		KEEP int check(int v) { if (v % 3 == 0) throw v; return v * 2; }
		KEEP int middle(int v) { return check(v) + 1; }
		KEEP int forward(int v) { sink = v; return check(v); }
		KEEP int exported(int v) { sink = -v; return check(v); }
		int (*volatile pointer)(int) = exported;
		int main()
		{
			int caught = 0;
			for (int i = 0; i < 6; i++) {
				try { sink = middle(i); } catch (int) { caught++; }
				try { sink = forward(i) + 1; } catch (int) { caught++; }
				try { sink = pointer(i); } catch (int) { caught++; }
			}
			printf("%d\n", caught);
		}
	C
	for compiler in g++ clang++; do
		build $compiler -O2 prog.cc
		fires 4 "middle%return v=\$retval"
		same "$(values_of v)" '3 5 9 11'
		fires 4 "forward%return v=\$retval"
		same "$(values_of v)" '2 4 8 10'
		is_inexact exported%return 'tail call, which may throw'
	done
}

@test "a Rust panic passes through a probed function" {
	cat >prog.rs <<-'RUST'
		#[inline(never)]
		fn halve(v: i32) -> i32 { if v % 2 == 1 { panic!() } v / 2 }
		fn main() {
		    std::panic::set_hook(Box::new(|_| {}));
		    println!("{}", (0..6).filter(|&i| std::panic::catch_unwind(|| halve(i)).is_ok()).count());
		}
	RUST
	needs_tool rustc
	use ledger-v0
	ok env -u MAKEFLAGS HOME=~root rustc -g -o prog prog.rs
	fires 3 "prog::halve%return v=\$retval"
	same "$(values_of v)" '0 1 2'
}

@test "fibers go back to their own callers, and a long jump is no return" {
	cat >prog.c <<-'C'
		#include <setjmp.h>
		#include <stdio.h>
		#include <ucontext.h>
		#define KEEP __attribute__((noipa))
		static ucontext_t contexts[3];
		static char stacks[2][65536];
		static jmp_buf out;
		KEEP int yield(int id) { swapcontext(&contexts[id], &contexts[2]); return id; }
		KEEP void first(void) { printf("first %d\n", yield(0)); }
		KEEP void second(void) { printf("second %d\n", yield(1) * 10); }
		KEEP int escape(int v) { if (v) longjmp(out, 1); return 5; }
		int main(void)
		{
			for (int i = 0; i < 2; i++) {
				getcontext(&contexts[i]);
				contexts[i].uc_stack = (stack_t){ stacks[i], .ss_size = sizeof(stacks[i]) };
				contexts[i].uc_link = &contexts[2];
				makecontext(&contexts[i], i ? second : first, 0);
			}
			for (int i = 0; i < 4; i++)
				swapcontext(&contexts[2], &contexts[i % 2]);
			if (!setjmp(out))
				escape(0), escape(1);
		}
	C
	build gcc -O2 prog.c
	fires 2 "yield%return id=\$retval"
	same "$(values_of id)" '0 1'
	fires 1 escape%return
}

@test "deep recursion counts every return" {
	echo '__attribute__((noipa)) int depth(int n) { return n ? depth(n - 1) + 1 : 0; } int main(void) { depth(199); }' >prog.c
	build gcc -O1 prog.c
	fires 200 "depth%return n=\$retval"
	same "$(values_of n)" "$(seq -s ' ' 0 199)"
}

@test "a tail call returns when its callee does, with the callee's result" {
	cat >prog.c <<-'C'
		#include <stdlib.h>
		#include <string.h>
		#define KEEP __attribute__((noipa))
		volatile int sink;
		KEEP int twice(int v) { return 2 * v; }
		KEEP int either(int v) { if (v & 1) return twice(v); return -v; }
		KEEP size_t length(const char *text) { sink++; return strlen(text); }
		KEEP int blind(int (*to)(int), int v) { sink++; return to(v); }
		void *volatile taken[] = { either, length, blind };
		int main(void) { for (int i = 1; i < 4; i++) either(i), twice(9), length("abc" + i), blind(twice, i); }
	C
	build gcc -O2 prog.c
	fires 3 "either%return v=\$retval"
	same "$(values_of v)" '2 -2 6'
	fires 3 "length%return v=\$retval:u64"
	same "$(values_of v)" '2 1 0'
	fires 3 blind%return
	refused probe -x ./prog -D "blind%return \$retval"
	has "$err" --uretprobe
	fires 3 "blind%return v=\$retval" --uretprobe
	same "$(values_of v)" '2 4 6'
}

@test "a switch, a computed goto and a cold part are no tail calls" {
	cat >prog.c <<-'C'
		#include <stdio.h>
		volatile int sink;
		__attribute__((cold, noipa)) void complain(int v) { printf("%d\n", v); }
		__attribute__((noinline, noipa)) int pick(int v)
		{
			switch (v) {
			case 0: sink = 1; return 10;
			case 1: sink += 2; return 11;
			case 2: sink ^= 3; break;
			case 3: sink *= 5; return 13;
			case 4: complain(v); return 14;
			case 5: sink -= 7; return 15;
			}
			return sink & 0;
		}
		__attribute__((noinline, noipa)) int run(const char *program)
		{
			static void *const steps[] = { &&stop, &&count };
			int total = 0;
			goto *steps[*program++];
		count:
			total++;
			goto *steps[*program++];
		stop:
			return total;
		}
		void *volatile taken[] = { pick, run };
		int main(void) { for (int i = 0; i < 7; i++) pick(i); run("\1\1\1"); }
	C
	for compiler in 'gcc -O2' 'gcc -O0' 'gcc -O2 -no-pie -fno-PIE' 'clang -O2' 'clang -O2 -fuse-ld=lld' 'gcc -O2 -s -rdynamic'; do
		# shellcheck disable=SC2086
		build $compiler prog.c
		fires 7 "pick%return v=\$retval:s32"
		same "$(values_of v)" '10 11 0 13 14 15 0'
		fires 1 run%return
	done
}

@test "what is not called, or never returns, is left out of a glob" {
	lines '#include <stdio.h>' 'int main(int argc, char **argv) { printf("%d\n", argc); }' >prog.c
	build gcc -O1 prog.c
	for flag in --inlines --uretprobe; do
		program=./prog trace '*%return' -- $flag
		same "$status" 0
		same "$(<truth)" 1
		has "$out" main__return
		matches "$err" "'_start%return'.*left out"
		refused probe -x ./prog --inexact $flag -D _start%return
	done
}

@test "stacks at a return go on to the caller" {
	echo 'volatile int sink; __attribute__((noipa)) int leaf(int v) { return sink + v; }
		__attribute__((noipa)) int middle(int v) { return leaf(v) + 1; }
		__attribute__((noipa)) int outer(int v) { return middle(v) + 1; } int main(void) { outer(1); }' >prog.c
	build gcc -O1 -fno-omit-frame-pointer prog.c
	for kind in fp dwarf; do
		ok kperf record --call-graph $kind -x ./prog --probe middle%return -- ./prog
		ok kperf script -F ip,sym
		has "$(awk '{ print $2 }' <<<"$out" | xargs)" 'middle outer main'
	done
}

@test "no return address is replaced where a cancellation, a signal or a namesake of libc's may unwind" {
	echo '#include <unistd.h>
		long get(int fd, char *to) { return read(fd, to, 1); }' >get.c
	ok gcc -O2 -g -shared -fPIC get.c -o libget.so
	ok kperf probe -x ./libget.so -D get%return
	same "$(count "$out" ^r:) $(count "$out" ^p:)" '0 1'

	cat >prog.cc <<-'C'
		#include <csignal>
		#define KEEP __attribute__((noipa))
		extern "C" KEEP int log(int v) { if (v) throw v; return 1; }
		KEEP int warn(int v) { return log(v); }
		KEEP int divide(int v) { return 100 / v; }
		KEEP int ratio(int v) { return divide(v - 1); }
		void *volatile taken[] = { (void *)warn, (void *)ratio };
		int main()
		{
			signal(SIGFPE, [](int) { throw 1; });
			try { warn(0), ratio(2), ratio(1); } catch (int) {}
		}
	C
	build g++ -O2 -fno-builtin -fnon-call-exceptions prog.cc
	is_inexact warn%return 'may throw'
	try kperf probe -x ./prog -D ratio%return
	lacks "$out" r:probe
}

@test "a program's own function may have the name of one that never returns" {
	echo 'volatile int sink; static __attribute__((noinline)) void err(int v) { sink = v; }
		__attribute__((noinline)) int check(int v) { if (v & 1) { err(v); return -1; } return 0; }
		int main(void) { for (volatile int i = 0; i < 6; i++) sink = check(i); }' >prog.c
	build clang -O2 prog.c
	fires 6 check%return
}

@test "an inlined destructor returns when it runs for an exception too" {
	cat >prog.cc <<-'C'
		volatile int sink;
		struct Guard { int v; ~Guard() { sink = v; } };
		__attribute__((noipa)) void guarded(int v) { Guard guard{ v }; if (v % 3 == 0) throw v; }
		int main() { for (int i = 0; i < 6; i++) try { guarded(i); } catch (int) {} }
	C
	build g++ -O2 prog.cc
	fires 6 'Guard::~Guard%return'
}

@test "a result can be read where the debug information has no types" {
	lines '__attribute__((noinline)) int twice(int v) { return 2 * v; }' 'int main(int n, char **w) { return !twice(n); }' >prog.c
	for compiler in 'gcc -g1' 'clang -gline-tables-only'; do
		$compiler -o prog prog.c
		# shellcheck disable=SC2016 # it is the probe's
		ok kperf trace -x ./prog --probe 'twice%return got=$retval:s32' -- ./prog a b
		has "$out" 'got=6'
	done
}

@test "a return probe takes no local, and a persistent one no parameter" {
	use parameters-gcc-O0 prog
	refused trace -x ./prog --probe 'walk%return local' -- ./prog
	has "$err" 'is a local'
	refused probe -x ./prog -D 'walk%return depth'
	has "$err" 'with --probe'
}
