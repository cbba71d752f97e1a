# SPDX-License-Identifier: GPL-2.0-or-later
# kperf latency on a module whose waits are known, on the kernel's tracepoints and on a program.

load ../lib/guest
load ../lib/latency
load ../lib/latency-cases
load ../lib/probing

setup() {
	enter_sandbox
	lines '[latency]' 'use-bpf = true' >.perfconfig
}

JOBS_KO=$MODULES/kperf-jobs.ko
SUBMIT=/sys/module/kperf_jobs/parameters/submit
TICKS=/sys/module/kperf_jobs/parameters/ticks
# Two short calls by the shell, and a long one by its child.
WORK=(sh -c "echo 4 0 >$SUBMIT; echo 4 0 >$SUBMIT; /bin/echo 7 200 >$SUBMIT")

@test "a module's calls are timed with their values, callers and stacks, in the command's tasks only" {
	insmod_and_freeze "$JOBS_KO"
	while sleep 0.3; do echo 1 0 >$SUBMIT; done &
	local other=$!
	for method in --bpf --no-bpf; do
		timed $method -m "$JOBS_KO" 'jobs_submit job->length job->name:string' jobs_descend --by comm,caller \
			--slower-than 590ms -g -- "${WORK[@]}"
		same "$(groups)" "$(lines 'echo jobs_descend 2' 'echo jobs_set 1' 'echo jobs_submit 1' 'sh jobs_descend 4' 'sh jobs_set 2' 'sh jobs_submit 2')"
		same "$(jq -r '.slow_calls[] | select(.name == "jobs_submit" and .comm == "echo") | [.arguments[], .results[], (.stack[0] | sub("\\+.*"; ""))] | join(" ")' latency.json)" \
			'7 one job 8 jobs_set'
	done
	kill $other
	wait $other || true
	no_probes
}

@test "a span ends in another task by its key, between probes and tracepoints" {
	insmod_and_freeze "$JOBS_KO"
	timed --bpf -m "$JOBS_KO" --from 'jobs_enqueue key=job' --to 'jobs_end key=job' --by 'job->length' -- "${WORK[@]}"
	same "$(groups)" "$(lines '4 2' '7 1')"
	at_least "$(jq '.rows[] | select(.by[] == "7") | .max_ns' latency.json)" $((200 * MS))
	for method in --bpf --no-bpf; do
		timed $method --from 'sched:sched_process_exec key=pid filename' --to 'sched:sched_process_exit key=pid' --by filename -- "${WORK[@]}"
		matches "$(groups)" '^/bin/echo 1'$'\n''/[a-z/]*/sh 1$'
		at_least "$(jq '[.rows[].max_ns] | min' latency.json)" $((600 * MS))
	done
}

@test "the whole machine is timed by the kernel's BTF, and other users of a tracepoint keep their hits" {
	timed --bpf vfs_read --by comm,count:u64 -a -- dd if=/dev/zero of=/dev/null bs=1234 count=50
	has_line "$(groups)" 'dd 1234 50'
	lacks "$(groups)" kperf
	ok kperf stat -x, -e syscalls:sys_exit_read -o counted -- \
		"$KPERF" latency --bpf --format json -o latency.json --from syscalls:sys_enter_read --to syscalls:sys_exit_read --by ret -C 1 -- \
		taskset -c 1 dd if=/dev/zero of=/dev/null bs=1234 count=500
	has_line "$(groups)" '0x4d2 500'
	at_least "$(grep sys_exit_read counted | cut -d, -f1)" 500
}

@test "hits in interrupts are timed, or fail the run with their count if the kernel skips them" {
	insmod_and_freeze "$JOBS_KO"
	local ticks=(sh -c "echo >$TICKS")
	refused latency --format json -o latency.json -m "$JOBS_KO" --from jobs_tick --to kmem:kfree -- "${ticks[@]}"
	matches "$err" 'skipped ([0-9]+) hits of [a-z_0-9]+:jobs_tick'
	same $((BASH_REMATCH[1] + $(jq '.rows[0] | .calls + .unfinished' latency.json))) 200
	ok kperf latency --inexact --from timer:hrtimer_expire_entry --to kmem:kfree -- \
		sh -c '"$@" >hits 2>said; echo $? >status' sh "$KPERF" trace --module "$JOBS_KO" --probe 'jobs_tick current->pid' -- "${ticks[@]}"
	matches "$err" 'warning: the kernel skipped [0-9]+ hits of timer:hrtimer_expire_entry'
	same "$(<status)" 1
	has "$(<said)" "skipped $((200 - $(grep -c jobs_tick hits))) hits of probe:jobs_tick"
}

# kperf's first note sets the timer off, and its write lasts until the last tick. $out has the totals.
time_own_ticks() { # OPTION...
	rm -f latency.json
	"$KPERF" latency "$@" -m "$JOBS_KO" jobs_tick ticks_set -a -I 100 --format json -o latency.json 2>$TICKS &
	wait_until has_intervals 1
	kill -INT $!
	wait $!
	out=$(jq -sc '[.[].rows[]] | group_by(.name) | map({ (.[0].name): map(.calls) | add }) | add' latency.json)
}

@test "on the whole machine kperf's own calls are left out, but not those of the interrupts that land on it" {
	insmod_and_freeze "$JOBS_KO"
	for method in --bpf --no-bpf; do
		time_own_ticks $method
		same "$out" '{"jobs_tick":200,"ticks_set":0}'
	done
	mount --bind /dev/null /sys/kernel/btf/vmlinux
	time_own_ticks --bpf
	umount /sys/kernel/btf/vmlinux
	same "$out" '{"jobs_tick":200,"ticks_set":1}'
}

@test "a kretprobe has the parameters of its own call" {
	insmod_and_freeze "$JOBS_KO"
	ok kperf trace --module "$JOBS_KO" --probe "jobs_descend%return depth \$retval" --probe 'jobs_submit%return job->name:string' -- sh -c "echo 4 0 >$SUBMIT"
	same "$(grep -oE '(depth|name)=.*' <<<"$out")" "$(lines 'depth=1 retval=1' 'depth=2 retval=2' 'depth=3 retval=3' 'name="one job"')"
}

@test "BPF's percentiles agree with the program's own times" {
	percentiles_agree_with_the_program
}

@test "BPF pairs recursion, tail calls, longjmp, fibers, inlined copies and goroutines" {
	calls_are_paired gcc-O2
	# A page that the kernel takes away during a hit, to make a huge one, would fail the run.
	echo never >/sys/kernel/mm/transparent_hugepage/enabled
	goroutines_are_paired go
	echo always >/sys/kernel/mm/transparent_hugepage/enabled
	lost_tail_calls_are_counted
}

@test "BPF groups calls, and sends the slow ones" {
	mount -t cgroup2 none /sys/fs/cgroup
	calls_are_grouped
	umount /sys/fs/cgroup
	slow_calls_are_printed
	page_has_the_slow_calls_of_each_row bpf
}

@test "BPF matches spans by their keys" {
	spans_are_matched
	strings_are_keys
}

@test "BPF's counts are taken at each interval" {
	intervals_are_printed
}

@test "-C takes the calls that begin there, wherever they end" {
	use timed-gcc-O2 prog
	for method in --bpf --no-bpf; do
		timed $method -x ./prog hop -C 0 -- ./prog hops
		same "$(calls)" hop:3
		at_least $((500 * MS)) "$(figure hop p50_ns)"
	done
}

@test "a call keeps its value of --by while those of many others expire" {
	use timed-gcc-O0 prog
	timed -x ./prog numbered --by number -I 200 --no-histogram -- ./prog numbers
	same "$(grep -c '"number":"[-0-9][0-9]*"},"calls":1,' latency.json)" 50001
}
