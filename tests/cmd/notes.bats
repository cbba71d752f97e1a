# SPDX-License-Identifier: GPL-2.0-or-later
# The closing note, which says why a profile is poor.

load ../lib/reporting

# Three samples of the four have this flaw, and one is sound.
note_is() { # CAUSE REMEDY LINE...
	lines "${EVENT:-event 0}" 'task 10 10 0 chief' "$(loaded scene)" 'samples 1 main' "${@:3}" | stage
	for command in report script; do
		ok kperf $command
		same "$(count "$err" %)" 1
		has "$err" " 75.0% $1"
		has "$err" "$2"
	done
}

setup() {
	enter_sandbox
	use scene
}

@test "a sound profile has no note" {
	stage_scene
	ok kperf report
	empty "$err"
}

@test "a stripped binary" {
	strip -o bare "$FIXTURES/faults-gcc"
	note_is 'have no symbol: a stripped binary (most in bare)' 'debug package' \
		"$(loaded "$FIXTURES/faults-gcc" "$PWD/bare")" 'samples 3 touch'
	ok kperf report -q
	empty "$err"
}

@test "a missing binary" {
	note_is 'have no symbol: the binary is not here (most in gone)' 'kperf archive' \
		'map 0x5000 0x1000 0 /opt/gone' 'samples 3 0x5010'
}

@test "another build" {
	needs_sampling
	use spin
	ok kperf record -e cpu-clock:u ./spin 50
	rm -r .debug
	use spin-rebuilt spin
	ok kperf report
	matches "$err" '[0-9]% have no symbol: only another build is here \(most in spin\)'
	has "$err" 'buildid-cache --add'
}

@test "hidden kallsyms, and another kernel" {
	note_is 'have no symbol: kallsyms was hidden from the recorder' kptr_restrict \
		'samples 3 0xffffffff81000010'
	note_is "have no symbol: that kernel's symbols are hidden or not here" --kallsyms \
		'map 0xffffffff81000000 0x1000 0xffffffff81000000 [kernel.kallsyms]_text' 'samples 3 0xffffffff81000010'
}

@test "generated code, and code in no mapping" {
	note_is 'have no symbol: generated code that no map describes' --perf-basic-prof \
		'task 2000000000 2000000000 0 runtime' 'map 0x5000 0x1000 0 //anon' 'samples 3 0x5010'
	note_is 'have no symbol: nothing is known to be mapped there' 'larger -m' 'samples 3 0x5010'
}

@test "no frame pointers, and the kernel's limit" {
	EVENT='event 0 chains'
	note_is 'have a cut stack: no frame pointers' -fno-omit-frame-pointer 'samples 3 leaf 0x1234'
	note_is 'have a cut stack: it is deeper than the kernel follows' perf_event_max_stack \
		"samples 3 leaf$(printf ' walk+1%.0s' {1..126})"
}

@test "code without unwinding tables" {
	[[ $(uname -m) == x86_64 ]] || skip 'the registers are those of x86-64'
	gcc -O1 -shared -nostdlib -fno-asynchronous-unwind-tables -o untabled "$SOURCES/scene.c"
	lines 'event 0 copies=0x1c0' 'task 10 10 0 chief' "$(loaded untabled)" \
		'registers 0x1234 0x7000 walk+4' 'stack 1 2 3 4 5 6 7 8' 'samples 3 walk+4' | stage
	ok kperf report
	has "$err" '100.0% have a cut stack: no unwinding tables'
}

@test "a stack copy that is too small" {
	needs_sampling
	use faults-gcc
	COPY=1024 record_faults recursion
	ok kperf report -S touch
	has "$err" '100.0% have a cut stack: the stack copy is too small'
	has "$err" dwarf,65528
	record_faults recursion
	ok kperf report -S touch
	empty "$err"
}

@test "a stack copy that stopped at an untouched page" {
	[[ $(uname -m) == x86_64 ]] || skip 'the code is for x86-64'
	sed 's/large, 1032/large, 16392/' "$SOURCES/links.s" | gcc -shared -nostdlib -o links -x assembler -
	for copy in '0 large_back' '0 large_back 0 0 0 0'; do
		lines 'event 0 copies=0x1c0' 'task 10 10 0 chief' "$(loaded links)" "stack $copy" \
			"registers 0 $((0x7000 - 8 * $(wc -w <<<"$copy"))) small_back" 'samples 1 small_back' | stage
		ok kperf report
		has "$err" 'stopped at a page of the stack that was never touched'
		err_lacks unwind-tables
	done
}

@test "a program with frame pointers is not told to build with them" {
	needs_sampling
	cat >p.c <<-'C'
		#include <pthread.h>
		#include <stdlib.h>
		static volatile char pages[5][1000][4096];
		__attribute__((noipa)) void touch(int set) { for (int i = 0; i < 1000; i++) pages[set][i][0] = 1; }
		__attribute__((constructor)) void first(void) { touch(0); }
		__attribute__((destructor)) void last(void) { touch(1); }
		void leaving(void) { touch(2); }
		void *thread(void *unused) { touch(3); return 0; }
		int main(void) { pthread_t id; atexit(leaving); pthread_create(&id, 0, thread, 0); touch(4); return pthread_join(id, 0); }
	C
	for flags in '' -s -static '-static -s' '-static-pie -s'; do
		# shellcheck disable=SC2086 # several words or none
		ok gcc -O0 $flags -o p p.c
		ok kperf record -e page-faults:u -c 1 -m 1024 -g ./p
		at_least "$(recorded_samples)" 4
		ok kperf report
		err_lacks 'cut stack'
	done
}

@test "a chain that the C library has cut is put down to it" {
	[[ $(uname -m) == x86_64 ]] || skip 'the code is for x86-64'
	EVENT='event 0 chains'
	gcc -shared -nostdlib -o libc.so.6 "$SOURCES/links.s"
	cp libc.so.6 own
	theirs=$(BASE=0x20000000 loaded libc.so.6 | grep -E '^map |^define small_back ')
	ours=$(BASE=0x30000000 loaded own | grep -E '^map |^define (other|large)_back ')
	note_is 'have a cut stack: the C library keeps no' 'Record with --call-graph dwarf' "$theirs" "$ours" \
		'samples 3 other_back small_back'
	note_is 'have a cut stack: no frame pointers' -fno-omit-frame-pointer "$theirs" "$ours" \
		'samples 3 small_back large_back'
}

@test "the remedy is that of the runtime which the process has mapped" {
	EVENT='event 0 chains'
	for pair in libjvm.so:-XX:+PreserveFramePointer node:--perf-basic-prof libpython3.12.so.1.0:'-X perf' \
		python3:'-X perf'; do
		note_is 'have a cut stack' "${pair#*:}" "map 0x5000 0x1000 0 /opt/${pair%%:*}" 'samples 3 leaf 0x1234'
		err_lacks -fno-omit-frame-pointer
	done
	note_is 'have a cut stack' -fno-omit-frame-pointer 'map 0x5000 0x1000 0 /opt/nodes' 'samples 3 leaf 0x1234'
	EVENT='event 0'
	note_is 'have no symbol' DumpPerfMapAtExit 'task 2000000000 2000000000 0 java' \
		'map 0x5000 0x1000 0 /opt/libjvm.so' 'map 0x7000 0x1000 0 //anon' 'samples 3 0x7010'
}

@test "or that of the program's compiler" {
	EVENT='event 0 chains'
	for row in 'orchard rust_eh_personality force-frame-pointers=yes' 'tally main.main CGO_CFLAGS'; do
		read -r fixture function remedy <<<"$row"
		use "$fixture"
		note_is 'have a cut stack' "$remedy" 'task 20 20 0 other' \
			"$(loaded "$fixture" | grep -E "^map |^define $function ")" "samples 3 $function 0x1234"
		err_lacks 'Build with -f'
	done
}

@test "a program is no runtime for having its name" {
	EVENT='event 0 chains'
	for name in node python3; do
		cp scene $name
		note_is 'have a cut stack' -fno-omit-frame-pointer "map 0x5000 0x1000 0 $PWD/$name" 'samples 3 leaf 0x1234'
	done
	for pair in node:--perf-basic-prof python3:perf_jit; do
		needs_tool "${pair%:*}"
		program=/usr/bin/${pair%:*}
		# Debian's node is only a launcher for this library.
		library=$(ldd "$program" | awk '/libnode/ { print $3 }')
		note_is 'have a cut stack' "${pair#*:}" "map 0x5000 0x1000 0 $(realpath "${library:-$program}")" 'samples 3 leaf 0x1234'
	done
}

@test "DWARF stacks pass Python's trampolines, as the remedy for it promises" {
	[[ $(uname -m) == x86_64 ]] || skip 'the code is for x86-64'
	needs_sampling
	cat >p.c <<-'C'
		#include <stdio.h>
		#include <string.h>
		#include <sys/mman.h>
		#include <unistd.h>
		static volatile char pages[50][4096];
		static void touch(void) { for (int i = 0; i < 50; i++) pages[i][4095] = 1; }
		int main(void)
		{
			void *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			memcpy(code, "\x48\x83\xec\x08\xff\xd7\x48\x83\xc4\x08\xc3", 11);
			char map[40];
			sprintf(map, "/tmp/perf-%d.map", getpid());
			FILE *file = fopen(map, "w");
			fprintf(file, "%lx b py::f\n", (unsigned long)code);
			fclose(file);
			((void (*)(void (*)(void)))code)(touch);
			return puts(map) < 0;
		}
	C
	gcc -O1 -o p p.c
	ok kperf record -e page-faults:u -c 1 -m 4096 --call-graph dwarf ./p
	rm "$out"
	matches "$(stacks -S touch)" '^[0-9]+ touch;py::f;main;.*_start$'
}

@test "a C program that names Rust's folders is not taken for Rust" {
	EVENT='event 0 chains'
	lines 'const char *folder = "/library/core/src/";' 'int leaf(void) { return 0; }' \
		'int main(void) { return leaf(); }' >finder.c
	gcc -O0 -Wl,--build-id -o finder finder.c
	note_is 'have a cut stack' -fno-omit-frame-pointer 'task 20 20 0 other' \
		"$(loaded finder | grep -E '^map |^define leaf ')" 'samples 3 leaf 0x1234'
}

@test "fibers have no note, unless they lack frame pointers" {
	[[ $(uname -m) == x86_64 ]] || skip 'the fibers are for x86-64'
	needs_sampling
	gcc -D_GNU_SOURCE -O0 -o linked "$SOURCES/fibers.c"
	gcc -D_GNU_SOURCE -O2 -fomit-frame-pointer -o unlinked "$SOURCES/fibers.c"
	note_of() { kperf record -q -e page-faults:u -c 1 -m 4096 "$@" && { kperf report -S touch >/dev/null; } 2>&1; }
	for kind in ucontext planted called zero filler launched looped switched topmost; do
		same "$kind$(note_of -g ./linked $kind)" $kind
		same "$kind$(note_of --call-graph dwarf,512 ./unlinked $kind)" $kind
	done
	empty "$(note_of --call-graph dwarf,1024 ./unlinked signalled)"
	has "$(note_of -g ./unlinked zero)" '100.0% have a cut stack: no frame pointers'
}

@test "a stack that ends where Go changes stacks has no note" {
	use tally
	for function in runtime.mcall runtime.systemstack.abi0 runtime.morestack.abi0; do
		lines 'event 0 chains' 'task 10 10 0 chief' "$(loaded tally | grep -E "^map |^define ($function|main.main) ")" \
			"samples 3 main.main $function+8" | stage
		ok kperf report
		empty "$err"
	done
}
