# SPDX-License-Identifier: GPL-2.0-or-later
# Hits that the kernel misses. Each read of $COG has 50 calls of cog_descend() in progress.

load ../lib/guest

setup() { enter_sandbox && insmod "$COG_KO"; }

# One of the same name in another group comes first, and must not be taken for it.
add_small_probe() {
	lines 'r:other/back kperf_cog:cog_get' 'r8:theirs/back kperf_cog:cog_descend' >>"$TRACING/kprobe_events"
}

@test "a return probe has room for many calls in progress" {
	ok kperf stat -x, --module "$COG_KO" --probe cog_descend%return -- cat "$COG"
	matches "$err" '^50,,probe:cog_descend__return,'
}

@test "each command fails with the misses of its own run" {
	add_small_probe
	refused stat -x, -e other:back,theirs:back -- cat "$COG"
	has "$err" $'\n8,,theirs:back,'
	has "$err" 'missed 42 hits of theirs:back'
	err_lacks 'of other:back'
	refused trace -q -e theirs:back -- cat "$COG" "$COG"
	has "$err" 'missed 84 hits of theirs:back'
	refused record -q -e theirs:back -- cat "$COG"
	has "$err" 'missed 42 hits of theirs:back'
	ok kperf report --stdio
	has_line "$out" '# Total Lost Samples: 42'
	ok kperf stat -e theirs:back -- true
	ok kperf stat --inexact -e theirs:back -- cat "$COG"
	has "$err" 'warning: the kernel missed 42 hits'
}

@test "so does top" {
	add_small_probe
	while sleep 0.1; do read -r _ <"$COG"; done &
	local reader=$!
	try kperf top --stdio -e theirs:back -d 0.5 --iterations 2
	kill "$reader"
	same "$status" 1
	matches "$err" 'missed [1-9][0-9]* hits of theirs:back'
}

@test "misses add up over the loads of a module" {
	add_small_probe
	refused stat -e theirs:back -- sh -c "cat $COG; rmmod kperf_cog; sleep 0.5; insmod $COG_KO; sleep 0.5; cat $COG"
	has "$err" 'missed 84 hits of theirs:back'
}

@test "a temporary probe that is hit inside another is named" {
	refused stat --module "$COG_KO" --probe 'cog_get teeth' -e "$(
		echo 'p:theirs/copy copy_from_kernel_nofault' >>"$TRACING/kprobe_events"
		echo theirs:copy
	)" -- cat "$COG"
	matches "$err" 'missed [0-9]+ hits? of theirs:copy.*another probe was running'
}
