# SPDX-License-Identifier: GPL-2.0-or-later
# A name covers each real entry exactly once: versions, aliases, IFUNCs, clones, C++, Rust and Go.
# shellcheck disable=SC2016 # $retval is for kperf

load ../lib/common
load ../lib/probing

setup() {
	enter_sandbox
	needs_uprobes
}

use_library() {
	use names
	use libnames.so
	# shellcheck disable=SC2034 # trace uses it
	workload=(./names)
}

# Runs a function on $program as it is, and again without its DWARF.
with_and_without_dwarf() {
	"$@"
	strip -g "$program"
	rm -rf .debug
	echo 'without DWARF'
	"$@"
}

has_symbol() { matches "$(nm "$program")" " $1"; }

@test "a symbol version picks one function, and the bare name covers both" {
	use_library
	with_and_without_dwarf counts_agree fetch_new=fetch@@NAMES_2 fetch_old=fetch@NAMES_1 fetch=fetch
	strip libnames.so
	counts_agree fetch_new=fetch@@NAMES_2 fetch_old=fetch@NAMES_1 fetch=fetch
}

@test "an unknown version is refused" {
	use_library
	refused probe -x "$program" -D fetch@NAMES_3
	has "$err" NAMES_3
}

@test "two versions or aliases at one address fire once" {
	use_library
	with_and_without_dwarf counts_agree store=store greet=greet_weak
	trace 'greet*'
	same "$(count "$out")" "$(count "$(truth greet)")"
}

@test "an IFUNC counts calls, not runs of its resolver" {
	use_library
	with_and_without_dwarf counts_agree measure=measure
	ok kperf probe -x "$program" -D measure
	same "$(cut -d: -f3 <<<"$out" | sort)" \
		"$(for name in measure_plain measure_fast; do offset_of "$program" $name; done | sort)"
}

@test "so does an IFUNC whose implementations have no symbols" {
	use_library
	strip libnames.so
	counts_agree measure=measure
}

@test "every listed name of a library can be probed" {
	use_library
	listed_names_are_probed '^(fetch|store|greet|measure)' 8
}

@test "a bare name covers gcc's clones, and not the pieces of a function" {
	use clones-gcc
	for symbol in 'fixed\.constprop' 'narrowed\.[a-z.0-9]*isra' 'chilly\.cold' 'halved\.part'; do
		has_symbol "$symbol"
	done
	with_and_without_dwarf counts_agree fixed=fixed narrowed=narrowed chilly=chilly halved=halved
}

@test "a function whose head is inlined and whose rest is a .part is counted once" {
	use clones-gcc
	# shellcheck disable=SC2034 # trace uses it
	workload=("$program" heads)
	counts_agree halved=halved
}

@test "a clone's parameters are right, though they have moved or become constants" {
	use clones-gcc
	values_agree 'fixed=fixed mode value' 'narrowed=narrowed value' 'chilly=chilly value'
}

@test "a result that the compiler has dropped is refused, and one that is used is right" {
	for build in gcc clang; do
		use "clones-$build"
		values_agree 'heeded=heeded%return result=$retval'
		refused probe -x "$program" -D 'ignored%return $retval'
		has "$err" 'may be optimised away'
	done
}

@test "a clone or a piece can be probed by its own name" {
	use clones-gcc
	listed_names_are_probed '\.(constprop|isra|cold|part)' 4
}

@test "a bare name covers ThinLTO's .llvm name" {
	use clones-clang
	has_symbol 'promoted\.llvm\.'
	values_agree 'promoted=promoted value'
	with_and_without_dwarf counts_agree promoted=promoted
}

cxx_names_agree() {
	counts_agree grow=geo::Shape::grow 'grow_double=geo::Shape::grow(double)' \
		'grow_like=geo::Shape::grow(geo::Shape const&, unsigned long)' other=other::grow \
		made=geo::Shape::Shape 'gone=geo::Shape::~Shape' 'show=geo::Shape::show() const' \
		twice=geo::twice 'twice_long=geo::twice<long>' open=geo::Box::open \
		'open_char=geo::Box<char>::open' 'hidden=(anonymous namespace)::hidden'
}

cxx_operators_agree() {
	counts_agree 'plus=geo::Shape::operator+' 'call=geo::Shape::operator()' \
		'index=geo::Shape::operator[]' 'shift=geo::Shape::operator<<' 'modulo=geo::Shape::operator%' \
		'times=geo::Shape::operator*' 'equal=geo::Shape::operator=='
}

@test "C++ overloads, templates and constructors: g++" {
	use shapes-gcc
	with_and_without_dwarf cxx_names_agree
}

@test "C++ overloads, templates and constructors: clang++" {
	use shapes-clang
	with_and_without_dwarf cxx_names_agree
}

@test "C++ operators" {
	use shapes-gcc
	with_and_without_dwarf cxx_operators_agree
}

@test "C++ values: this, a base class, a reference and an inlined method" {
	for build in gcc clang; do
		use "shapes-$build"
		values_agree 'grow_int=geo::Shape::grow(int) by this->sides this->serial' \
			'grow_like=geo::Shape::grow(geo::Shape const&, unsigned long) n=like->sides' \
			'made=geo::Shape::Shape sides' 'nudge=geo::Shape::nudge step'
	done
}

@test "a thunk is no further call, and types in a name may be spelt either way" {
	for build in gcc clang; do
		use "shapes-$build"
		counts_agree turn=Both::turn 'text=mixed::Both::operator const char*' \
			'typed=::mixed::typed<unsigned>'
		counts_agree 'turn=non-virtual thunk to mixed::Both::turn()'
	done
}

@test "in a method, a member hides a global of its name" {
	use shapes-gcc
	values_agree 'turn=mixed::Both::turn level'
}

@test "a small struct is read from where the function returns it" {
	for build in gcc clang; do
		use "shapes-$build"
		values_agree 'pair=mixed::make<mixed::Pair>%return $retval.first'
		refused probe -x "$program" -D 'mixed::make<mixed::Floats>%return $retval.first:x32'
		has "$err" 'floating-point register'
		ok kperf probe -x "$program" -D 'mixed::make<mixed::Owner>%return $retval.first'
		has "$out" ' first=+0(%ax):s32'
	done
}

@test "every listed C++ name can be probed, and so can a mangled one" {
	use shapes-gcc
	with_and_without_dwarf listed_names_are_probed '::' 20
	counts_agree grow_double=_ZN3geo5Shape4growEd
}

@test "event names are legal, short enough and unique" {
	use shapes-gcc 'a program+with-a.name-that-is-far-too-long-to-be-the-name-of-a-group-in-tracefs'
	ok kperf probe -x "$program" -D 'geo::*'
	legal_events
	at_least "$(count "$out")" 20
	trace 'geo::a_namespace*'
	same "$(count "$out")" 2
}

@test "a misspelt C++ name gets a near match" {
	use shapes-gcc
	refused probe -x "$program" -D geo::Shape::gorw
	has "$err" geo::Shape::grow
	refused probe -x "$program" -D mixed::turn
	has "$err" "'mixed::Both::turn'"
}

rust_agrees() {
	values_agree 'deposit=ledger::bank::deposit amount fee' \
		'split=ledger::bank::split first=shares.0 second=shares.1' \
		'withdraw=ledger::bank::Account::withdraw self->balance amount'
	with_and_without_dwarf counts_agree deposit=ledger::bank::deposit show=ledger::bank::show \
		withdraw=ledger::bank::Account::withdraw \
		'audit=<ledger::bank::Account as ledger::bank::Audit>::audit'
	listed_names_are_probed '^<?ledger::' 5
}

@test "Rust paths in the legacy mangling" {
	use ledger-legacy
	has_symbol _ZN6ledger4bank7deposit17h
	rust_agrees
}

@test "Rust paths in the v0 mangling" {
	use ledger-v0
	has_symbol '_R[A-Za-z0-9_]*6ledger4bank7deposit'
	rust_agrees
}

@test "Go functions and methods" {
	for build in tally tally-no-dwarf; do
		use "$build"
		counts_agree add=main.add 'pointer=main.(*T).M' value=main.T.V
		listed_names_are_probed '^main\.' 5
	done
}

@test "Go arguments" {
	use tally
	values_agree 'add=main.add a b' 'pointer=main.(*T).M t->count step'
}

@test "Go lines and globals" {
	use tally
	values_agree "sum=tally.go:$(line_of sum tally.go) total"
	values_agree 'sum=main.add:2 main.total'
	values_agree "add=tally.go:$(($(line_of sum tally.go) - 2)) a b"
	ok kperf probe -x "$program" -L main.add
	matches "$out" ' 2 +.say\("sum'
}

@test "a Go function that restarts to grow its stack is counted once" {
	for build in tally tally-no-dwarf; do
		use "$build"
		counts_agree deep=main.deep
	done
}

@test "a return probe does not crash a Go program" {
	for build in tally tally-no-dwarf; do
		use "$build"
		trace 'deep=main.deep%return'
		if ((status)); then
			matches "$err" '^kperf trace: .*Go'
			absent truth
		else
			count_agrees deep
			has_line "$(<truth)" 'deep depth=0'
			err_lacks 'fatal error'
		fi
	done
}
