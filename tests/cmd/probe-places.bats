# SPDX-License-Identifier: GPL-2.0-or-later
# One hit for each call or run of a line, whatever the optimiser has done to it.

load ../lib/common
load ../lib/probing
load ../lib/placing

setup() {
	enter_sandbox
	needs_uprobes
}

@test "generated programs agree with their own account" {
	needs_tool clang
	needs_tool ld.lld
	ok python3 -B "$TOP/tests/differential/run.py" "$PLAIN_KPERF" 0 8
	has "$out" 'wrong: 0'
}

@test "an inlined call in an unrolled loop fires once for each turn, with that turn's values" {
	cat >prog.c <<-'C'
		volatile int sink, other, turns = 21;
		static inline void store(int v)
		{
			sink = v;
		}
		static inline void pair(int v)
		{
			sink = v;
			other = 1;
		}
		int main(void)
		{
			for (int i = 0, n = turns; i < n; i++)
				store(i);
			for (int i = 0; i < 3; i++)
				pair(i * 10);
		}
	C
	for compiler in 'clang -O2' 'clang -O3 -gdwarf-4' 'gcc -O3 -funroll-loops'; do
		# shellcheck disable=SC2086
		build $compiler prog.c
		fires 21 store
		fires 21 store%return
		fires 21 prog.c:4
		fires 3 pair
		fires 3 prog.c:9
	done
	build clang -O2 prog.c
	fires 3 'pair v'
	same "$(values_of v)" '0 10 20'
}

@test "an inlined function's own loop, unrolled or not, is one call" {
	cat >prog.c <<-'C'
		volatile int sink, turns = 5;
		static inline void thrice(void)
		{
			for (int i = 0; i < 3; i++)
				sink = i;
		}
		static inline void drain(int n)
		{
			do
				sink = n;
			while (--n);
		}
		int main(void)
		{
			thrice();
			drain(turns);
		}
	C
	for compiler in 'clang -O2' 'clang -O1' 'gcc -O2' 'gcc -Os'; do
		# shellcheck disable=SC2086
		build $compiler prog.c
		fires 1 thrice
		fires 3 prog.c:5
		fires_or_is_inexact 1 drain
		fires 5 prog.c:10
	done
}

@test "without the source, copies that could be either are refused" {
	cat >prog.c <<-'C'
		volatile int sink;
		static inline void store(int v) { sink = v; }
		int main(void) { for (int i = 0; i < 3; i++) store(i); }
	C
	build clang -O2 prog.c
	fires 3 store
	mkdir moved && mv prog.c moved
	is_inexact store 'cannot tell from the source'
	fires 3 store --source moved
}

@test "a macro of several statements is one run of its line" {
	cat >prog.c <<-'C'
		volatile int sink, other, turns = 7;
		#define BOTH(v) do { sink = (v); other = (v) + 1; sink = 0; } while (0)
		int main(void)
		{
			for (int i = 0; i < turns; i++) {
				BOTH(i);
				if (i & 1)
					BOTH(-i);
			}
		}
	C
	for compiler in 'gcc -O0' 'gcc -O2' 'clang -O0'; do
		# shellcheck disable=SC2086
		build $compiler prog.c
		fires 7 prog.c:6
		fires 3 prog.c:8
	done
}

@test "a line that was vectorised, replaced by a call or made unconditional is not miscounted" {
	cat >prog.c <<-'C'
		int numbers[1000], copies[1000];
		volatile int turns = 103, sink;
		__attribute__((noinline)) void work(int n, int flag)
		{
			for (int i = 0; i < n; i++)
				numbers[i] = numbers[i] * 3 + i;
			for (int i = 0; i < n; i++)
				copies[i] = 0;
			if (flag > 200)
				n = n * 5 + 1;
			sink = n;
		}
		int main(void) { work(turns, turns); }
	C
	for compiler in clang gcc; do
		build $compiler -O3 prog.c
		is_inexact prog.c:6 vectorised
		try kperf probe -x ./prog -D prog.c:8
		((status)) || fires 103 prog.c:8
		try kperf probe -x ./prog -D prog.c:10
		((status)) || fires 0 prog.c:10
	done
}

@test "recursion that has become a loop counts each call" {
	cat >prog.c <<-'C'
		volatile int sink, depth = 6;
		__attribute__((noinline)) void descend(int n)
		{
			sink = n;
			if (n > 1)
				descend(n - 1);
		}
		__attribute__((noinline)) int product(int n)
		{
			if (n <= 1)
				return 1;
			return n * product(n - 1);
		}
		int main(void) { descend(depth); sink = product(depth); }
	C
	for compiler in gcc clang; do
		build $compiler -O2 prog.c
		fires 6 descend
		fires_or_is_inexact 6 product
		is_inexact descend%return 'recursion into a loop'
	done
	build gcc -O2 prog.c
	fires 6 product
}

@test "a function that starts with a loop is probed at its callers, or refused" {
	cat >prog.c <<-'C'
		__attribute__((noipa)) void drain(volatile int *left, int tag) { do --*left; while (*left > tag); }
		__attribute__((noipa)) void empty(volatile int *left) { do *left -= 2; while (*left > 0); }
		void (*volatile pointer)(volatile int *) = empty;
		int main(void) { for (int i = 0; i < 3; i++) { volatile int left = 9; drain(&left, i); pointer(&left); } }
	C
	build gcc -O2 -fcf-protection=none prog.c
	fires 3 'drain tag'
	same "$(values_of tag)" '0 1 2'
	is_inexact empty 'head of a loop'
	fires 3 empty%return
	fires 3 '[de]*[ny]'
	has "$err" "cannot probe 'empty' exactly"
	has "$err" 'left out'
}

@test "a probe moves off an instruction that a uprobe cannot take, but not past a change of its values" {
	cat >prog.c <<-'C'
		struct box { int count; } box;
		__attribute__((noipa)) void bump(struct box *box, int by) { __atomic_fetch_add(&box->count, by, __ATOMIC_SEQ_CST); }
		int main(void) { for (int i = 1; i < 4; i++) bump(&box, i); }
		__asm__(".type wide, @function\nwide: vpor %xmm1, %xmm0, %xmm0\nret\n.size wide, . - wide");
	C
	build gcc -O2 -fcf-protection=none prog.c
	fires 3 'bump by'
	same "$(values_of by)" '1 2 3'
	refused probe -x ./prog -D 'bump box->count'
	has "$err" 'a uprobe cannot take (lock'
	ok kperf probe -x ./prog -D wide
	same "${out##*:}" "$(printf %#x $(($(offset_of prog wide) + 4)))"
}

@test "a function that gcc has split is entered and left once" {
	cat >prog.c <<-'C'
		#include <stdio.h>
		volatile int level, one = 1; /* given a plain 1, gcc 14 leaves no trace of some calls */
		int report(int v)
		{
			if (__builtin_expect(v % 4, 1))
				return -1;
			for (int i = 0; i < v; i++)
				level += printf("%d %d\n", i, level) + printf("%d\n", v) + puts("and") + printf("%x\n", level);
			return level;
		}
		int (*volatile pointer)(int) = report;
		int main(void) { for (int i = 0; i < level % 2 + 9 && i < 9; i++) report(i), report(i + one); pointer(4); pointer(5); }
	C
	build gcc -O2 prog.c
	has "$(nm prog)" report.part
	fires 20 report
	fires_or_is_inexact 20 report%return
}

@test "all copies of a function are one event, and namesakes are numbered" {
	use values-gcc-O2 values
	ok kperf probe -x ./values -D scale
	at_least "$(count "$out")" 4
	same "$(cut -d' ' -f1 <<<"$out" | sort -u)" p:probe_values/scale
	ok kperf probe -x ./values -D loop
	same "$(cut -d' ' -f1 <<<"$out" | xargs)" 'p:probe_values/loop p:probe_values/loop_1'
}

@test "a lasting event is refused a value that only some copies have" {
	cat >prog.c <<-'C'
		volatile int sink, input = 3;
		static inline int add(int v) { sink += v; return sink; }
		int (*volatile pointer)(int) = add;
		int main(void) { add(input); pointer(4); }
	C
	build gcc -O2 prog.c
	is_inexact "add%return sum=\$retval" 'inlined; --no-inlines'
	fires 2 "add%return sum=\$retval"
	same "$(values_of sum)" 7
	fires 1 "add%return sum=\$retval" --no-inlines
}

@test "a number is an address, or else an offset in the file, and must start an instruction" {
	echo 'volatile long sink; __attribute__((noipa)) long work(int v) { sink = 0x1122334455667788; return v; }
		int main(void) { work(1), work(2); }' >prog.c
	for flags in '-no-pie' '-fuse-ld=lld -pie'; do
		# shellcheck disable=SC2086
		build gcc -O1 -fcf-protection=none $flags prog.c
		address=$(printf %#x "0x$(nm prog | awk '$3 == "work" { print $1 }')") offset=$(offset_of prog work)
		fires 2 "$address v"
		has "$out" "abs_${address#0x}:"
		strip prog
		fires 2 "$offset"
		fires 2 "$address%return"
		refused probe -x ./prog --inexact -D "$(printf %#x $((address + 1)))"
		has "$err" 'not the start of an instruction'
	done
	refused probe -x ./prog -D 0x10
	has "$err" 'not in the executable code'
}

@test "a call and a store on one line are one run of it" {
	cat >prog.c <<-'C'
		volatile int sink;
		__attribute__((noinline)) int pass(int v) { sink = v; return v; }
		int main(void)
		{
			for (volatile int i = 0; i < 6; i++) {
				sink=pass(i);
				sink=pass(i + 1);
			}
		}
	C
	build clang -O2 prog.c
	fires 6 prog.c:6
}

@test "a line on which a loop starts fires once for the loop" {
	printf '%s\n' 'volatile int left = 5, sink;' 'int main(void)' '{' 'while (left)' 'sink = left--;' '}' >prog.c
	for compiler in 'gcc -O0' 'clang -O0' 'gcc -O2' 'clang -O2'; do
		# shellcheck disable=SC2086
		build $compiler prog.c
		fires_or_is_inexact 1 prog.c:4
	done
}

@test "what gcc has merged, or has not marked on every path, is not miscounted" {
	cat >prog.c <<-'C'
		#include <stdio.h>
		volatile int sink, input = 1;
		__attribute__((noipa)) int either(int v)
		{
			if (v & 1) {
				sink = 1;
				return puts("same") + 1;
			}
			if (v & 2) {
				sink = 2;
				return puts("same") + 1;
			}
			return 0;
		}
		__attribute__((noipa)) int sum(int n)
		{
			int total = 0;
			for (int i = 0; i < n; i++)
				total += either(i);
			return total;
		}
		int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
		int main(void) { sink = sum(input * 4); sink = fib(input * 6); }
	C
	for level in -O2 -Os -O3; do
		build gcc $level prog.c
		fires_or_is_inexact 2 prog.c:7
		fires_or_is_inexact 1 prog.c:11
		fires_or_is_inexact 1 prog.c:20
		fires_or_is_inexact 25 fib
	done
}

@test "a destructor, a thunk's function, a template's instance and a coroutine each count once" {
	cat >prog.cc <<-'C'
		#include <coroutine>
		volatile int sink, turns = 3;
		struct Left { virtual ~Left() { sink = 1; } };
		struct Right { virtual int get(int v) = 0; };
		struct Both : Left, Right {
			int own = 4;
			~Both() { sink = 2; }
			int get(int v) override { sink = own + v; return v * 2; }
		};
		template <class T> static inline T twice(T v)
		{
			sink = 3;
			return v + v;
		}
		struct Task { struct promise_type {
			Task get_return_object() { return { std::coroutine_handle<promise_type>::from_promise(*this) }; }
			std::suspend_always initial_suspend() { return {}; }
			std::suspend_always final_suspend() noexcept { return {}; }
			void return_void() {}
			void unhandled_exception() {}
		}; std::coroutine_handle<> handle; };
		__attribute__((noinline)) Task job() { sink = 4; co_await std::suspend_always{}; sink = 5; }
		int main()
		{
			long total = 0;
			for (int i = 0, n = turns; i < n; i++)
				total += twice(i) + twice(1L * i);
			for (int i = 0; i < turns; i++) {
				Both *both = new Both;
				Right *volatile right = both;
				Left *volatile left = both;
				right->get(i);
				delete left;
			}
			Task task = job();
			task.handle.resume(), task.handle.resume(), task.handle.destroy();
			sink = total;
		}
	C
	for compiler in 'g++ -O2' 'clang++ -O2' 'g++ -O0'; do
		# shellcheck disable=SC2086
		build $compiler -std=c++20 prog.cc
		fires 3 'Both::~Both'
		fires 3 Both::get
		fires 6 twice
		fires 3 'twice<int>'
		[[ $compiler == 'g++ -O2' ]] || fires 6 prog.cc:12
		fires 1 job
	done
}

@test "the stores that assign a struct are one run of their line" {
	cat >prog.c <<-'C'
		struct pair { long first; int second; } latest;
		volatile int turns = 8;
		__attribute__((noinline)) int odd(int v) { return v & turns / 8; }
		__attribute__((noinline)) void scan(struct pair *to)
		{
			for (int i = 0; i < turns; i++)
				if (odd(i))
					*to = (struct pair){ i, i * 3 };
		}
		int main(void) { scan(&latest); }
	C
	for compiler in gcc clang; do
		build $compiler -O1 prog.c
		fires_or_is_inexact 4 prog.c:8
	done
}
