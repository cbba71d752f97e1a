# SPDX-License-Identifier: GPL-2.0-or-later
# Staged recordings from arm64, of code with branch protection. tests/arm64 makes real ones.

load ../lib/reporting

SCENE='scene-arm64-signed'
BASE=base
base=0x10000000
KERNEL=0xffff800008010000
CHAINS=registers=0x40000000 # the link register
COPIES=copies=0x1e0000000   # x29, x30, sp and pc

setup() {
	enter_sandbox
	use $SCENE
	scene=$(lines "$(loaded $SCENE)" "define stub $BASE+0x$(llvm-objdump -d $SCENE | sed -n 's/ <imported@plt>:$//p')"
		for name in parse render walk main; do lines "define in_$name $(after_call $SCENE $name)"; done)
}

on_arm64() { lines 'arch aarch64' "event 0 $1" 'task 10 10 0 chief' "define base $base" "$scene" "${@:2}" | stage; } # EVENT_OPTION LINE...

# The lines for a sample at each of these offsets in parse: it signs the link register, stores it at 4,
# links the record at 8, calls leaf at 12, loads the record at 32, authenticates and returns.
in_parse() { for offset in "${@:2}"; do lines "${1//@/parse+$offset}"; done; } # LINES OFFSET...

@test "-g has the caller once at every instruction of a function" {
	on_arm64 $CHAINS 'registers in_walk' "$(in_parse 'samples 1 @ in_main' 0 40)" \
		'registers in_walk+0x2a000000000000' "$(in_parse 'samples 1 @ in_main' 4 8 36)" \
		"$(in_parse 'samples 1 @ in_walk in_main' 12)" \
		'registers in_parse' "$(in_parse 'samples 1 @ in_walk in_main' 16 20 24 28 32)"
	same "$(stacks)" '11 parse;walk;main'
}

@test "DWARF is right where clang's CFI is not" {
	on_arm64 $COPIES 'stack 0x7010 in_walk 0x7020 in_main 0 0' \
		"$(in_parse $'registers 0x7010 in_walk 0x7000 @\nsamples 1 @' 8)" \
		"$(in_parse $'registers 0x7000 in_walk 0x7000 @\nsamples 1 @' 12)" 'stack 0x7020 in_main 0 0' \
		"$(in_parse $'registers 0x7010 in_walk 0x7010 @\nsamples 1 @' 0 4 36 40)"
	same "$(stacks)" '6 parse;walk;main'
}

@test "-g has the caller of a leaf and of a stub, also under the kernel's frames and in every reader" {
	on_arm64 $CHAINS 'registers in_parse' 'samples 3 leaf+8 in_walk in_main' \
		'registers in_render' 'samples 1 stub in_walk in_main' 'samples 1 stub+16 in_walk in_main' \
		"samples 1 $KERNEL leaf+8 in_walk in_main"
	same "$(stacks)" "$(lines '3 leaf;parse;walk;main' '2 imported@plt;render;walk;main' '1 [unknown];leaf;render;walk;main')"
	ok kperf report --stdio --children -g none -s sym
	matches "$out" ' 50.00% +0.00% +\[.\] parse'
	ok kperf report --format folded
	has "$out" 'main;walk;parse;leaf '
}

@test "a link register that repeats the chain is a frame if the function has no record" {
	on_arm64 $CHAINS 'registers in_walk' 'samples 1 leaf in_walk in_main'
	same "$(stacks)" '1 leaf;walk;walk;main'
}

@test "a link register that is not code adds no frame, and one that was not read an unknown one" {
	on_arm64 $CHAINS 'registers 0xbad' 'samples 2 leaf in_walk in_main' 'registers 0' 'samples 1 leaf in_walk in_main'
	same "$(stacks)" "$(lines '2 leaf;walk;main' '1 leaf;[unknown];walk;main')"
}

@test "the link register in a signal frame does not double a caller" {
	on_arm64 $CHAINS 'registers sigreturn' 'samples 2 leaf in_walk in_walk in_main' 'samples 1 sigreturn+4 in_walk in_main'
	same "$(stacks)" "$(lines '2 leaf;sigreturn;[unknown];walk;main' '1 sigreturn;walk;main')"
}

@test "a signature is cleared whatever the size of an address" {
	for bits in 39 42 47 48 52; do
		base=$(((1 << bits) - 0x1000000))
		signature=$(((1 << 55) - (1 << bits)))
		on_arm64 $CHAINS "registers in_parse+$signature" "samples 1 leaf in_walk+$signature in_main"
		same "$(stacks)" '1 leaf;parse;walk;main'
		on_arm64 $COPIES "stack 0x7010 in_walk+$signature 0x7020 in_main+$signature 0 0" \
			"registers 0x7000 in_parse+$signature 0x7000 leaf" 'samples 1 leaf'
		same "$(stacks)" '1 leaf;parse;walk;main'
	done
}

@test "stubs that branch protection makes longer have their names" {
	lines 'void one(void), two(void), three(void);' 'void _start(void) { one(); two(); three(); *(void *volatile *)0 = two; }' >main.c
	lines 'void one(void) {} void two(void) {} void three(void) {}' >library.c
	arm64=(clang --target=aarch64-linux-gnu -fuse-ld=lld -nostdlib -mbranch-protection=standard)
	"${arm64[@]}" -shared -o library.so library.c
	# A stub whose address is taken starts with a landing pad.
	"${arm64[@]}" -fno-pic -no-pie -Wl,-z,pac-plt -o app main.c library.so
	plt=$BASE+0x$(readelf -SW app | sed -n 's/.* \.plt  *PROGBITS  *\([0-9a-f]*\).*/\1/p')
	on_arm64 chains "$(loaded app)" "$(for at in {32..100..4}; do lines "samples 1 $plt+$at"; done)"
	same "$(stacks)" "$(lines '6 '{two,three,one}@plt)"
}
