# SPDX-License-Identifier: GPL-2.0-or-later
# Arguments and results under other calling conventions than the machine's usual one.
# shellcheck disable=SC2016,SC2034,SC2086 # $params is kperf's; trace reads $program; flags are lists

load ../lib/common
load ../lib/probing
load ../lib/values

setup() {
	enter_sandbox
	needs_uprobes
	cat >p.c <<-'C'
		#include <string.h>
		#define CALLED __attribute__((noinline, ABI))
		#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")
		struct big { long a, b, c; };
		struct odd { char a, b, c; };
		volatile int one = 1;
		void use(void *address) { KEEP(address); }
		void (*volatile show)(void *) = use;
		CALLED long many(long a, int b, char c, short d, long e, int f, long g) { return a + b + c + d + e + f + g; }
		CALLED long taken(long a, int b) { show(&a); show(&b); return a; }
		CALLED long replaced(long a, long b) { a = b; show(&a); return a; }
		CALLED long guarded(char *text) { char copy[64]; show(strcpy(copy, text)); show(&text); return 1; }
		CALLED long mixed(double x, int a, float y) { show(&x); show(&y); return a; }
		CALLED long copied(struct big big, int after) { show(&big); return after; }
		CALLED long turns(int left) { do KEEP(left); while (--left); return left; }
		CALLED struct odd odd(int a) { return (struct odd){ a, 2, 3 }; }
		CALLED long long wide(long long number) { return number * 3; }
		int main(void)
		{
			int k = one;

			KEEP(many(k, -2 * k, 3 * k, -4 * k, 5 * k, 6 * k, -7 * k));
			KEEP(taken(11 * k, -12 * k) + replaced(k, 2 * k) + guarded(k ? "hey" : 0));
			KEEP(mixed(1.5 * k, 2 * k, -3.25f * k) + copied((struct big){ k, 2, 3 * k }, 9 * k));
			KEEP(turns(3 * k) + odd(7 * k).a + (int)wide(-5000000000 * k));
			return 0;
		}
	C
}

# One run for all, since removing a probe takes the kernel a while.
parameters_are_right() {
	trace 'many $params' 'taken a b' 'replaced a b' 'copied big.c after' 'wide number' "$@"
	same "$status" 0
	for values in 'a=1 b=-2 c=3 d=-4 e=5 f=6 g=-7' 'a=11 b=-12' 'a=1 b=2' 'c=3 after=9' number=-5000000000; do
		has_line "$(arguments)" "$values"
	done
}

unoptimised_parameters_are_right() {
	parameters_are_right 'mixed $params' 'turns left'
	has_line "$(arguments)" 'x=1.5 a=2 y=-3.25'
	same "$(hits turns)" '> left=3'
}

@test "ms_abi, which gcc does not mark" {
	for flags in 'gcc -O0' 'gcc -O0 -fstack-protector-all' 'clang -O0 -pg'; do
		build $flags -DABI=ms_abi
		unoptimised_parameters_are_right
		reads 'guarded text:string' 'text="hey"'
	done
	build gcc -O2 -DABI=ms_abi
	parameters_are_right
	refused probe -x p -D 'odd%return $retval.a'
	has "$err" 'not returned whole'
	build gcc -O2 -DABI=sysv_abi
	reads 'odd%return $retval.a' a=7
}

@test "cdecl, regparm and fastcall in 32 bits" {
	needs_32_bit
	for abi in cdecl 'regparm(3)' fastcall; do
		build "$([[ $abi == 'regparm(3)' ]] && echo gcc || echo clang)" -m32 -O0 "-DABI=$abi"
		unoptimised_parameters_are_right
		build gcc -m32 -O2 "-DABI=$abi"
		parameters_are_right 'wide%return result=$retval hex=$retval:x64 one'
		has_line "$(arguments)" 'result=-15000000000 hex=0xfffffffc81ee2a00 one=1'
	done
}

@test "a 32-bit pointer is followed from a register, and refused in memory" {
	needs_32_bit
	build gcc -m32 -O2 '-DABI=regparm(3)'
	reads 'guarded text:string' 'text="hey"'
	build gcc -m32 -O2 -DABI=cdecl
	refused probe -x p -D 'guarded text:string %ax'
	has "$err" 'the kernel loads 8 bytes for a pointer'
	refused probe -x p -D 'odd%return $retval.a'
	has "$err" 'not returned whole'
}

@test "a 32-bit pointer on the stack is followed where the function has loaded it" {
	needs_32_bit
	cat >p.c <<-'C'
		struct node { struct node *next; int size; char tag[4]; } last = { 0, -2, "last" }, first = { &last, 1, "1st" };
		int total = 5;
		__attribute__((noinline)) int second(int count, struct node *node, int extra) { return node->next->size * count + extra + total; }
		__attribute__((noinline)) int changes(struct node *node, int extra) { total = 9; return extra ? node->size : 0; }
		int main(void) { return second(11, &first, -22) + changes(&first, -1) == 0; }
	C
	for flags in 'gcc -O0' 'gcc -O2' 'clang -O0' 'clang -O1 -fno-pie -no-pie'; do
		build $flags -m32
		reads 'second count node->size node->tag extra total' 'count=11 size=1 tag="1st" extra=-22 total=5'
		reads 'second node->next->size node->next->tag' 'size=-2 tag="last"'
		# The global has changed by the time the pointer is loaded.
		try kperf probe -x p -D 'changes node->size total'
		((!status)) || { has "$err" 'use --probe of kperf trace' && continue; }
		reads 'changes node->size total' 'size=1 total=5'
	done
}

@test "a home is not read before the prologue has filled it" {
	build gcc -O0 -DABI=sysv_abi
	refused probe -x p -D 'taken+4 a'
	has "$err" 'not stored yet'
}

@test "Zig, with its hidden parameters and its odd widths" {
	needs_tool zig
	cat >p.zig <<-'ZIG'
		pub const panic = @import("std").debug.no_panic;
		const Point = struct { x: i32, y: i64, z: i64 };
		noinline fn fails(a: i64, b: i32) !i64 { return if (a == 0) error.Zero else a + b; }
		noinline fn moved(from: Point, by: i5, part: f64) Point {
		    return .{ .x = from.x + by, .y = @intFromFloat(part), .z = 0 };
		}
		export fn main() c_int {
		    _ = fails(44, -55) catch 0;
		    return moved(.{ .x = 3, .y = -2, .z = 0 }, -3, 2.5).x;
		}
	ZIG
	zig build-obj -fllvm -fPIC -fno-stack-check p.zig
	gcc p.o -o p
	program=./p
	reads 'p.fails a b' 'a=44 b=-55'
	reads 'p.moved from.y by part' 'y=-2 by=-3 part=2.5'
}

@test "the operands of markers: floats, and 32 bits" {
	needs_32_bit
	rm p.c
	cat >p.c <<-'C'
		#include <sys/sdt.h>
		int total = -7;
		double part = 0.25;
		long long far = -5000000000;
		int main(int count, char **words) { STAP_PROBE4(demo, seen, count, total, far, part); }
	C
	for flags in -m64 -m32; do
		build gcc -O2 $flags -idirafter /usr/include/x86_64-linux-gnu -DSTAP_SDT_ARG_CONSTRAINT=m
		reads '%sdt_demo:seen' 'arg1=1 arg2=-7 arg3=-5000000000 arg4=0.25'
	done
}
