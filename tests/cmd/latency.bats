#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# kperf latency on programs whose calls are known, with BPF and with probe records.

load ../lib/common
load ../lib/probing
load ../lib/latency

METHODS=(--bpf --no-bpf)

setup() {
	enter_sandbox
	needs_uprobes
}

use() { # FIXTURE
	[[ -x $FIXTURES/$1 ]] || skip "the compiler of $1 is missing"
	cp --remove-destination "$FIXTURES/$1" prog
}

@test "totals and percentiles lie within 2% of what the program measures inside and outside the call" {
	use timed-gcc-O2
	for method in "${METHODS[@]}"; do
		timed "$method" -x ./prog measured -- ./prog measured
		ok python3 - "$out" <<-'PY'
			import json, sys
			row = json.load(open("latency.json"))["rows"][0]
			inner, outer = (sorted(times) for times in zip(*(map(int, line.split()) for line in sys.argv[1].splitlines())))
			assert row["name"] == "measured" and row["calls"] == 200, row
			assert sum(inner) <= row["total_ns"] <= sum(outer), row
			assert inner[-1] <= row["max_ns"] <= outer[-1], row
			for key, rank in ("p50_ns", 99), ("p90_ns", 179), ("p99_ns", 197):
			    assert inner[rank] * 0.98 <= row[key] <= outer[rank] * 1.02, (key, inner[rank], outer[rank], row)
			assert sum(bar["calls"] for bar in row["histogram"]) == 200
			for bar in row["histogram"]:
			    assert sum(t < bar["to_ns"] for t in outer) <= sum(b["calls"] for b in row["histogram"] if b["to_ns"] <= bar["to_ns"]) <= sum(t < bar["to_ns"] for t in inner), bar
		PY
	done
}

@test "recursion, threads, tail calls, longjmp, fibers and inlined copies are paired" {
	for build in gcc-O2:--bpf gcc-O2:--no-bpf clang-O2:--bpf gcc-O0:--bpf; do
		use "timed-${build%:*}"
		timed "${build#*:}" -x ./prog descend may_jump forwards forwards_to_library inlined leaf empty yields -- \
			./prog recursion jumps inlined leaves fibers
		same "$(calls)" 'descend:210 empty:1000 forwards:4+2 forwards_to_library:1 inlined:9 leaf:1000 may_jump:16+2 yields:2'
		at_least "$(figure descend total_ns)" $((3 * 70 * 71 / 2 * MS))
		at_least "$(figure descend max_ns)" $((70 * MS))
		at_least "$(figure forwards total_ns)" $((8 * MS))
		at_least "$(figure forwards_to_library total_ns)" $((2 * MS))
		at_least "$(figure inlined total_ns)" $((18 * MS))
		at_least "$(figure yields max_ns)" $((300 * MS))
		at_least $(($(figure yields max_ns) - $(figure yields p50_ns))) $((280 * MS))
	done
}

@test "a tail call that cannot be followed safely is counted apart, and fails the run" {
	use timed-gcc-O2
	for method in "${METHODS[@]}"; do
		refused latency "$method" -x ./prog forwards_by_pointer -- ./prog jumps
		has "$err" '6 calls are untimed'
		matches "$out" 'Untimed'$'\n''forwards_by_pointer +0 .* 6$'
	done
	ok kperf latency --inexact -x ./prog forwards_by_pointer -- ./prog jumps
	has "$err" 'calls are untimed'
	for risk in --follow-tail-calls --uretprobe; do
		timed $risk -x ./prog forwards_by_pointer -- ./prog jumps
		same "$(calls)" 'forwards_by_pointer:6'
	done
}

@test "an exception passes through timed functions, whose calls are then unfinished" {
	cat >prog.cc <<-'C'
		#include <cstdio>
		#include <unistd.h>
		#define KEEP __attribute__((noinline))
		volatile int sink;
		namespace app {
		KEEP int check(int v) { if (v % 3 == 0) throw v; usleep(1000); return v * 2; }
		KEEP int check(const char *text) { sink = *text; return sink; }
		KEEP int middle(int v) { return check(v) + 1; }
		KEEP int exported(int v) { sink = -v; return check(v); }
		}
		int (*volatile pointer)(int) = app::exported;
		int main(int, char **argv)
		{
			int caught = 0;
			for (int i = 0; i < 6; i++) {
				try { sink = app::middle(i); } catch (int) { caught++; }
				try { sink = pointer(i); } catch (int) { caught++; }
			}
			printf("%d\n", caught + !app::check(*argv));
		}
	C
	for compiler in g++:--bpf clang++:--no-bpf; do
		needs_tool "${compiler%:*}"
		ok "${compiler%:*}" -O2 -g prog.cc -o prog
		timed "${compiler#*:}" -x ./prog check middle exported -- ./prog
		same "$out" 4
		same "$(calls)" 'app::check(char const*):1 app::check(int):8+4 app::exported:4+2 app::middle:4+2'
		at_least "$(figure app::exported total_ns)" $((4 * MS))
	done
}

@test "tail calls into the C library are timed in a program that has exceptions" {
	cat >prog.cc <<-'C'
		#include <csignal>
		#include <cstring>
		#include <unistd.h>
		#define KEEP __attribute__((noipa))
		static char from[1 << 24], to[1 << 24];
		KEEP void *copy(size_t size) { return memcpy(to, from, size); }
		KEEP int nap(int milliseconds) { return usleep(milliseconds * 1000); }
		KEEP void fail() { throw 1; }
		void *(*volatile pointer)(size_t) = copy;
		int main(int argc, char **)
		{
			HANDLER;
			try { fail(); } catch (int) {}
			if (argc) nap(20);
			return pointer(sizeof(to)) != to;
		}
	C
	ok g++ -O2 -g -DHANDLER= prog.cc -o prog
	timed -x ./prog nap -- ./prog
	at_least "$(figure nap total_ns)" $((20 * MS))
	ok g++ -O2 -g '-DHANDLER=signal(SIGALRM, [](int) {})' prog.cc -o prog
	timed -x ./prog copy -- ./prog
	at_least "$(figure copy total_ns)" $((MS / 2))
}

@test "a tail call through a pointer is timed after each call of its function, also where paths join" {
	echo '#include <unistd.h>
		int (*volatile pointer)(useconds_t) = usleep; volatile int sink;
		static __attribute__((noinline)) int forward(int time) { return pointer(time); }
		int main(void) { for (volatile int i = 0; i < 6; i++) { if (i % 2) forward(i * 1000); sink++; } }' >prog.c
	ok gcc -Os -g -no-pie prog.c -o prog
	timed -x ./prog forward -- ./prog
	same "$(calls)" forward:3
	at_least "$(figure forward total_ns)" $((9 * MS))
}

@test "Go's calls are paired by goroutine, while its stacks move" {
	for build in go:--bpf go:--no-bpf go-stripped:--bpf; do
		use "timed-${build%:*}"
		timed "${build#*:}" -x ./prog main.handle main.grow -- ./prog
		same "$out" 'done'
		same "$(calls)" 'main.grow:8040 main.handle:40+1'
		at_least "$(figure main.handle p90_ns)" $((294 * MS))
		at_least "$(figure main.handle total_ns)" $((20 * 310 * MS))
	done
}

@test "--by splits by a value, the result, the caller and the task" {
	use timed-gcc-O2
	for method in "${METHODS[@]}"; do
		timed "$method" -x ./prog 'serve path=request->path:string' --by path,retval,caller --by 'request->length,comm' -- ./prog requests
		same "$(groups)" "$(lines '/cached 3 from_cache 3 prog 5' '/far -9 from_disk 9 prog 2')"
		timed "$method" -x ./prog leaf --by pid,cgroup -- sh -c "./prog leaves & echo \$!; wait; ./prog leaves leaves & echo \$!; wait"
		cgroup=$(sed -n 's/^0:://p' /proc/self/cgroup)
		same "$(groups)" "$(lines "${out%$'\n'*} $cgroup 1000" "${out#*$'\n'} $cgroup 2000" | LC_ALL=C sort)"
	done
}

@test "--slower-than prints each slow call with its entry values, its result and its stack" {
	use timed-gcc-O2
	for method in "${METHODS[@]}"; do
		ok kperf latency "$method" -x ./prog serve --slower-than 0.2s -- ./prog requests
		same "$(count "$out" '^ +prog +[0-9]+ +[0-9.]+: +[0-9.]+ m?s  serve request=0x[0-9a-f]+ milliseconds=200 retval=-9$')" 2
		timed "$method" -x ./prog 'serve path=request->path:string' --slower-than 200ms --call-graph dwarf --max-stack 2 -- ./prog requests
		same "$(jq -r '.slow_calls[] | select(.arguments.path == "/far") | [.name, .duration_ns >= 2e8, .results[], (.stack[] | sub("\\+.*"; ""))] | join(" ")' latency.json)" \
			"$(lines 'serve true -9 serve from_disk' 'serve true -9 serve from_disk')"
	done
}

@test "--from and --to match by thread, or by a key within a process" {
	use timed-clang-O2
	for method in "${METHODS[@]}"; do
		timed "$method" -x ./prog --to 'finish key=job' --from 'enqueue key=job name:string' --by name -- ./prog jobs
		same "$(groups)" "$(lines 'first 1' 'second 1' 'third 0')"
		same "$(jq -r '.rows[0] | "\(.name) \(.by.name) \(.max_ns >= 3e8)"' latency.json)" 'enqueue -> finish first true'
		timed "$method" -x ./prog --from 'enqueue key=name:string' --to 'finish key=name:string' -- ./prog jobs-in-child
		same "$(calls)" 'enqueue -> finish:0+1'
		timed "$method" -x ./prog --from 'enqueue key=name:string' --to 'finish key=name:string' --any-process -- ./prog jobs-in-child
		same "$(calls)" 'enqueue -> finish:1'
		timed "$method" -x ./prog --from leaf --to leaf -- ./prog leaves
		same "$(calls)" 'leaf -> leaf:999+1'
	done
}

@test "strings with a length and char arrays are keys and groups by their own text alone" {
	cat >prog.cc <<-'C'
		#include <cstring>
		#include <string>
		#include <string_view>
		struct Job { char name[12]; };
		void begin(std::string_view id) {}
		void finish(const std::string &id) {}
		void store(Job *job) {}
		int main()
		{
			for (const char *text : { "ab-1", "cd-2", "ab-3" }) {
				Job job;
				memcpy(job.name, text, 5);
				job.name[2] = 0;
				begin({ text, 2 });
				finish(job.name);
				store(&job);
			}
		}
	C
	ok g++ -g -std=c++17 prog.cc -o prog
	for method in "${METHODS[@]}"; do
		timed "$method" -x ./prog --from 'begin key=id' --to 'store key=job->name' --by key -- ./prog
		same "$(groups)" "$(lines 'ab 2' 'cd 1')"
	done
	timed --bpf -x ./prog --from 'finish key=id' --to 'store key=job->name name=job->name' --by name -- ./prog
	same "$(groups)" "$(lines 'ab 2' 'cd 1')"
}

@test "-p with -I prints each interval, leaves other processes out, and ends on a signal" {
	use timed-gcc-O0
	./prog forever >ready &
	local watched=$!
	./prog forever >/dev/null &
	local other=$!
	wait_until test -s ready
	for method in "${METHODS[@]}"; do
		rm -f latency.json
		"$KPERF" latency "$method" -x ./prog serve --by pid -I 100 -p $watched --format json -o latency.json 2>/dev/null &
		wait_until has_intervals 3
		kill -INT $!
		wait $!
		same "$(jq -sc '[.[].rows[] | select(.calls > 0) | .by.pid] | unique' latency.json)" "[\"$watched\"]"
		same "$(jq -s '[.[1:][].start_ns] == [.[:-1][].end_ns] and ([.[].rows[].total_ns] | add) <= .[-1].end_ns' latency.json)" true
	done
	kill $watched $other
	empty "$(grep -F "$PWD/prog" /sys/kernel/tracing/uprobe_events || true)"
}

@test "where BPF is not allowed, it says so and pairs records" {
	use timed-gcc-O0
	needs_tool strace
	local deny=(strace -o /dev/null -e trace=bpf -e inject=bpf:error=EPERM "$PLAIN_KPERF" latency -x ./prog leaf)
	ok "${deny[@]}" -- ./prog leaves
	has "$err" 'Timing by probe records'
	matches "$out" 'leaf +1000 '
	try "${deny[@]}" --bpf -- ./prog leaves
	same "$status" 1
	has "$err" 'cannot time with BPF'
}

@test "the text has a table and histograms, and the command's status is kept" {
	use timed-gcc-O0
	try kperf latency -x ./prog 'from_*' hot=leaf -- sh -c './prog requests; exit 7'
	same "$status" 7
	matches "$out" '^Function +Calls +Total +p50 +p90 +p99 +Max'$'\n''from_disk +2 +[0-9.]+ m?s '
	matches "$out" $'\n''hot +0 +- +- +- +- +-'$'\n'
	matches "$out" $'\n\n''from_disk'$'\n'' +[0-9]+ ms \.\. +[0-9.]+ m?s +[12] #{40}'
	ok kperf latency --merge --no-histogram -x ./prog 'from_*' --format json -- sh -c './prog requests; echo noise'
	same "$(jq -c '[.rows[] | .name, .calls, .histogram]' <<<"$out")" '["from_*",7,null]'
}

@test "mistakes are refused before anything runs" {
	use timed-gcc-O0
	echo kept >old
	refuses() { # STATUS MESSAGE ARGUMENT...
		exits_with "$1" latency -x ./prog -o old "${@:3}" -- touch ran
		has "$err" "$2"
		absent ran
		same "$(<old)" kept
	}
	refuses 129 'nothing to time'
	refuses 129 'is not a function' 'leaf%return'
	refuses 129 'is not a function' leaf:2
	refuses 1 "did you mean 'leaf'" laef
	refuses 129 'go together' --from leaf
	refuses 129 'either functions' leaf --from leaf --to empty
	refuses 129 '--to has none' --from 'enqueue key=job' --to finish
	refuses 1 'text at one end' --from 'enqueue key=job' --to 'finish key=name:string'
	refuses 1 "no field 'prev_pdi'; did you mean 'prev_pid'" --from leaf --to 'sched:sched_switch prev_pdi'
	refuses 129 'needs --slower-than' leaf -g
	refuses 129 'with its unit' leaf --slower-than 5
	refuses 129 'shortest interval' leaf -I 5
	refuses 1 "at leaf, 'nowhere'" leaf --by nowhere
	refuses 129 "follows '--'" leaf ./prog
	refuses 1 'cannot write' leaf -o no/such
}
