# SPDX-License-Identifier: GPL-2.0-or-later
# Each command that starts threads. tests/run gives these tests a kperf built with ThreadSanitizer,
# and fails on whatever that finds.

load ../lib/reporting
load ../lib/records
load ../lib/elf
load ../lib/cache
load ../lib/analysis

setup() {
	enter_sandbox
	needs_sampling
	needs_tool strace
	(($(nproc) > 1)) || skip 'with one processor, most threads are not started'
}

teardown() { stop_background; }

# kperf must succeed and start a thread, or the sanitizer had nothing to check.
with_threads() { # ARGUMENT...
	ok strace -qq -e trace=clone,clone3 -e signal=none -o clones "$KPERF" "$@"
	has "$(<clones)" CLONE_THREAD
}

# Each reader's threads must give what the ordinary binary gives.
reads_alike() { # ARGUMENT...
	with_threads "$@"
	"$PLAIN_KPERF" "$@" >plain
	same_file "$BATS_TEST_TMPDIR.stdout" plain
}

@test "record drains its ring buffers and fills the cache; report and script unwind by DWARF" {
	use frames
	cp "$FIXTURES/spin" .
	with_threads record "${FAULTS[@]}" -m 1024 --call-graph dwarf,2048 -- sh -c 'for _ in 1 2 3 4 5 6; do ./frames & ./spin 1 3; done; wait'
	is_cached frames
	reads_alike report --stdio
	has "$out" leaf
	reads_alike report --stdio --no-children -s dso,sym,srcline
	reads_alike script -F +srcline
}

@test "record compresses, and writes to a pipe that report reads" {
	use frames
	with_threads record "${FAULTS[@]}" -g -z ./frames
	reads_alike report --stdio
	kperf record "${FAULTS[@]}" -g -o - ./frames | with_threads report --stdio
}

@test "record drains on several threads, writes on another, and reads two processes at once" {
	"$FIXTURES/spin" 1000 >/dev/null &
	with_threads record -e cpu-clock:u --threads --aio=2 --no-buffering --num-thread-synthesize 2 -p $!,$$ sleep 0.2
	wait $!
	at_least "$(records kperf MMAP2)" 2
}

@test "report, script, diff and the exports read many samples with stacks, of several binaries" {
	use scene
	{
		echo 'event 0 chains'
		for pid in {10..17}; do
			cp scene "scene-$pid"
			lines "fork $pid $pid" "task $pid $pid $((pid % 2)) task-$pid" "$(loaded "scene-$pid")"
			for _ in {1..20}; do
				lines 'samples 500 leaf parse+1 walk+1 main+1' 'samples 250 render walk+2 main+1'
			done
		done
	} | stage
	reads_alike report --stdio
	reads_alike report --stdio -s comm,srcline -g none
	reads_alike script
	reads_alike diff perf.data perf.data
	reads_alike report --stdio --no-children -g none
	reads_alike report --stdio -c task-11,task-12 -S leaf,walk --focus parse --hide render
	lines 'event 0 chains' 'task 10 10 0 chief' "$(loaded scene)" "$(random_stacks 20000 1)" | stage
	on_cpus 4 reads_alike report --stdio
	ok kperf report --format folded
}

@test "annotate disassembles while it reads the lines" {
	{
		lines 'volatile int total;' 'int main(void) {'
		printf 'total += %d;\n' {1..100}
		echo '}'
	} >long.c
	gcc -g -o long long.c
	lines 'event 0' 'task 10 10 0 long' "$(loaded long)" 'samples 5 main' | stage
	reads_alike annotate --stdio -l main
	has "$out" 'total += 100;'
}

@test "trace and record drain the hits of a uprobe in two processes" {
	needs_uprobes
	use hits
	workload=(sh -c './hits 2000 & ./hits 2000; wait')
	with_threads trace -x ./hits --probe 'hit number' -- "${workload[@]}"
	same "$(grep -c number= <<<"$out")" 4000
	with_threads record -g -x ./hits --probe hit -- "${workload[@]}"
	same "$(recorded_samples)" 4000
}

@test "top reads while the ring buffers are drained" {
	"$FIXTURES/spin" 300000 2 >/dev/null &
	background+=($!)
	with_threads top -p $! --call-graph dwarf -F 500 -d 0.2 --iterations 5
}

@test "archive compresses several chunks at once" {
	stage_scene
	head -c 9M /dev/zero >>scene
	ok kperf inject -b -i perf.data -o with-ids.data
	for format in gz bz2 xz zst; do
		with_threads archive -o "made.tar.$format" with-ids.data
		same_file <(tar xOf "made.tar.$format" "${PWD#/}/scene/$(build_id scene)/elf") scene
	done
}

@test "buildid-cache adds and removes several files at once, two of them of one build" {
	files=(spin spin-rebuilt calls frames hits libtwin.so)
	cp "${files[@]/#/$FIXTURES/}" .
	strip -o spin-stripped spin
	with_threads buildid-cache --add "$(IFS=, && echo "${files[*]}"),spin-stripped"
	for file in "${files[@]}"; do is_cached "$file"; done
	with_threads buildid-cache --purge-all
	cache_is_empty
}

@test "bench starts, stops and joins its threads" {
	with_threads bench sched pipe -T -l 10
	with_threads bench sched messaging -t -g 1 -l 1
	with_threads bench --quick -r 1 futex all
	with_threads bench --quick epoll all
}

@test "the analyses scan and merge on a second thread, and give what one CPU gives" {
	ok "$PLAIN_KPERF" record --inexact -m 32M -e sched:sched_switch,sched:sched_waking,kmem:kmalloc,kmem:kfree \
		-- "$PLAIN_KPERF" bench sched messaging -g 1 -l 100
	at_least "$(stat -c %s perf.data)" $((4 << 20))
	for view in 'sched timehist -wS' 'kmem --caller --live' 'report --stats'; do
		read -ra view <<<"$view"
		with_threads "${view[@]}"
		same_file "$BATS_TEST_TMPDIR.stdout" <(taskset -c 0 "$PLAIN_KPERF" "${view[@]}" 2>/dev/null)
	done
}

@test "sched replay runs a thread for each task" {
	lines '1000 0 switch idle:0 R a:10' '1001 0 wake a:10 b:20' '1002 0 switch a:10 S b:20' '1003 0 switch b:20 S idle:0' | stage_sched
	with_threads sched replay -r 2
	has "$out" 'nr_wakeup_events:     1'
}
