# SPDX-License-Identifier: GPL-2.0-or-later
# Streams that are replayed a window at a time. unit/replay.c has their order and their bounds.

load ../lib/common
load ../lib/recording

# About 50 MB for 1.5 s.
LARGE=(-q -e cpu-clock:u -F 4000 --call-graph dwarf)

setup() {
	needs_perf
	enter_sandbox
	cp "$FIXTURES/spin" spin
}

@test "a large pipe gives what the same bytes give from a file, compressed or not" {
	local compression
	for compression in '' -z; do
		kperf record "${LARGE[@]}" $compression -o - ./spin 1000 | cat >saved
		kperf script -i saved >from-file
		kperf script -i <(cat saved) >from-pipe
		same_file from-pipe from-file
		has "$(head -n 1000 from-pipe)" heavy_loop
	done
}

@test "a running perf record does not have to wait while the reader's output is blocked" {
	{ perf record "${LARGE[@]}" -o - ./spin 1500 && : >recorded; } | kperf script |
		{ wait_until test -e recorded && cat; } >text
	at_least "$(grep -c cpu-clock text)" 3000
}

@test "a binary that is made while perf records into the pipe has its symbols" {
	perf record -q -e cpu-clock:u -o - sh -c 'sleep 0.1; cp spin fresh; ./fresh 100' |
		kperf report --stdio -d fresh >text
	has "$(<text)" heavy_loop
}
