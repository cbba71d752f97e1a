# SPDX-License-Identifier: GPL-2.0-or-later
# Samples whose user frames come later, in a record of their own. tests/debian13 has real ones.
# shellcheck disable=SC2086 # a variable may hold several options

load ../lib/reporting

# The lines of standard input follow an event and a task. K is in the kernel, and D marks a cookie.
stage_deferred() {
	{
		lines 'event cpu-clock 1 0 chain' 'define K 0xffffffff81000010' 'define D -640' 'task 10 10 0 chief'
		cat
	} | python3 -S "$TOP/tests/fixtures/stage-samples.py" >perf.data
}

# A line for each sample: its frames' addresses.
chains() { kperf script -F ip "$@" | awk 'NF { line = line sep $1; sep = " "; next } line { print line; line = sep = "" }'; }

two_threads() {
	stage_deferred <<-'END'
		sample K chain=K,D,0xc00c1e01
		task 10 11 1 aide
		sample 0x3000 chain=D,0xc00c1e02
		record 22 2 0xc00c1e02 2 0x3000 0x4000
		task 10 10 0
		sample K+1 chain=K+1,D,0xc00c1e01
		task 10 10 1
		record 22 2 0xc00c1e01 2 0x1000 0x2000
	END
	JOINED=$(lines 'ffffffff81000010 1000 2000' '3000 4000' 'ffffffff81000011 1000 2000')
}

@test "each sample gets the frames of its cookie, and keeps its place" {
	two_threads
	ok chains
	same "$out" "$JOINED"
	err_lacks 'never came'
	for command in 'report --stdio' 'report --format folded' 'report --format json' 'data convert --to-json -'; do
		ok kperf $command
		lacks "$out" c00c1e
	done
	has "$out" '"0x2000"'
	ok kperf script -D
	has "$out" '00000000c00c1e01 (cookie)'
	has "$out" 'PERF_RECORD_CALLCHAIN_DEFERRED(IP, 0x2): 10/11: 0xc00c1e02'
}

@test "inject writes whole chains, which a perf without deferred ones reads" {
	needs_perf
	two_threads
	ok kperf inject -o whole.data
	same "$(chains -i whole.data)" "$JOINED"
	lacks "$(kperf report --stats -i whole.data)" DEFERRED
	perf_ok script -F ip -i whole.data
	same "$(xargs <<<"$out")" "$(xargs <<<"$JOINED")"
}

@test "frames that never came, are another thread's or follow an exec are left out, and counted" {
	stage_deferred <<-'END'
		sample K chain=K,D,0xc00c1e01
		record 3 0x2000 I:10 I:10 8s:next
		sample K+1 chain=K+1,D,0xc00c1e01
		record 22 2 0xc00c1e01 1 0x1000
		sample 0x3000 chain=D,0xc00c1e02
		sample K+2 chain=K+2,D,0xc00c1e03
		task 10 11 0
		record 22 2 0xc00c1e03 1 0x5000
		sample K+3 chain=K+3,D,0xc00c1e04
		record 22 2 0xc00c1e04 1000 0x6000
	END
	ok chains
	same "$out" "$(lines ffffffff81000010 'ffffffff81000011 1000' 3000 ffffffff81000012 ffffffff81000013)"
	for command in script report 'inject -b -o out.data' 'data convert --to-json -'; do
		ok kperf $command
		same "$(count "$err" 'the user stack never came for 4 of 5 samples')" 1
		lacks "$out." c00c1e
	done
}

@test "a thread that sleeps through many others' chains gets its own" {
	python3 -S "$TOP/tests/fixtures/extreme.py" long_deferral 40000 >perf.data
	ok kperf report -q --format folded
	err_lacks 'never came'
	same "$(chains | uniq -c | xargs)" '1 a000 b000 40000 c000 d000'
}

@test "only a recording can defer" {
	misused record --call-graph dwarf,defer true
	misused record --call-graph fp,defer,defer true
	misused record --wall --call-graph fp,defer true
	has "$err" 'only for a recording'
}
