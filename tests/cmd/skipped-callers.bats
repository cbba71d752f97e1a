# SPDX-License-Identifier: GPL-2.0-or-later
# The callers that a chain of frame pointers skips, and what stands for those that are lost.

load ../lib/reporting

setup() {
	[[ $(uname -m) == x86_64 ]] || skip 'the code is for x86-64'
	enter_sandbox
}

# In the chain and in the copy, a function's name stands for the return address of its call.
mends_to() { # STACK CHAIN COPY
	gcc -shared -nostdlib -o links "$SOURCES/links.s"
	lines 'event 0 copies=0' 'task 10 10 0 chief' "$(loaded links | sed -E '/_back /!s/^define /&start_/; s/_back / /')" \
		"stack $3" "samples 1 $2" | stage
	strip -w -N '*_back' links
	same "$(stacks)" "1 $1"
}

@test "the caller of a frameless function above the leaf is found in the copy" {
	mends_to 'leaf;small;caller;main' 'leaf small main' '0 small 0 caller 0 main'
	mends_to 'leaf;small;small;caller;main' 'leaf small main' '0 small 0 start_small+7 0 caller 0 main'
	mends_to 'leaf;small;other;small;caller;main' 'leaf small small main' '0 small 0 other 0 small 0 caller 0 main'
}

@test "an address that an earlier call may have left names no caller" {
	mends_to 'leaf;small;[unknown];main' 'leaf small main' 'small 0 other small 0 caller 0 main'
	mends_to 'leaf;small;[unknown];main' 'leaf small main' 'small 0 other'
}

@test "a caller beyond the copy is unknown" {
	mends_to 'large;[unknown];main' 'large main' 0
	mends_to 'small;large;[unknown];main' 'small main' '0 large'
	mends_to 'leaf;large;[unknown];main' 'leaf large main' '0 large'
}

@test "nothing is added to a function that has a frame, or to the end of a chain" {
	mends_to 'modest;modest;caller;main' 'modest modest caller main' 0
	mends_to 'leaf;main;small' 'leaf main small' '0 main 0 small'
}

@test "a recursive function keeps each level before it has made its frame" {
	mends_to 'leaf;leaf;leaf;main' 'start_leaf leaf main' 'leaf 0 leaf 0 main'
}

@test "a large leaf, the function that a signal interrupted, and the vdso have no false caller" {
	needs_sampling
	cat >p.c <<-'C'
		#include <signal.h>
		#include <time.h>
		#define KEEP __attribute__((noipa))
		volatile int total;
		KEEP void large(void) { volatile char bytes[1024]; for (int i = 0; i < 100000; i++) bytes[i % 1024] = i; }
		KEEP void caught(int number) { for (int i = 0; i < 100000; i++) total++; }
		KEEP void ask(void) { struct timespec now; for (int i = 0; i < 3000; i++) clock_gettime(CLOCK_MONOTONIC, &now); }
		KEEP void all(void) { large(); raise(SIGUSR1); ask(); total++; }
		int main(void) { signal(SIGUSR1, caught); for (int i = 0; i < 500; i++) all(); }
	C
	gcc -O1 -fno-omit-frame-pointer -momit-leaf-frame-pointer -o p p.c
	ok kperf record -g -e cpu-clock:u ./p
	matches "$(stacks -S large | head -1)" '^[0-9]+ large;\[unknown\];main'
	lacks "$(stacks)" '__restore_rt;all'
	empty "$(stacks | grep -E 'clock_gettime[^;]*;all')"
	matches "$(stacks --dsos '[vdso]' | head -1)" ';clock_gettime[^;]*;ask;all;main'
}

@test "the caller of a PLT stub is found" {
	use scene
	stub=$BASE+0x$(llvm-objdump -d scene | sed -n 's/ <imported@plt>:$//p')
	lines 'event 0 copies=0' 'task 10 10 0 chief' "$(loaded scene)" 'stack render+1' "samples 1 $stub main+1" | stage
	matches "$(stacks)" '^1 imported@plt;render;'
}

@test "Go's leaves have their callers without DWARF" {
	needs_sampling
	needs_tool go
	needs_tool go-recent
	cat >p.go <<-'GO'
		package main
		var pages [200][4096]byte
		//go:noinline
		func leaf(page int) { pages[page+10][0] = 1 }
		//go:noinline
		func large(page int) byte { var bytes [2048]byte; bytes[page] = 1; pages[page+110][0] = 1; return bytes[page/2] }
		//go:noinline
		func caller() { for page := 0; page < 50; page++ { leaf(page); large(page) } }
		func main() { caller() }
	GO
	for go in go go-recent; do
		for flags in '' '-s -w'; do
			GOCACHE=$FIXTURES/../go-cache CGO_ENABLED=0 ok $go build -o p -ldflags="$flags" p.go
			for how in fp dwarf; do
				ok kperf record -e page-faults:u -c 1 -m 4096 --call-graph $how ./p
				for leaf in main.leaf main.large; do
					matches "$(stacks -S $leaf)" "^[0-9]+ $leaf;main.caller;main.main;runtime.main;runtime.goexit(.abi0)?$"
				done
			done
		done
	done
}
