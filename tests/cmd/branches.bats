# SPDX-License-Identifier: GPL-2.0-or-later
# Reports on branch stacks and LBR call stacks. corpus.bats has recordings of real CPUs.

load ../lib/reporting

setup() {
	enter_sandbox
	use scene
}

# The flags are 1 if mispredicted and 2 if not, 4 in a transaction, 8 for an abort, and 16 for each cycle.
stage_branches() {
	stage <<-END
		event 0 chains branches
		task 10 10 0 chief
		$(loaded scene)
		branches parse+4 leaf 82 walk+4 parse 34 main+4 walk 49
		samples 6 leaf+7 parse+9 walk+9 main+9
		branches parse+4 leaf 113 walk+4 parse 34 main+4 walk 62
		samples 2 leaf+7 parse+9 walk+9 main+9
		task 10 11 0 aide
		branches leaf+18 parse+9 162 parse+4 leaf 82
		samples 3 parse+9 walk+9 main+9
	END
}

@test "a recording of branches is reported by branch, as perf does" {
	stage_branches
	rows_are '11 [.] parse [.] leaf; 8 [.] main [.] walk; 8 [.] walk [.] parse; 3 [.] leaf [.] parse' -F sample,symbol_from,symbol_to
	has "$out" '# Event count (approx.): 30'
	rows_are '8 [.] leaf; 3 [.] parse' --no-branch-stack --no-children -g none -F sample,sym
	rows_are '11 [.] leaf; 11 [.] parse; 8 [.] walk' -b -F sample,sym
	needs_perf
	perf_ok report --stdio -n
	same "$(rows "$(kperf report -n)" | sort)" "$(rows "$out" | sort)"
}

@test "the keys of a branch" {
	stage_branches
	rows_are '22 N; 8 Y' -F sample,mispredict
	rows_are '28 . .; 2 T A' -F sample,in_tx,abort
	rows_are '9 5; 8 2; 8 3; 3 10; 2 7' -F sample,cycles
	rows_are '3 [.] leaf+0x12 [.] parse+0x9; 3 [.] parse+0x4 [.] leaf+0' -F sample,addr_from,addr_to -c aide
	ok kperf report -F sample,srcline_from,srcline_to -c aide
	matches "$(rows "$out")" "3 scene.c:[0-9]+ scene.c:$(line_of leaf scene.c)"
}

@test "--total-cycles gives each block the cycles of the branch that ends it" {
	stage_branches
	# In parse 6 * 5 + 2 * 7, in walk 8 * 2, and in leaf 3 * 10.
	ok kperf report --total-cycles
	same "$(rows "$out" | cut -d' ' -f1-4,8)" "$(lines '48.89% 44 29.41% 5 scene' '33.33% 30 58.82% 10 scene' '17.78% 16 11.76% 2 scene')"
	has "$out" "[scene.c:$(line_of leaf scene.c) -> scene.c:"
	same "$(count "$(kperf report --total-cycles -q --percent-limit 30)")" 2
	stage_scene
	refused report --total-cycles
}

@test "the closing note of blocks and streams counts every sample without a symbol" {
	lines 'event 0 branches' 'task 1 1 0 app' "$(loaded scene)" 'branches leaf+9 walk 16 walk+1 leaf 16' 'samples 1 leaf' 'samples 3 0x5000' | stage
	ok kperf report --total-cycles
	has "$err" '75.0% have no symbol'
	ok kperf diff --stream perf.data perf.data
	has "$err" '75.0% have no symbol'
}

@test "shares under a filter are of all branches" {
	stage_branches
	rows_are '10.00% [.] leaf; 10.00% [.] parse' -s symbol_from -c aide
	rows_are '26.67% [.] main' -s symbol_from --hide parse
	for option in --symbols --focus; do rows_are '26.67% [.] main; 26.67% [.] walk' -s symbol_from $option walk; done
	rows_are '36.67% [.] parse; 10.00% [.] leaf' -s symbol_from --ignore walk
	lines 'event 0 branches' 'task 1 1 0 app' "$(loaded scene)" 'branches main walk 0' 'samples 1 leaf' | stage
	rows_are '100.00% app [.] walk' -s comm,sym -S main
	no_rows -S leaf
}

@test "--branch-history shows the path to a sample, with the predictions and cycles on that path" {
	stage_branches
	ok kperf report --branch-history -g folded,count -S leaf
	same "$(sed -nE 's/ scene.c:[0-9]+//g; s/;/; /gp' <<<"$out")" '8 leaf; leaf (predicted:75.0%); parse (cycles:5); parse; walk (cycles:2); walk (predicted:25.0% abort:25.0%); main (cycles:3); parse (calltrace); walk (calltrace); main (calltrace)'
	ok kperf report -g folded,count,branch -S parse --max-stack 3
	has_line "$out" '3 parse;parse;leaf (cycles:10)'
}

@test "what needs branches is refused without them" {
	stage_scene
	for option in -b --branch-history; do
		refused report $option
		has "$err" 'has no branch stacks. Record with -b or -j.'
	done
	misused report -s symbol_from
	has "$err" 'symbol_from is for a report on branches'
	misused report -b --format svg
}

@test "an event without branches is not left out in silence" {
	lines 'event 0 branches' 'event 2' 'task 1 1 0 app' "$(loaded scene)" 'samples 2 leaf' 'use 0' 'branches main walk 0' 'samples 1 walk' | stage
	rows_are '1 [.] main N/A' -F sample,symbol_from,mispredict
	has "$err" 'page-faults has no branch stacks, and is left out'
}

# The ring has 4 slots. The frame pointers lead nowhere.
stage_lbr() { # [LINE]
	stage <<-END
		event 0 lbr
		${1-}
		task 10 10 0 chief
		$(loaded scene)
		slot 2
		branches walk+2 walk 0 walk+1 walk 0 main+1 walk 0
		samples 1 walk+3 0x5000
		slot 0
		branches parse+1 leaf 0 walk+3 parse 0 walk+2 walk 0 walk+1 walk 0
		samples 2 leaf+1 0x5000
		task 10 11 0 aide
		samples 4 leaf+1 0x5000
	END
}

@test "an LBR call stack is the sample's stack, in every view" {
	stage_lbr
	same "$(stacks)" "$(lines '6 leaf;parse;walk;walk;walk' '1 walk;walk;walk;main')"
	rows_are '100.00% 14.29% [.] walk; 85.71% 85.71% [.] leaf; 85.71% 0.00% [.] parse; 14.29% 0.00% [.] main' -s sym -g none
	ok kperf report --format folded
	has_line "$out" 'aide;walk;walk;walk;parse;leaf 4000'
	needs_perf
	prints_as_perf report --stdio --no-children
}

@test "--stitch-lbr takes the outer calls from the same thread's previous sample" {
	stage_lbr 'feature 28 1 =branches =4'
	same "$(stacks --stitch-lbr)" "$(lines '4 leaf;parse;walk;walk;walk' '2 leaf;parse;walk;walk;walk;main' '1 walk;walk;walk;main')"
	stage_lbr
	refused report --stitch-lbr
	has "$err" "needs the size of the CPU's LBR"
}
