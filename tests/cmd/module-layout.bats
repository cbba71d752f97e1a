# SPDX-License-Identifier: GPL-2.0-or-later
# A module whose .plt lies between its sections of code. The loader has made it 0x300 bytes long.

load ../lib/reporting
load ../lib/elf

START=ffff800001000000

setup() {
	enter_sandbox
	needs_tool clang
	needs_tool ld.lld
	needs_tool python3
	cat >extra.s <<-'END'
		.macro function name
		.type \name, %function
		\name: .fill 16, 4, 0xd503201f
		.size \name, 64
		.endm
		.text
		function early
		.section .plt, "ax"
		.byte 0
		.section .text.unlikely, "ax"
		.balign 4
		function late
		function last
		.data
		.type counter, %object
		counter: .fill 256, 4, 0
		.size counter, 1024
	END
	clang --target=aarch64-linux-gnu -c extra.s
	ld.lld -r --build-id=sha1 -o extra.ko extra.o
}

# One sample in early, two in the .plt, three in late and four in last.
stage_module() { # [SECTION_LINE]...
	python3 "$TOP/tests/fixtures/stage-samples.py" >perf.data <<-END
		arch aarch64
		event cycles 0 0
		build-id $(build_id extra.ko) $PWD/extra.ko ${*@Q}
		task 10 10 0 chief
		map 0xffff800008000000 0x100000 0xffff800008000000 [kernel.kallsyms]_text
		map 0x$START 0x2000 0 $PWD/extra.ko
		$(printf "sample 0x$START+%s\n" 4 0x50 0x50 0x344 0x344 0x344 0x384 0x384 0x384 0x384)
	END
}

names_are() { rows_are "$1" -F sample,sym "${@:2}"; } # ROWS [OPTION]...
PLACED='4 [k] last; 3 [k] late; 2 [k] 0xffff800001000050; 1 [k] early'

@test "the recorded sections place a module's symbols" {
	stage_module $START "$START .text" 'ffff800001000040 .plt' 'ffff800001000340 .text.unlikely'
	names_are "$PLACED"
	ok kperf script -F sym,symoff,ip
	has "$out" 'late+0x4'
	ok kperf inject -b -i perf.data -o again.data
	names_are "$PLACED" -i again.data
}

@test "the sections of another load place its code too" {
	stage_module ffff800002000000 'ffff800002000000 .text' 'ffff800002000340 .text.unlikely'
	names_are "$PLACED"
}

@test "without them, code after the .plt has no name, and a note says why" {
	stage_module
	names_are '4 [k] 0xffff800001000384; 3 [k] 0xffff800001000344; 2 [k] 0xffff800001000050; 1 [k] early'
	has "$err" "it is not known where the kernel put the module's code"
}

@test "the recorded boot's kallsyms places it" {
	stage_module
	lines 'ffff800008000000 T _text' 'ffff800008000010 T _etext' "$START t early"$'\t[extra]' \
		$'ffff800001000340 t late\t[extra]' >list
	names_are "$PLACED" --kallsyms list
}
