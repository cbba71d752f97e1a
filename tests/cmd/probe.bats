# SPDX-License-Identifier: GPL-2.0-or-later
# What probe works out from a program's symbol table, seen through -D and -F. No probe is placed.

load ../lib/common
load ../lib/elf

setup() {
	enter_sandbox
	cp "$FIXTURES"/{calls,calls-fixed,libtwin.so} .
	add=$(file_offsets calls step_add)
}

defines() { # SPEC DEFINITION...
	ok kperf probe -x ./calls -D "$1"
	same "$out" "$(lines "${@:2}")"
}

@test "a function is probed at its file offset, in the group of its binary" {
	defines step_add "p:probe_calls/step_add $PWD/calls:$add"
}

@test "the offset is right in a program that is not position independent" {
	ok kperf probe -x ./calls-fixed -D step_add
	matches "$out" '^p:probe_calls[a-z_]*/step_add '
	same "${out#* }" "$PWD/calls-fixed:$(file_offsets calls-fixed step_add)"
}

@test "a stripped library is probed through its dynamic symbols" {
	offset=$(file_offsets libtwin.so call_twin)
	strip libtwin.so
	ok kperf probe -x ./libtwin.so -D call_twin
	same "$out" "p:probe_libtwin/call_twin $PWD/libtwin.so:$offset"
}

@test "the event and the group can be named" {
	defines sum=step_add "p:probe_calls/sum $PWD/calls:$add"
	defines mine:sum=step_add "p:mine/sum $PWD/calls:$add"
}

@test "an offset is added to the function's start" {
	local starts size
	mapfile -t starts < <(objdump --disassemble=step_add --no-show-raw-insn calls | sed -n 's/^ *\([0-9a-f]*\):\t.*/\1/p')
	size=$((16#${starts[1]} - 16#${starts[0]}))
	defines "step_add+$size" "p:probe_calls/step_add $PWD/calls:$(printf %#x $((add + size)))"
}

@test "an offset inside an instruction is refused" {
	refused probe -x ./calls -D step_add+1
	has "$err" 'not the start of an instruction'
}

@test "an offset past the function's end is refused" {
	refused probe -x ./calls -D step_add+4096
	has "$err" step_add
}

@test "%return probes the return instruction, or with --uretprobe the kernel's way" {
	ret=$(objdump -d --disassemble=step_add calls | awk '/\tret/ { print "0x" $1 }')
	defines "step_add%return \$retval" "p:probe_calls/step_add__return $PWD/calls:${ret%:} retval=%ax"
	ok kperf probe -x ./calls --uretprobe -D "step_add%return \$retval"
	same "$out" "r:probe_calls/step_add__return $PWD/calls:$add retval=\$retval"
}

@test "raw arguments are passed on" {
	defines "step_add %di who=\$comm w=+8(%si):u32" \
		"p:probe_calls/step_add $PWD/calls:$add %di who=\$comm w=+8(%si):u32"
}

@test "a glob gives each function its own event" {
	defines 'step_*' "p:probe_calls/step_add $PWD/calls:$add" \
		"p:probe_calls/step_label $PWD/calls:$(file_offsets calls step_label)"
}

@test "static functions of one name get an event each" {
	mapfile -t twins < <(file_offsets calls twin)
	defines twin "p:probe_calls/twin $PWD/calls:${twins[0]}" "p:probe_calls/twin_1 $PWD/calls:${twins[1]}"
}

@test "--merge gives them one event" {
	mapfile -t twins < <(file_offsets calls twin)
	ok kperf probe -x ./calls --merge -D twin
	same "$out" "$(lines "p:probe_calls/twin $PWD/calls:"{"${twins[0]}","${twins[1]}"})"
}

@test "--max-probes limits the sites" {
	refused probe -x ./calls --max-probes 1 -D twin
	has "$err" --max-probes
	ok kperf probe -x ./calls --max-probes=2 -D twin
	same "$(count "$out")" 2
}

@test "-F lists functions, and --filter picks among them" {
	ok kperf probe -x ./calls -F
	has_line "$out" main
	has_line "$out" twin
	lacks "$out" sink
	ok kperf probe -x ./calls -F --filter 'step_*'
	same "$out" "$(lines step_add step_label)"
	ok kperf probe -x ./calls -F --filter 'step_* & !*add'
	same "$out" step_label
}

@test "an unknown function is refused with a near match" {
	refused probe -x ./calls -D step_dad
	has "$err" "'step_dad'"
	has "$err" "'step_add'"
	empty "$out"
}

@test "a variable is not taken for a function" {
	refused probe -x ./calls -D sink
	has "$err" sink
}

@test "malformed specs are refused" {
	for spec in '' = a= step_add+ step_add+x step_add%leave step_add+1%return 1st=step_add a-b=step_add \
		'step_add x='; do
		try kperf probe -x ./calls -D "$spec"
		matches "$status" '^(1|129)$'
		has "$err" 'kperf probe: '
		empty "$out"
	done
}

@test "a file that is missing, empty, cut short or no ELF is refused by name" {
	: >empty
	head -c 100 calls >short
	echo 'just text' >text
	mkdir folder
	for file in missing empty short text folder; do
		refused probe -x "./$file" -D main
		has "$err" "$file"
	done
}

@test "-k takes the kernel's functions and arguments from a file" {
	[[ $(uname -m) == x86_64 ]] || skip 'the image is built for x86-64'
	lines 'void _text(void) {}' 'long only_here(long count) { return count; }' 'void _etext(void) {}' >kernel.c
	gcc -g -nostdlib -static -fno-PIE -mcmodel=kernel -O1 \
		-Wl,-Ttext=0xffffffff81000000,--entry=0,--build-id -o vmlinux kernel.c
	ok kperf probe -k vmlinux -D 'only_here count'
	same "$out" 'p:probe/only_here only_here+0 count=%di:s64'
	refused probe -k vmlinux -n -a only_here
	matches "$err" 'vmlinux.* running'
}

@test "a program is not taken for a module" {
	cp calls calls.ko
	refused probe -m ./calls.ko -D step_add
	has "$err" calls.ko
}

@test "probe with nothing to do is a usage error" {
	misused probe
}
