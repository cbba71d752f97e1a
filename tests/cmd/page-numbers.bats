# SPDX-License-Identifier: GPL-2.0-or-later
# Every number of the page equals that of the text: of report, of annotate and of diff.

load ../lib/common
load ../lib/browsing
load ../lib/forging
load ../lib/recording

# Code without a symbol has a row for each address in the text, and one for each binary in the page.
named_rows() { grep -vE '\|(0x[0-9a-f]+|0+|\[[^|]*\])$' | sort; }

# Notes that the page's table, after the steps so far, must equal the text that has these options.
expect_as() { # OPTION...
	step "functions ${#cases[@]}.rows"
	cases+=("$(printf '%q ' "$@")")
}

# Makes a page with these options, and opens it.
open_page() { # OPTION...
	ok kperf report --format html -o "${#cases[@]}.html" "$@"
	step "open ${#cases[@]}.html"
	expect_as "$@"
}

compare_all() {
	local number range
	browse 0.html "${steps[@]}"
	range=$out
	for number in "${!cases[@]}"; do
		eval "ok kperf report -q --children -g none -t $'\t' -F overhead,overhead_children,dso,sym -s dso,sym ${cases[number]/RANGE/$range}"
		same "$(named_rows <"$number.rows")" "$(sed -n 's/^ *//; s/ *$//; s/ *\t */|/g; s/|\[.\] /|/p' <<<"$out" | named_rows)"
	done
}

expect_range_as() { # OPTION...
	step 'value document.querySelector("#chips [title^=--time]").title'
	expect_as RANGE "$@"
}

@test "Self and Total are the text's, with inlined functions and under every filter" {
	needs_sampling
	cp "$FIXTURES/inlined" .
	ok kperf record --call-graph dwarf,4096 -e cpu-clock -c 250000 -o dwarf.data ./inlined
	ok kperf record -g -e cpu-clock -c 250000 -o fp.data ./inlined
	open_page -i dwarf.data
	step 'pick outer'
	step 'click #hide'
	expect_as -i dwarf.data --hide '^outer$'
	step back
	step 'pick inner (inlined)'
	step 'click #focus'
	expect_as -i dwarf.data --focus '^inner$' --percentage relative
	step 'click #of-all'
	expect_as -i dwarf.data --focus '^inner$'
	step 'open #'
	step 'drag #tracks @ 20% 25 to @ 70% 25'
	expect_range_as -i dwarf.data
	step 'open #inline=off'
	expect_as -i dwarf.data --no-inline
	open_page -i dwarf.data --hide '^outer$' --max-stack 1
	open_page -i dwarf.data --max-stack 1
	open_page -i dwarf.data --hide '^outer$'
	open_page -i fp.data
	ok kperf report --format html -i fp.data --embed all -o embedded.html
	step 'open embedded.html'
	expect_as -i fp.data
	open_page -i fp.data --inline
	open_page -i fp.data -i dwarf.data
	compare_all
	# The time of inner is Self of the function that it is inlined in.
	matches "$(<0.rows)" '^[1-9][0-9]+\.[0-9]+%\|[0-9.]+%\|inlined\|outer.*.0\.00%\|[1-9][0-9.]+%\|inlined\|inner \(inlined\)'
}

@test "they are the text's for waits, which a range cuts, and two events of one name stay apart" {
	build_mill mill.c cc
	python3 "$TOP/tests/fixtures/stage-samples.py" >perf.data <<-END
		event wall-time 1 0 weight
		task 10 10 0 app
		map 0x100000 0x10000 0 $PWD/mill
		time 1100000000
		sample 0x100000+$(address_of mill grind) period=100000000 weight=3
		time 1400000000
		sample 0x100000+$(address_of mill leaf) period=300000000 weight=1
	END
	open_page
	step 'drag #tracks @ 20% 25 to @ 60% 25'
	expect_range_as
	lines 'event 0' 'event 0' 'samples 2 0x10' 'use 0' 'samples 3 0x10' | "$FIXTURES/stage" >two.data
	ok kperf report -i two.data --format html -o two.html
	compare_all
	differs "$(<0.rows)" "$(<1.rows)"
	browse two.html 'text #summary' 'focus #event' 'press ArrowDown' 'text #summary'
	matches "$out" '^3 samples of cpu-clock.*2 samples of cpu-clock[^ ]* #2 '
}

@test "they are the text's for functions of one name, halves that round to even, and a chain without the sample's function" {
	needs cc
	echo 'static void twin(void) {} void *one = twin;' >one.c
	echo 'static void twin(void) {} void *two = twin; void caller(void) {}' >two.c
	cc -shared -fPIC -o twins one.c two.c
	local twins caller
	mapfile -t twins < <(nm twins | awk '$3 == "twin" { print "0x" $1 }')
	caller=$(address_of twins caller 1)
	python3 "$TOP/tests/fixtures/stage-samples.py" >perf.data <<-END
		event cpu-clock 1 0 chain
		task 10 10 0 app
		map 0x100000 0x10000 0 $PWD/twins
		sample 0x100000+${twins[0]} chain=-512,0x100000+${twins[0]},0x100000+$caller
		$(for _ in {1..5}; do echo "sample 0x100000+${twins[1]} chain=-512,0x100000+$caller"; done)
		task 10 11 0 other
		$(for _ in {1..26}; do echo "sample 0x100000+$caller chain=-512,0x100000+$caller"; done)
	END
	open_page
	step 'select #thread = tid:10'
	expect_as --tid 10 --percentage relative
	step 'click #of-all'
	expect_as --tid 10
	step 'open #'
	step 'pick twin'
	step 'click #ignore'
	step 'functions ignored.rows'
	open_page -c app
	compare_all
	same "$(<0.rows)" "$(lines '81.25%|100.00%|twins|caller' '15.62%|15.62%|twins|twin' '3.12%|3.12%|twins|twin')"
	same "$(<ignored.rows)" "$(lines '96.30%|100.00%|twins|caller' '3.70%|3.70%|twins|twin')"
}

@test "the shares of instructions are annotate's" {
	needs_sampling
	cp "$FIXTURES/inlined" .
	ok kperf record -e cpu-clock:u -c 250000 ./inlined
	ok kperf report --format html --embed asm -o out.html
	ok kperf annotate --stdio --no-source --percent-type global-period outer
	local text
	text=$(sed -nE 's/^ *([0-9.]+) *: +([0-9a-f]+):.*/\1%|\2/p' <<<"$out" | grep -v '^0\.00')
	browse 'out.html#view=source' 'pick outer' 'text #code-rows tr'
	same "$(grep -oE '^[0-9.]+%\|[0-9a-f]+' <<<"$out")" "$text"
}

@test "a comparison joins copies and renamed programs, marks noise as the text does, and keeps its names when narrow" {
	lines 'cpu-clock|100|shop-1.0|'{'400|main|gone','200|main|grew.isra.0','100|main|grew.isra.0|grew.cold','290|main|same','10|main|?'} |
		forge before.data shop-1.0
	lines 'cpu-clock|200|store|'{'600|main|grew.constprop.1','300|main|same','80|main|new','20|main|?'} | forge after.data store
	ok kperf diff --format html --output out.html before.data after.data
	mkdir old new
	local run
	for run in 1 2 3 4; do
		lines 'cpu-clock|100|app|'{"$((run * 1000))|main|varies",'1000|main|steady','6000|main|rest'} | forge old/$run.data
		lines 'cpu-clock|100|app|'{"$((run * 1000 + 500))|main|varies",'3000|main|steady','6000|main|rest'} | forge new/$run.data
	done
	ok kperf diff --format html --output runs.html old new
	ok kperf diff --format html -S grew --output filtered.html before.data after.data

	step 'text #title, #note-list li:last-child' 'before.data → after.data' 'shop-1.0 is compared with store, and shown by that name.'
	step 'press b'
	step drawn all store main 'gone|grew|same ~'
	step 'colour 3 10' blue
	step 'colour 3 40' red
	step 'colour 3 90' pale
	step 'hover 3 40' 'grew|store · program|30.00% → 60.00% of all · 300 µs → 600 µs in 300 → 600 samples|30.00% → 60.00% self|+30.00%'
	step 'functions single.rows'
	step 'size 380 700'
	step 'value [...document.querySelectorAll("#rows .name")].every(cell => cell.clientWidth > 120)' true
	step 'open filtered.html'
	step 'text #base' "Shares are of all 1.00 ms → 1.00 ms in 1,000 → 1,000 samples; the command's filters left 30.00% → 60.00%."
	step 'open runs.html'
	step 'functions runs.rows'
	play out.html

	changes() { kperf diff -q -s sym -t '|' --noise "$@" | sed -E 's/ *\| */|/g; s/^[^|]*\|([^|]*)\|\[.\] ([^|]*)\|? *(~?)/\1 \3|\2/; s/ \|/|/' | named_rows; }
	same "$(cut -d '|' -f 1,6 single.rows | grep -v main | sed 's/−/-/' | named_rows)" "$(changes before.data after.data)"
	same "$(cut -d '|' -f 1,6 runs.rows | grep -v main | sed 's/−/-/' | named_rows)" "$(changes old new)"
	matches "$(<runs.rows)" ' ~\|[^[:cntrl:]]*varies'
}

@test "a comparison pairs events with other modifiers" {
	needs_sampling
	ok kperf record -c 1 -e minor-faults:u -e page-faults:u -o old.data true
	ok kperf record -c 1 -e page-faults:uH -o new.data true
	ok kperf diff --format html --output out.html old.data new.data
	browse out.html 'value document.getElementById("event").length' 'text #summary'
	matches "$out" '^1.[1-9][0-9]* → [1-9][0-9]* samples of page-faults:u '
}
