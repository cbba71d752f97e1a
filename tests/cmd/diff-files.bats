# SPDX-License-Identifier: GPL-2.0-or-later
# diff of more than two files, and of branch stacks, on recordings that perf reads too.

load ../lib/reporting
load ../lib/forging

setup() {
	enter_sandbox
	lines 'void f1(void) {}' 'void f2(void) {}' 'void f3(void) {}' 'int f4(int n) {' 'n *= 3;' 'n += 5;' 'return n;' '}' >app.c
	gcc -g -shared -nostdlib -o app app.c
	mapped=$(loaded app)
}

staged() { # FILE EVENT_WORDS LINE...
	lines "event $2" 'task 10 10 0 app' "$mapped" "${@:3}" | "$FIXTURES/stage" >"$1"
}

three_files() {
	staged a 0 'samples '{'50 f1','30 f2','20 f3'}
	staged b 0 'samples '{'80 f1','110 f2','10 f3'}
	staged c 0 'samples '{'18 f1','7 f2','25 f3'}
}

table_is() { same "$(rows "$out")" "$(lines "$@")"; }

trimmed() { awk '{ sub(/ +$/, ""); print }' <<<"$out"; }

as_perf() { # OPTION...
	local ours
	ok kperf diff --no-noise "$@"
	ours=$(trimmed)
	perf_ok diff "$@"
	same "$ours" "$(trimmed | without_later_fields)"
}

@test "each further file has its columns, laid out and sorted as perf does" {
	needs_perf
	three_files
	as_perf a b c
	as_perf -o 2 -c delta -F a b c
	as_perf -o 0 -c ratio -p -F c a b
	as_perf -c wdiff:2,3 -F a b
	as_perf --time 1.030,:1.060,1.195 a b
}

@test "a row that some files lack, -b, and the noise of each file" {
	staged a 0 'samples '{'500 f1','400 f2','100 f3'}
	staged b 0 'samples '{'510 f1','490 f4'}
	staged c 0 'samples '{'600 f1','400 f2'}
	ok kperf diff -s sym -t , --noise a b c
	has_line "$out" '# Baseline/0,Delta Abs/1,Delta Abs/2,Symbol,Noise/1,Noise/2'
	table_is ',+49.00%,,[.] f4,,' '40.00,-40.00%,+0.00%,[.] f2,,~' '10.00,-10.00%,-10.00%,[.] f3,,' '50.00,+1.00%,+10.00%,[.] f1,~,'
	lines '[diff]' 'order = 2' >.perfconfig
	ok kperf diff -s sym -t , -b a b c
	table_is '50.00,+1.00%,+10.00%,[.] f1' '40.00,-40.00%,+0.00%,[.] f2'
	misused diff a b
}

@test "any side may have several runs or lack an event, and the gate takes two sides" {
	three_files
	staged faults 2 'samples 1 f1' 'event 0' 'samples 4 f1'
	ok kperf diff -s sym --no-noise -o 0 a b,c faults
	has "$out" '# Runs/1: 1 and 2.'
	has_line "$out" '#  [1] b,c'
	table_is '50.00% -10.80% +50.00% [.] f1' '30.00% +16.80% -30.00% [.] f2' '20.00% -6.00% -20.00% [.] f3'
	ok kperf diff -s sym -q -t , faults a faults
	has_line "$out" '100.00,,+0.00%,[.] f1'
	for option in --fail-above=5 --format=json --stream; do
		misused diff $option a b c
		has "$err" 'takes two sides, not 3'
	done
	misused diff --time 1,:2,:3, a b
	misused diff --time 1,: a b
	misused diff --format html -o page.html a b
	has "$err" 'a file is named with --output'
}

@test "-D prints the records of each file before the table" {
	staged a 0 'samples 2 f1'
	staged b 0 'samples 3 f1'
	ok kperf diff -D --no-noise -p a - <b
	same "$(count "$out" PERF_RECORD_SAMPLE)" 5
	has_line "$(rows "$out")" '100.00% 2000 +0.00% 3000 app [.] f1'
}

# A sample for each CYCLES that the block from line 5 to line 7 of f4 takes. f1 is always run before it.
passes() { # F1_CYCLES CYCLES...
	local cycles
	for cycles in "${@:2}"; do
		echo "branches $(line_at 7) f2 $((16 * cycles)) f1+5 $(line_at 5) $((16 * $1)) f3 f1 $((16 * 99))"
		lines 'samples 1 f4' 'branches' 'samples 1 f1'
	done
}

line_at() { objdump --dwarf=decodedline app | awk -v line="$1" -v base="$BASE" '$2 == line { print base "+" $3; exit }'; }

@test "-c cycles has the change of each block's mean, and --cycles-hist its spread" {
	staged a '0 branches' "$(passes 20 10 12 14 12)" 'samples 1 f4'
	staged b '0 branches' "$(passes 11 30 20 50 23)" "branches f4+1 f2 32 f3 f4 16" 'samples 1 f4'
	staged untimed '0 branches' 'branches f1+5 f2 0 f3 f1 0' 'samples 1 f1'
	ok kperf diff -c cycles --cycles-hist -F -t '|' a b
	# The distances are 20, 8, 36 and 11.
	table_is '55.56|[app.c:5 -> app.c:7] 18|± 33.5% ▄▁█▁|30 - 12|app|[.] f4' \
		'55.56|[app.c:4 -> app.c:4] N/A|||app|[.] f4' \
		'44.44|[app.c:1 -> app.c:1] -9|± 0.0% ▁▁▁▁|11 - 20|app|[.] f1'
	strip --strip-debug app
	ok kperf diff -c cycles -s sym -b -S f1,f4 a b a
	has_line "$(rows "$out")" '44.44% [f1+0 -> f1+5] -9 [f1+0 -> f1+5] 0 [.] f1'
	refused diff -c cycles a untimed
	has "$err" 'untimed has no branch stacks with cycles'
	for mistake in --cycles-hist '-c cycles -s comm,sym' '-c cycles -s dso' '-c cycles --noise' '--stream -p' '--stream -s sym'; do
		# shellcheck disable=SC2086 # several words
		misused diff $mistake a b
	done
}

@test "diff and annotate count the samples of a recording with branches" {
	staged a '0 branches' 'branches f2 f3 16 f2 f3 16' 'samples 3 f1' 'samples 1 f4'
	ok kperf diff -q -s sym -t , a a
	table_is '75.00,+0.00%,[.] f1' '25.00,+0.00%,[.] f4'
	ok kperf annotate -i a f1
	has "$out" '(3 samples'
}

@test "--stream pairs the hottest paths as perf does, with each loop once" {
	needs_perf
	loop="$(line_at 7) $(line_at 5)" call='f3 f1' other='f2 f4'
	staged a '0 branches' "branches $loop 80 $loop 160 $call 48" 'samples 6 f4' "branches $call 32" 'samples 2 f1'
	staged b '0 branches' "branches $loop 320 $call 48" 'samples 3 f4' "branches $other 16" 'samples 1 f4'
	ok kperf diff --stream a b
	ours=$out
	matches "$out" 'cycles: 8, hits: 75.00%.*cycles: 23, hits: 75.00%'
	perf_ok diff --stream a b
	same "$ours" "$out"
	staged plain 0 'samples 1 f1'
	refused diff --stream a plain
	has "$err" 'plain has no samples with a branch stack'
}

@test "the heading has each name of a binary that was renamed more than once" {
	for name in one two three; do
		cp app $name
		mapped=$(loaded $name)
		staged $name.data 0 'samples 5 f1'
	done
	ok kperf diff one.data two.data three.data
	has_line "$out" '# two was one'
	has_line "$out" '# two is three in three.data'
	ok kperf diff -v one.data two.data
	has_line "$out" '#  [0] one.data (Baseline)'
}
