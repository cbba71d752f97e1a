# SPDX-License-Identifier: GPL-2.0-or-later
# --focus, --ignore and --hide, in every view and export.

load ../lib/reporting

setup() {
	enter_sandbox
	stage_scene
}

self_is() { rows_are "$1" --no-children -g none -s sym "${@:2}"; }

folded_is() { # 'STACK COUNT; ...' OPTION...
	ok kperf report --format folded "${@:2}"
	same "$(sort <<<"$out")" "${1//, /$'\n'}"
}

@test "--focus keeps and --ignore drops a sample by any of its frames" {
	self_is '40.00% [.] leaf; 15.00% [.] parse' --focus '^par'
	self_is '72.73% [.] leaf; 27.27% [.] parse' --focus '^par' --percentage relative
	self_is '9.00% [.] render; 3.00% [.] main; 1.00% [.] leaf' --ignore walk
	self_is '32.00% [.] leaf' --focus walk --ignore parse
	self_is '60.00% [.] leaf; 15.00% [.] parse; 9.00% [.] render' --focus 'parse|render'
	# The callers and callees of what matches keep their rows, unlike under -S.
	rows_are '29.00% 0.00% [.] main; 29.00% 9.00% [.] render; 20.00% 20.00% [.] leaf; 20.00% 0.00% [.] walk' \
		-g none -s sym --focus render
}

@test "--hide counts a function for its nearest caller that is left" {
	self_is '55.00% [.] parse; 29.00% [.] render; 12.00% [.] walk; 4.00% [.] main' --hide leaf
	self_is '87.00% [.] walk; 13.00% [.] main' --hide 'leaf|parse|render'
	self_is '73.00% [.] leaf; 15.00% [.] parse; 9.00% [.] render' --hide main
	self_is '55.00% [.] walk' --focus parse --hide 'leaf|parse'
	self_is '55.00% [.] parse' --hide leaf -S parse
}

@test "a pattern also matches the name of a binary, but not its folder" {
	no_rows --ignore '^scene$'
	no_rows --hide '^scene$'
	no_rows --focus "${PWD##*/}/"
	self_is '100.00% [.] main' --focus scene --hide '^(leaf|parse|render|walk)$'
}

@test "every export has the same stacks" {
	options=(--focus walk --ignore render --hide 'walk|parse')
	folded_is 'aide;main 15000, aide;main;leaf 12000, chief;main;leaf 40000' "${options[@]}"
	for format in json svg; do
		kperf report --format $format -o all.out
		kperf report --format $format -o some.out "${options[@]}"
		at_least "$(grep -cw leaf some.out)" 1
		at_least "$(grep -ow render all.out | wc -l)" $(($(grep -ow render some.out | wc -l) + 1))
		at_least "$(grep -ow walk all.out | wc -l)" $(($(grep -ow walk some.out | wc -l) + 1))
	done
	differs "$(kperf report --format html)" "$(kperf report --format html --hide walk)"
	ok kperf report --format pprof -o p.gz "${options[@]}"
	same "$(gzip -dc p.gz | grep -aoE 'leaf|parse|render|walk' | sort -u)" leaf
}

@test "script, diff and annotate have them" {
	same "$(stacks --focus parse --hide walk)" "$(lines '40 leaf;parse;main' '15 parse;main')"
	ok kperf diff -q --ignore 'parse|render' --hide leaf perf.data perf.data
	same "$(grep -oE '[0-9.]+%.*\[\.\] [a-z]+' <<<"$out" | awk '{ print $1, $NF }')" "$(lines '12.00% walk' '4.00% main')"
	ok kperf annotate --stdio -n --focus render leaf
	has "$out" '(20 samples'
}

@test "script has no address of a hidden function beside its caller's name" {
	ok kperf script -G -F ip,sym --hide leaf -S parse -c chief
	same "$(sort -u <<<"$out" | tr -s ' ')" "$(kperf script -F ip,sym --focus leaf -c chief | grep -m1 parse | tr -s '\t ' ' ')"
}

@test "what needs stacks says that there are none" {
	mv perf.data stacks.data
	lines 'event 0' 'task 1 1 0 app' "$(loaded scene)" 'samples 1 leaf' | stage
	for option in -x --ignore-callees=walk; do
		refused report $option
		has "$err" 'Record with -g'
	done
	no_rows --focus main
	has "$err" 'matched no frame in perf.data, for which no stacks were taken'
	for option in --fail-above=5 --format=html; do
		refused diff --focus leaf $option stacks.data perf.data
		has "$err" 'stacks.data has stacks and perf.data has none'
	done
}

@test "they see inlined functions where those are shown" {
	cat >inlines.c <<-'END'
		volatile int sink;
		static inline __attribute__((always_inline)) void inner(void) { sink = 1; }
		__attribute__((noinline)) void outer(void) { inner(); }
		int main(void) { outer(); return sink; }
	END
	gcc -O1 -g -fcf-protection=none -o inlines inlines.c
	lines 'event 0 chains' 'task 1 1 0 app' "$(loaded inlines)" 'samples 3 outer main+1' 'samples 1 main' | stage
	folded_is 'app;main;outer;inner 3000' --inline --focus inner
	folded_is 'app;main 1000, app;main;outer 3000' --inline --hide inner
	folded_is 'app;main 1000, app;main;inner 3000' --inline --hide outer
	same "$(stacks --inline --ignore inner)" '1 main'
}

@test "a pattern that matches nothing is pointed out, and a bad one is refused" {
	for option in --focus --ignore --hide; do
		ok kperf report $option prase
		has "$err" "$option 'prase' matched no frame"
		misused report $option 'a('
		has "$err" "$option takes a regular expression, not 'a('"
		misused script $option ''
	done
}
