# SPDX-License-Identifier: GPL-2.0-or-later
# Inlined frames, source lines, and the names of C++ and Rust.

load ../lib/reporting

setup() {
	needs_sampling
	enter_sandbox
}

@test "inlined functions are frames of their own, unless --no-inline" {
	use faults-gcc
	record_faults inlines
	has "$(stacks)" '20 inner (inlined);middle (inlined);by_inlines;main;'
	has "$(stacks --no-inline)" '20 by_inlines;main;'
	rows_are '20 [.] by_inlines; 20 inner (inlined);middle (inlined);by_inlines' \
		-F sample,sym -S by_inlines --no-children -g folded,count --max-stack 3
	rows_are '20 [.] by_inlines; 20 by_inlines;main' \
		-F sample,sym -S by_inlines --no-children -g folded,count --max-stack 2 --no-inline
}

@test "each frame has the line of its call" {
	for build in faults-gcc faults-clang; do
		use $build
		record_faults inlines
		ok kperf script -F ip,sym,srcline -S by_inlines --max-stack 4
		same "$(grep -o 'faults.c:[0-9]*' <<<"$out" | head -4)" \
			"$(for mark in store inner middle main; do echo "faults.c:$(line_of $mark faults.c)"; done)"
		rows_are "20 faults.c:$(line_of store faults.c)" -F sample,srcline -S by_inlines --no-children -g none
	done
}

@test "frame-pointer stacks show inlined functions with --inline" {
	use inlined
	ok kperf record -e cpu-clock:u -g "$program"
	matches "$(stacks)" '^[0-9]+ outer;main;'
	matches "$(stacks --inline)" '^[0-9]+ inner \(inlined\);outer;main;'
}

@test "C++ names are qualified, inlined or not" {
	for build in garden-gcc garden-clang; do
		use $build
		record_faults
		has "$(stacks)" '20 garden::Bed<int>::dig (inlined);garden::(anonymous namespace)::sow (inlined);garden::Gardener::work;main;'
		matches "$(stacks --no-demangle)" '20 _ZN6garden3BedIiE3digEv \(inlined\);[^;]*;_ZN6garden8Gardener4workEi;main;'
		rows_are '20 [.] garden::Gardener::work' -F sample,sym --no-children -g none -S garden::Gardener::work
	done
}

@test "Rust names are qualified, inlined or not" {
	use orchard
	record_faults
	has "$(stacks)" '20 <orchard::trees::Pear>::pick (inlined);orchard::trees::harvest;orchard::main;'
	matches "$(stacks --no-demangle --no-inline)" '20 _RNv[^;]*7orchard5trees7harvest;'
}

@test "lines and inlined frames are llvm-symbolizer's" {
	needs_tool llvm-symbolizer
	for build in faults-gcc faults-clang garden-gcc garden-clang orchard; do
		use $build
		record_faults inlines
		all_agree lines 2 --dsos $build
	done
}
