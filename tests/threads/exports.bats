# SPDX-License-Identifier: GPL-2.0-or-later
# The exports resolve, sort, format and compress on every CPU, under ThreadSanitizer.

load ../lib/reporting

@test "each export of many stacks with inlined frames is what one CPU gives" {
	needs_tool strace
	(($(nproc) > 1)) || skip 'with one processor, most threads are not started'
	{
		echo 'event 0 chains'
		for pid in 10 11; do
			cp "$FIXTURES/inlined" "inlined-$pid"
			lines "fork $pid $pid" "task $pid $pid 0 task-$pid" "$(loaded "inlined-$pid")"
			lines 'samples 1 outer+'{0..39}' outer+'{1..24}' main+'{1..10}
		done
	} | stage
	for command in 'report --format '{pprof,folded,svg,html,firefox,perfetto} 'script --format jsonl -F +srcline' 'report --format json'; do
		read -ra command <<<"$command"
		strace -qq -e trace=clone,clone3 -e signal=none -o clones "$KPERF" "${command[@]}" -q >threaded
		has "$(<clones)" CLONE_THREAD
		taskset -c 0 "$PLAIN_KPERF" "${command[@]}" -q >plain
		same_file threaded plain
	done
	at_least "$(grep -c '"frames":\[[0-9]' plain)" 19200
	has "$(grep -m 1 '"inlined":true' plain)" '"function":"inner"'
}
