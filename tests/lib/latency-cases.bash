# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out and $err
# What kperf latency must get right with either way of pairing. Load latency.bash and probing.bash too.

percentiles_agree_with_the_program() {
	use timed-gcc-O2 prog
	timed -x ./prog measured -- ./prog measured
	ok python3 - "$out" <<-'PY'
		import json, sys
		row = json.load(open("latency.json"))["rows"][0]
		inner, outer = (sorted(times) for times in zip(*(map(int, line.split()) for line in sys.argv[1].splitlines())))
		# NTP may steer the program's clock by up to 0.05%, and does not steer that of the records.
		inner, outer = [t * 0.9995 for t in inner], [t * 1.0005 for t in outer]
		assert row["name"] == "measured" and row["calls"] == 200, row
		assert sum(inner) <= row["total_ns"] <= sum(outer), row
		assert inner[-1] <= row["max_ns"] <= outer[-1], row
		for key, rank in ("p50_ns", 99), ("p90_ns", 179), ("p99_ns", 197):
		    assert inner[rank] * 0.98 <= row[key] <= outer[rank] * 1.02, (key, inner[rank], outer[rank], row)
		assert sum(bar["calls"] for bar in row["histogram"]) == 200
		for bar in row["histogram"]:
		    assert sum(t < bar["to_ns"] for t in outer) <= sum(b["calls"] for b in row["histogram"] if b["to_ns"] <= bar["to_ns"]) <= sum(t < bar["to_ns"] for t in inner), bar
	PY
}

calls_are_paired() { # BUILD
	use "timed-$1" prog
	timed -x ./prog descend may_jump forwards forwards_to_library inlined leaf empty yields -- \
		./prog recursion jumps inlined leaves fibers
	same "$(calls)" 'descend:210 empty:1000 forwards:4+2 forwards_to_library:1 inlined:9 leaf:1000 may_jump:16+2 yields:2'
	at_least "$(figure descend total_ns)" $((3 * 70 * 71 * MS / 2))
	at_least "$(figure descend max_ns)" $((70 * MS))
	at_least "$(figure forwards total_ns)" $((8 * MS))
	at_least "$(figure forwards_to_library total_ns)" $((2 * MS))
	at_least "$(figure inlined total_ns)" $((18 * MS))
	at_least "$(figure yields max_ns)" $((200 * MS))
	at_least "$(figure yields p50_ns)" $((100 * MS))
	timed --merge -x ./prog '[fm]*[dm][sp]' -- ./prog jumps
	same "$(calls)" '[fm]*[dm][sp]:20+4'
}

goroutines_are_paired() { # BUILD
	use "timed-$1" prog
	timed -x ./prog main.handle main.grow main.check -- ./prog
	same "$out" 'done'
	same "$(calls)" 'main.check:5+5 main.grow:8040 main.handle:40+1'
	at_least "$(figure main.handle p90_ns)" $((294 * MS))
	at_least "$(figure main.handle total_ns)" $((20 * 310 * MS))
}

lost_tail_calls_are_counted() {
	use timed-gcc-O2 prog
	refused latency -x ./prog forwards_by_pointer -- ./prog jumps
	has "$err" '6 calls went untimed'
	matches "$out" 'Untimed'$'\n''forwards_by_pointer +0 .* 6$'
	ok kperf latency --inexact -x ./prog forwards_by_pointer -- ./prog jumps
	has "$err" 'calls went untimed'
	refused latency -x ./prog is_even -- ./prog parity
	has "$err" '3 calls went untimed, as part of an earlier one'
	matches "$out" 'is_even +1 .* 3'$'\n'
	for risk in --follow-tail-calls --uretprobe; do
		timed $risk -x ./prog forwards_by_pointer -- ./prog jumps
		same "$(calls)" 'forwards_by_pointer:6'
	done
}

calls_are_grouped() {
	use timed-gcc-O2 prog
	timed -x ./prog 'serve path=request->path:string' --by path,retval,caller --by 'request->length,comm' -- ./prog requests
	same "$(groups)" "$(lines '/cached 3 from_cache 3 prog 5' '/far -9 from_disk 9 prog 2')"
	timed -x ./prog leaf --by pid,cgroup -- sh -c "./prog leaves & echo \$!; wait; ./prog leaves leaves & echo \$!; wait"
	cgroup=$(sed -n 's/^0:://p' /proc/self/cgroup)
	same "$(groups)" "$(lines "${out%$'\n'*} $cgroup 1000" "${out#*$'\n'} $cgroup 2000" | LC_ALL=C sort)"
}

slow_calls_are_printed() {
	use timed-gcc-O2 prog
	ok kperf latency -x ./prog serve --slower-than 0.2s -- ./prog requests
	err_lacks 'go without'
	same "$(count "$out" '^ +prog +[0-9]+ +[0-9.]+: +[0-9.]+ m?s  serve request=0x[0-9a-f]+ milliseconds=200 retval=-9$')" 2
	timed -x ./prog 'serve path=request->path:string' --slower-than 200ms --call-graph dwarf --max-stack 2 -- ./prog requests
	same "$(jq -r '.slow_calls[] | select(.arguments.path == "/far") | [.name, .duration_ns >= 2e8, .results[], (.stack[] | sub("\\+.*"; ""))] | join(" ")' latency.json)" \
		"$(lines 'serve true -9 serve from_disk' 'serve true -9 serve from_disk')"
}

# The JSON that a page holds.
page_data() { sed -n 's/^<script id="data"[^>]*>\(.*\)<.script>$/\1/p' "$1" | base64 -d | gzip -d; }

page_has_the_slow_calls_of_each_row() { # METHOD
	use timed-gcc-O2 prog
	ok kperf latency -x ./prog serve --by retval,caller --slower-than 1ns --format html -o out.html -- ./prog requests
	same "$(page_data out.html | jq -c '[.results.method, .slow_count, (.results.rows[] as $row |
		[.slowest[].call | select(.by == $row.by).duration_ns] | [$row.by[], length, add == $row.total_ns])]')" \
		"[\"$1\",7,[\"-9\",\"from_disk\",2,true],[\"3\",\"from_cache\",5,true]]"
}

spans_are_matched() {
	use timed-clang-O2 prog
	timed -x ./prog --to 'finish key=job' --from 'enqueue key=job name:string' --by name -- ./prog jobs
	same "$(groups)" "$(lines 'first 1' 'second 1' 'third 0')"
	same "$(jq -r '.rows[0] | "\(.name) \(.by.name) \(.max_ns >= 3e8)"' latency.json)" 'enqueue -> finish first true'
	timed -x ./prog --from 'enqueue key=name:string' --to 'finish key=name:string' -- ./prog jobs-in-child
	same "$(calls)" 'enqueue -> finish:0+1'
	timed -x ./prog --from 'enqueue key=name:string' --to 'finish key=name:string' --any-process -- ./prog jobs-in-child
	same "$(calls)" 'enqueue -> finish:1'
	timed -x ./prog --from leaf --to leaf -- ./prog leaves
	same "$(calls)" 'leaf -> leaf:999+1'
}

strings_are_keys() {
	use string-keys prog
	timed -x ./prog --from 'begin key=id' --to 'store key=job->name' --by key -- ./prog
	same "$(groups)" "$(lines 'ab 2' 'cd 1')"
	timed -x ./prog --from 'finish key=id' --to 'store key=job->name name=job->name' --by name -- ./prog
	same "$(groups)" "$(lines 'ab 2' 'cd 1')"
	local start
	for start in 'label key=name:string' 'begin key=id'; do
		refused latency --format json -o latency.json -x ./prog --from "$start" --to 'store key=job->name' -- ./prog bad
		has "$err" '2 spans went untimed, since the key could not be read'
	done
	same "$(jq -c '[.rows[] | .calls, .unfinished]' latency.json)" '[3,0]'
	use strings-libcxx-O2 strings
	timed -x strings view by_value edge --by text -- ./strings
	same "$(groups)" "$(lines ' 1' '(fault) 1' '(fault) 2' '\x00ab\x00c\x00 1' 'end 1' 'key 1' 'made 1' 'ta\x00 1')"
	timed -x strings place --by order.state -- ./strings
	same "$(groups)" 'Closed 1'
}

intervals_are_printed() {
	use timed-gcc-O0 prog
	./prog forever >ready &
	local watched=$!
	./prog forever >/dev/null &
	local other=$!
	wait_until test -s ready
	"$KPERF" latency -x ./prog serve --by pid -I 100 -p $watched --format json -o latency.json 2>/dev/null &
	wait_until has_busy_intervals 3
	kill -INT $!
	wait $!
	same "$(jq -sc '[.[].rows[] | select(.calls > 0) | .by.pid] | unique' latency.json)" "[\"$watched\"]"
	same "$(jq -s '[.[1:][].start_ns] == [.[:-1][].end_ns] and ([.[:-1][].rows[].total_ns] | add) <= .[-1].end_ns' latency.json)" true
	kill $watched $other
	empty "$(grep -F "$PWD/prog" /sys/kernel/tracing/uprobe_events || true)"
}
