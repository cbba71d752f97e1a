# SPDX-License-Identifier: GPL-2.0-or-later
# What each release wrote still opens. tests/stored/make says how it was made.

load ../lib/common

for_each_release() { # FUNCTION
	local set
	for set in "$TOP"/tests/stored/*.tar.gz; do
		cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")" || return
		tar -xzf "$set" --no-same-owner
		HOME=$PWD "$1"
	done
}

has_eight_steps() { # RECORDING
	ok kperf report -q -i "$1" --no-children -g none -F sample,dso,sym,srcline
	matches "$(rows "$out")" $'(^|\n)8 relic \\[\\.\\] step relic\\.c:2[0-9]'
	ok kperf script -i "$1" -F trace
	same "$(grep -o 'number=.*' <<<"$out" | xargs)" "$(echo number={1..8})"
}

recordings() {
	for file in *.data; do
		ok kperf script -i "$file" -F comm,tid,time,event,trace
		same "$out" "$(<"$file.txt")"
	done
	for file in whole compressed stream killed; do has_eight_steps $file.data; done
	ok kperf report -i whole.data
	has "$out" '[.] generated_loop'
	ok kperf report -q -i module.data -F sample,dso,sym
	same "$(rows "$out")" '1 [kperf_dial] [k] dial_get'
	[[ -e fields.data ]] || return 0
	has "$(<fields.data.txt)" 'tag="FULL" small=-9 ratio=2.5'
	for name in older newer; do
		ok kperf report -q -i $name.data -F sample,sym
		same "$(rows "$out")" "8 [.] $name"
	done
	[[ -e nameless.data ]] || return 0
	ok kperf report -q -i nameless.data --format folded
	same "$out" 'nameless;_start;step 8'
	[[ -e calls.trace ]] || return 0
	ok kperf trace -i calls.trace -o -
	matches "$out" ' open\(filename: "/tmp/perf-[0-9]+\.map", flags: WRONLY\|CREAT.* write\(fd: 3</tmp/perf-[0-9]+\.map>, .* = 26$'
	[[ -e counts.stat ]] || return 0
	ok kperf stat -x, report -i counts.stat
	matches "$err" $'^1,,syscalls:sys_enter_open,.*\n1,,syscalls:sys_enter_getpid,.*\n[1-9][0-9]+,ns,duration_time,'
	[[ -e has-labels ]] || return 0
	for file in whole compressed stream; do
		ok kperf script --format jsonl -i $file.data
		matches "$out" '^\{"host":"stored","labels":\{"service_name":"relic"\},"recorded_at":"2'
	done
}

cache() {
	ok kperf buildid-cache --list
	has_line "$out" "$(kperf buildid-list -i relic) /root/set/relic"
	ok kperf probe --cache --list
	has "$out" 'sdt_relic:stepped=stepped'
	has "$out" 'kept=step number'
	ok kperf probe -x relic -D 'step number'
	has "$out" 'number=%di:s64'
	[[ -e split ]] || return 0
	for name in split shrunk; do
		ok kperf probe -x $name -D 'step number'
		has "$out" 'number=%di:s64'
	done
	ok kperf buildid-cache --purge /root/set/{split-link,shrunk}
	empty "$(kperf buildid-cache --list | grep -E '/(split|shrunk|shared)$')"
}

archive() {
	rm -r .debug
	for file in archive.tar.*; do
		has_eight_steps "$file"
		ok kperf report -i "$file"
		has "$out" '[.] generated_loop'
	done
}

@test "stored recordings are read whole, with their symbols" {
	for_each_release recordings
}

@test "a stored cache gives its entries, probes and debug information" {
	for_each_release cache
}

@test "a stored archive is reported with an empty HOME" {
	for_each_release archive
}
