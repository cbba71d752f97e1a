# SPDX-License-Identifier: GPL-2.0-or-later
# Call graphs, on a recording whose 100 samples are known.

load ../lib/reporting

setup() {
	enter_sandbox
	stage_scene
}

@test "children count each caller once for a sample, however often it recurs" {
	rows_are '100.00% 3.00% [.] main; 87.00% 0.00% [.] walk; 73.00% 73.00% [.] leaf; 55.00% 15.00% [.] parse; 29.00% 9.00% [.] render' \
		-g none -s sym
	rows_are '73.00% [.] leaf; 15.00% [.] parse; 9.00% [.] render; 3.00% [.] main' --no-children -g none -s sym
}

@test "graph draws shares of the total, and fractal shares of the parent" {
	ok kperf report --no-children -c chief
	same "$(body "$out")" '    60.00%  scene          [.] leaf
            |
            ---leaf
               |
               |--40.00%--parse
               |          walk
               |          main
               |
                --20.00%--render
                          walk
                          main'
	graph=$(body "$out")
	graph=${graph/40.00/66.67}
	ok kperf report --no-children -c chief -g fractal
	same "$(body "$out")" "${graph/20.00/33.33}"
}

@test "flat and folded list whole stacks, from either end" {
	rows_are '60.00% chief; 40.00%; leaf; parse; walk; main; 20.00%; leaf; render; walk; main' \
		--no-children -s comm -c chief -g flat
	rows_are '60.00% chief; 40 main;walk;parse;leaf; 20 main;walk;render;leaf' \
		--no-children -s comm -c chief -g folded,caller,count
	rows_are '60.00% 60.00% chief; 40000 leaf;parse;walk;main; 20000 leaf;render;walk;main' \
		-s comm -c chief -g folded,callee,period
}

@test "a threshold, a limit or --percent-limit hides the small branches" {
	for option in -gfolded,21 -gfolded,0,1 '-gfolded --percent-limit=21'; do
		# shellcheck disable=SC2086 # it may be two options
		rows_are '60.00% chief; 40.00% leaf;parse;walk;main' --no-children -s comm -c chief $option
	done
	ok kperf report --no-children -c chief -g fractal,50
	has "$out" '--66.67%--parse'
	has "$out" '--33.33%--[...]'
	lacks "$out" render
}

@test "address keeps the places in one function apart" {
	rows_are '73.00% [.] leaf; 73 leaf' --no-children -s sym -S leaf --max-stack 1 -g folded,count,function
	line=scene.c:$(line_of leaf scene.c)
	rows_are "73.00% [.] leaf; 61 leaf $line; 12 leaf $line" --no-children -s sym -S leaf --max-stack 1 -g folded,count,address
}

@test "--max-stack keeps the innermost frames in either order" {
	rows_are '60.00% 60.00% chief; 40 parse;leaf; 20 render;leaf' -s comm -c chief --max-stack 2 -g folded,count
	rows_are '60.00% 60.00% [.] leaf; 40.00% 0.00% [.] parse; 20.00% 0.00% [.] render' -s sym -c chief --max-stack 2 -g none
}

@test "each style is printed as perf prints it" {
	needs_perf
	for style in graph fractal folded none graph,10 fractal,20 graph,callee fractal,callee folded,count graph,period; do
		prints_as_perf report --stdio --children -g $style
	done
	for style in graph fractal flat flat,10 folded,caller graph,0.5,caller,address; do
		prints_as_perf report --stdio --no-children -g $style
	done
	prints_as_perf report --stdio -s sym
	prints_as_perf report --stdio --no-children --max-stack 2
}

@test "an unknown style is refused" {
	for style in tree graph,101 graph,1,2x; do
		misused report -g $style
		has "$err" "'${style##*,}'"
	done
}
