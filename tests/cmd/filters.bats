# SPDX-License-Identifier: GPL-2.0-or-later
# A filter picks rows and does not change them.

load ../lib/reporting
load ../lib/forging

setup() {
	enter_sandbox
	stage_scene
}

# A row of the report on standard input, with its call graph.
row_of() { awk -v name="$1" '/^ +[0-9.]+% .*\[\.\] / { wanted = $NF == name } wanted && NF { $1 = $1; print }'; }

@test "-S leaves Children, Self and the call graph as they are" {
	rows_are '100.00% 3.00% [.] main; 29.00% 9.00% [.] render' -g none -s sym -S main,render
	for options in -ggraph,0 -ggraph,0,callee -gfolded --max-stack=2; do
		for name in main walk parse leaf; do
			whole=$(kperf report -s sym $options | row_of $name)
			differs "$whole" ''
			same "$(kperf report -s sym $options -S $name,absent | row_of $name)" "$whole"
		done
	done
}

@test "-d counts the samples of what a binary calls" {
	lines 'event 0 chains' 'task 10 10 0 chief' "$(loaded scene)" 'map 0x5000 0x1000 0 /opt/library' \
		'samples 6 0x5010 parse+1 main+1' 'samples 1 main' 'samples 3 0x5010' | stage
	rows_are '70.00% 10.00% [.] main; 60.00% 0.00% [.] parse' -g none -s sym -d scene
	rows_are '70.00% 10.00% scene' -g none -s dso -d scene
	rows_are '10.00% [.] main' -g none -s sym -d scene --no-children
}

@test "relative shares are of the samples that count in any row" {
	rows_are '100.00% 27.27% [.] parse' -g none -s sym -S parse --percentage relative
}

@test "an inlined function keeps its row" {
	needs_sampling
	ok kperf record --call-graph dwarf,2048 -e cpu-clock:u -c 2000000 "$FIXTURES/inlined"
	whole=$(rows "$(kperf report -g none -s sym)" | grep inner)
	rows_are "$whole" -g none -s sym -S inner
}

@test "an export keeps the stacks that pass through a function, and their shares" {
	forge_shop
	ok kperf report --format folded -S parse
	same "$out" "$(lines 'shop;main;parse 10000' 'shop;main;parse;lex 40000')"
	ok kperf report --format folded -S parse --no-children
	same "$out" 'shop;main;parse 10000'
	ok kperf report --format json -S parse
	has "$out" '"samples":50,"period":50000,"whole_period":100000'
	ok kperf report --format svg -S parse
	has "$out" 'parse (50 samples, 50.00%)'
	ok kperf report --format svg -S parse --percentage relative
	has "$out" 'parse (50 samples, 100.00%)'
}
