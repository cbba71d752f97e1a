# SPDX-License-Identifier: GPL-2.0-or-later
# What is special to probes on arm64: its instructions, its jump tables and pointer authentication.
# guest: 6.12-arm64-16k max,pauth-impdef=on

load ../lib/guest
load ../lib/probing
load ../lib/latency
load ../lib/latency-cases

functions_named() { readelf -sW "$program" | awk -v prefix="^$1" '$8 ~ prefix { print $8 }'; } # PREFIX

@test "each instruction that kperf takes for a uprobe is hit" {
	use instructions
	mapfile -t names < <(functions_named taken_)
	same ${#names[@]} 11
	trace "${names[@]/%/+4}"
	same "$status" 0
	for name in "${names[@]}"; do same "$name: $(count "$out" ":${name}[_0-9]*:")" "$name: 3"; done
}

@test "the others are refused, and so is a place between an exclusive load and its store" {
	use instructions
	mapfile -t names < <(functions_named refused_)
	same ${#names[@]} 9
	for name in "${names[@]}"; do
		refused probe -x "$program" -D "$name+4"
		has "$err" 'a uprobe cannot take'
	done
}

@test "a return is counted after an exclusive pair, and before a retaa" {
	use instructions
	try kperf trace -x "$program" --probe refused_exclusive%return --probe refused_retaa%return -- timeout 60 "$program"
	same "$status $(count "$out" refused_exclusive) $(count "$out" refused_retaa)" '0 3 3'
}

@test "lines, inlined copies and returns behind a jump table" {
	for build in gcc-O2 clang-O2 clang-O0; do
		use cases-$build
		trace note=note "sixth=cases.c:$(line_of sixth cases.c)" "result=choose%return value=\$retval"
		same "$status" 0
		count_agrees note
		count_agrees sixth
		agrees result
	done
}

@test "a line whose marker lies after its inlined copy is counted once" {
	use generated-4
	ok kperf trace -x "$program" --probe marked=part1.cc:30 -o hits -- "$program"
	at_least "$(count "$out" '^line 1 ')" 1
	same "$(grep -c ':marked' hits)" "$(count "$out" '^line 1 ')"
}

@test "values in programs with BTI and signed return addresses" {
	for build in gcc-pac clang-pac; do
		use values-$build values
		values_agree 'scalars=scalars small plain wide colour:u' 'descend=descend depth' \
			"result=descend%return below=\$retval" "named=name_of%return name=\$retval:string" \
			"locals=values.c:$(line_of filled) doubled corner.y text:string visits"
	done
}

@test "their calls are timed, with BPF and without" {
	calls_are_paired gcc-pac
	lines '[latency]' 'use-bpf = false' >.perfconfig
	calls_are_paired clang-pac
}

@test "their callers are named, or refused where the address is still signed" {
	use timed-gcc-pac prog
	timed -x ./prog serve --by caller -- ./prog requests
	same "$(groups)" "$(lines 'from_cache 5' 'from_disk 2')"
	use timed-clang-pac prog
	refused latency -x ./prog serve --by caller -- ./prog requests
	has "$err" "the caller's address is signed"
}

@test "markers have their operands and semaphores" {
	use bpf/shop shop
	ok kperf trace -esdt_shop:{bare,widths,sale,constants,globals} -e sdt_gate:guarded -- ./shop
	grep -v sdt_ <<<"$out" >truth
	for marker in bare widths sale constants globals guarded; do agrees $marker; done
}

@test "a Go program's calls are timed" {
	goroutines_are_paired go
}
