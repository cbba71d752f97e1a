# SPDX-License-Identifier: GPL-2.0-or-later
# Code that a linker or an optimiser has dropped, folded or moved.

load ../lib/common
load ../lib/probing
load ../lib/placing

setup() {
	enter_sandbox
	needs_uprobes
}

@test "copies in dropped code get no probe, with any linker" {
	cat >prog.c <<-'C'
		#include <stdio.h>
		#define X16(s) s s s s s s s s s s s s s s s s
		volatile long total;
		static inline __attribute__((always_inline)) void add(long v)
		{
			total += v;
		}
		void unused(long v) { X16(X16(total ^= 0x1234567;) add(v);) }
		int main(void)
		{
			for (int i = 0; i < 3; i++) {
				X16(X16(total ^= 0x7654321;))
				add(5);
			}
			printf("%ld\n", total);
		}
	C
	for tools in 'gcc -fuse-ld=bfd' 'gcc -fuse-ld=gold' 'clang -fuse-ld=bfd' 'clang -fuse-ld=lld' 'gcc -fuse-ld=mold'; do
		# shellcheck disable=SC2086
		build $tools -O1 -ffunction-sections -Wl,--gc-sections prog.c
		fires 3 add
		fires 3 prog.c:6
		refused probe -x ./prog -D unused
	done
}

@test "functions that the linker has folded are refused, and so is what was inlined into them" {
	cat >prog.c <<-'C'
		volatile int total;
		static inline __attribute__((always_inline)) void left(int v) { total += v * 3; }
		static inline __attribute__((always_inline)) void right(int v) { total += v * 3; }
		__attribute__((noinline)) void first(int v) { left(v); }
		__attribute__((noinline)) void second(int v) { right(v); }
		__attribute__((noinline)) void third(int v) { right(v); total++; }
		void alias(int v) __attribute__((alias("third")));
		int main(void) { first(total), second(total), second(total), third(total); }
	C
	for linker in gold lld mold; do
		build gcc -O1 -fuse-ld=$linker -ffunction-sections -Wl,--icf=all prog.c
		for name in first second left right first%return prog.c:3; do
			refused probe -x ./prog -D $name
			matches "$err" "'(first|second)' and '(first|second)' have been given the same code|folded it"
		done
		fires 1 third
		fires 1 alias
	done
}

@test "functions that gcc has merged are refused" {
	cat >prog.c <<-'C'
		volatile int total;
		#define BODY { total += v * 3; total ^= v; total *= 7; total -= v; total |= 1; return total; }
		__attribute__((noinline)) static int on_read(int v) BODY
		__attribute__((noinline)) static int on_write(int v) BODY
		__attribute__((noinline)) static int on_close(int v) { return total = v; }
		int main(void) { on_read(total); on_write(total); on_write(total); on_close(total); }
	C
	for compiler in gcc g++ 'gcc -flto'; do
		# shellcheck disable=SC2086
		build $compiler -O2 prog.c
		is_inexact on_read 'on_write'
		fires 1 on_close
	done
	build gcc -O2 prog.c
	rm prog.c
	is_inexact on_read "may have merged 'on_write'"
}

@test "an IFUNC that shares an implementation is refused" {
	cat >prog.c <<-'C'
		volatile int total;
		static int both(int v) { return total += v; }
		static void *pick_copy(void) { return both; }
		static void *pick_move(void) { total; return both; }
		int copy(int) __attribute__((ifunc("pick_copy"))), move(int) __attribute__((ifunc("pick_move")));
		int main(void) { copy(1), move(2), move(3); }
	C
	build gcc -O1 prog.c
	is_inexact copy "shares an implementation with 'move'"
	fires 1 copy@plt
}

@test "one C++ function from two files is probed in the copy that was kept" {
	cat >shared.h <<-'C'
		extern volatile long total;
		static inline __attribute__((always_inline)) void add(long v) { total += v; }
		inline __attribute__((noinline)) void step(long v) { total ^= 0x123456789abc; add(v); total *= 3; }
	C
	printf '#include "shared.h"\nvoid other() { step(2); }\n' >other.cc
	printf '#include "shared.h"\nvolatile long total;\nvoid other();\nint main() { step(1); other(); }\n' >prog.cc
	for linker in bfd gold lld; do
		ok g++ -g -O0 -c other.cc
		build g++ -O2 -fuse-ld=$linker prog.cc other.o
		fires 2 'add v'
		same "$(values_of v)" '1 2'
		fires 2 step%return
	done
}

moved_program() {
	cat >prog.c <<-'C'
		#include <stdio.h>
		volatile int total;
		static inline __attribute__((always_inline)) void add(int v)
		{
			total += v;
		}
		__attribute__((noinline)) int work(int v)
		{
			if (v % 3 == 0) {
				add(v);
				printf("%d\n", total);
				return 1;
			}
			total ^= v;
			return 0;
		}
		int main(void) { for (int i = 0; i < 9; i++) work(i + total * 0); }
	C
}

@test "each basic block may be a section of its own" {
	moved_program
	build clang -O2 -fbasic-block-sections=all -ffunction-sections -fuse-ld=lld -Wl,--shuffle-sections='*=1' prog.c
	has "$(nm prog)" work.__part.
	fires 9 work
	fires 9 'wor*'
	fires 9 work%return
	fires 3 add
	fires 6 prog.c:14
}

@test "BOLT's new layout is probed, and the old debug information is not used for it" {
	needs_tool "$(versioned_tool llvm-bolt)"
	moved_program
	build gcc -O2 -gdwarf-4 -no-pie -Wl,--emit-relocs prog.c
	mv prog original
	ok "$(versioned_tool llvm-bolt)" original -o prog --reorder-blocks=reverse --split-functions --split-strategy=random2 --update-debug-sections
	fires 9 work
	fires 9 work%return
	fires_or_is_inexact 3 add
	fires_or_is_inexact 6 prog.c:14
	ok "$(versioned_tool llvm-bolt)" original -o prog --reorder-blocks=reverse
	fires 9 work
	try kperf probe -x ./prog -D add
	((status)) || fires 3 add
}

@test "a marker whose note points into an instruction is refused" {
	cat >prog.c <<-'C'
		#include <sys/sdt.h>
		volatile long total;
		#undef _SDT_NOP
		#define _SDT_NOP .byte 0x11
		int main(void)
		{
			__asm__ volatile(".byte 0x48, 0xb8, 1, 2, 3" ::: "rax");
			STAP_PROBE(shop, sale);
			__asm__ volatile(".byte 5, 6, 7, 8");
		}
	C
	build gcc -O1 prog.c
	refused probe -x ./prog -D %sdt_shop:sale
	has "$err" 'not the start of an instruction'
}
