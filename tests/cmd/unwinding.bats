# SPDX-License-Identifier: GPL-2.0-or-later
# Stacks that are unwound from copies, in programs without frame pointers.

load ../lib/reporting

BUILDS=(faults-gcc faults-clang) # the second is linked by lld

# The most frequent stack that starts in FUNCTION, with its count, must match REGEX up to main.
stack_is() { # FUNCTION REGEX
	matches "$(stacks --no-inline -S "$1" | head -1)" "^$2;main;.*;_start$"
}

@test "a deep stack is unwound to its root" {
	needs_sampling
	for build in "${BUILDS[@]}"; do
		use "$build"
		record_faults recursion
		stack_is touch '20 touch(;by_recursion){10}'
	done
}

@test "a stack goes on through a signal frame" {
	needs_sampling
	for build in "${BUILDS[@]}"; do
		use "$build"
		record_faults signal
		stack_is touch '20 touch;handler;[^;]+;.*(raise|gsignal);by_signal'
	done
}

@test "the code that a handler returns to has its own name" {
	needs_sampling
	gcc -O2 -static -fno-builtin -Wl,--build-id -o static "$SOURCES/faults.c"
	FIXTURES=$PWD use static copy
	record_faults signal
	stack_is touch '20 touch;handler;__restore_rt;.*;by_signal'
}

@test "a stack goes on from the vdso" {
	needs_sampling
	[[ $(uname -m) == x86_64 ]] || skip 'only here does time() run in the vdso'
	use faults-gcc
	record_faults vdso
	matches "$(stacks --dsos '[vdso]' | head -1)" '^2[01] [^;]*time;by_vdso;main;.*;_start$'
}

# Registers are sp and ip. A stub pushes its number, and the start of the table one more word.
@test "a stack goes on from each instruction of a PLT stub" {
	[[ $(uname -m) == x86_64 ]] || skip 'the stubs are those of x86-64'
	for build in scene scene-lld; do
		use $build
		plt=$BASE+0x$(readelf -SW $build | sed -n 's/.* \.plt  *PROGBITS  *\([0-9a-f]*\).*/\1/p')
		callers="$(after_call $build render) 0 $(after_call $build walk 2) 0 $(after_call $build main) 0 0"
		{
			lines 'event 0 copies=0x180' 'task 10 10 0 chief' "$(loaded $build)"
			for place in '16 ' '22 ' '27 7 ' '0 7 ' '6 7 7 '; do
				lines "registers 0x7000 $plt+${place%% *}" "stack ${place#* }$callers" "samples 1 $plt+${place%% *}"
			done
		} | stage
		same "$(stacks)" "$(lines '3 imported@plt;render;walk;main' '2 [unknown];render;walk;main')"
	done
}

# Registers are x29, x30, sp and pc. Each function but leaf saves the first two.
on_arm64() { # LINE...
	lines 'arch aarch64' 'event 0 copies=0x1e0000000' 'task 10 10 0 chief' "$(loaded scene-arm64)" \
		"define in_parse $(after_call scene-arm64 parse)" "define in_render $(after_call scene-arm64 render)" \
		"define in_walk $(after_call scene-arm64 walk)" "define in_main $(after_call scene-arm64 main)" "$@" | stage
}

@test "arm64: the caller of a leaf, a prologue or a stub is in the link register" {
	use scene-arm64
	stub=$BASE+0x$(llvm-objdump -d scene-arm64 | sed -n 's/ <imported@plt>:$//p')
	on_arm64 'stack 0x7010 in_walk 0x7020 in_main 0 0' \
		'registers 0x7000 in_parse 0x7000 leaf+4' 'samples 4 leaf+4' \
		'registers 0x7000 0xbad 0x7000 in_parse' 'samples 3 in_parse' \
		"registers 0x7000 in_render 0x7000 $stub+4" "samples 2 $stub+4" \
		'stack 0x7010 in_main 0 0' 'registers 0x7000 in_walk 0x7000 render' 'samples 1 render'
	same "$(stacks)" "$(lines '4 leaf;parse;walk;main' '3 parse;walk;main' \
		'2 imported@plt;render;walk;main' '1 render;walk;main')"
}

@test "arm64: the signature of a return address is ignored" {
	use scene-arm64
	on_arm64 'stack 0x7010 in_walk+0x2a000000000000 0x7020 in_main+0x51000000000000 0 0' \
		'registers 0x7000 0 0x7000 in_parse' 'samples 1 in_parse'
	same "$(stacks)" '1 parse;walk;main'
}

# The kernel's frame holds x0 to x30, sp and pc, from its 39th word on.
@test "arm64: a stack goes on through a signal frame" {
	use scene-arm64
	on_arm64 "stack $(printf '0 %.0s' {1..68})0x7240 in_render 0x7240 leaf 0x7250 in_walk 0x7260 in_main 0 0" \
		'registers 0 sigreturn 0x7000 parse' 'samples 1 parse'
	same "$(stacks)" '1 parse;sigreturn;leaf;render;walk;main'
}

@test "perf's recording is unwound at least as far as perf does" {
	needs_sampling
	needs_perf
	use faults-gcc
	ok perf record --no-bpf-event -e page-faults:u -c 1 -m 1024 --call-graph dwarf "$program" signal
	stack_is touch '20 touch;handler;.*;by_signal'
	all_agree stacks 20
}

@test "the stack of a probe on a function's entry holds its caller" {
	needs_uprobes
	use spin
	for mode in fp dwarf; do
		ok kperf record --call-graph $mode -x "$program" --probe heavy_loop "$program" 1
		matches "$(stacks)" '^[0-9]+ heavy_loop;work;main;[^ ]*$'
	done
}
