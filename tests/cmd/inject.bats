# SPDX-License-Identifier: GPL-2.0-or-later
# inject --jit and --sched-stat, and the sources of its build-ids. archive.bats has -b.
# shellcheck disable=SC2016 # an inner shell expands its script

load ../lib/reporting
load ../lib/records

TEXT=0xffffffff81000000
ID=0123456789abcdef0123456789abcdef01234567

record_jit() { # [BIAS]
	needs_sampling
	[[ $(uname -m) == x86_64 ]] || skip 'the generated code is for x86-64'
	ok kperf record -e page-faults:u -c 1 -k 1 "$FIXTURES/jit-events" "$@"
	pid=$out
}

jit_samples_are_named() { # TOOL FILE
	same "$("$1" script -i "$2" -F ip,sym,dso | awk '/jitted|perf-[0-9]+.map/ { sub(".*/", "", $3); print $2, $3 }' | uniq -c | awk '{ $1 = $1 } 1')" \
		"$(lines "15 first jitted-$pid-1.so)" "50 second jitted-$pid-2.so)" "7 below jitted-$pid-3.so)" \
			"3 second jitted-$pid-2.so)" "4 [unknown] perf-$pid.map)")"
}

id_of() { readelf -n "$1" | awk '/Build ID/ { print $3 }'; }

@test "--jit follows code that is replaced, moved or protected anew, for kperf and perf" {
	needs_perf
	record_jit
	ok kperf inject --jit -o jit.data
	empty "$err"
	jit_samples_are_named kperf jit.data
	jit_samples_are_named perf jit.data
	has "$(kperf buildid-list -i jit.data)" "$(id_of "jitted-$pid-1.so") $PWD/jitted-$pid-1.so"
	ok readelf -aW --debug-dump "jitted-$pid-1.so"
	empty "$err"
	for tool in kperf perf; do
		matches "$("$tool" report -i jit.data --stdio -n -S first -s srcline)" ' 15 +b.src:20'
		matches "$("$tool" annotate -i jit.data --stdio first)" '100.00 +: +82: +movb'
	done
	same "$(llvm-addr2line -e "jitted-$pid-1.so" 0x81 0x82 0x91)" "$(lines a.src:300 b.src:20 b.src:21)"
}

@test "--jit works in a pipe, from the saved jitdump, and its files are cached" {
	needs_perf
	record_jit 0x40
	mkdir out
	rm "jit-$pid.dump"
	kperf inject -j -o out/jit.data
	exists "out/jitted-$pid-1.so"
	same "$(addr2line -e "out/jitted-$pid-1.so" 0x82)" b.src:20
	rm out/*.so
	jit_samples_are_named perf out/jit.data
	kperf inject -i perf.data | kperf inject -j -i - | jit_samples_are_named kperf -
	ok kperf inject -j -i out/jit.data -o again.data
	has "$err" '--jit adds nothing'
	jit_samples_are_named kperf again.data
}

@test "--jit checks its output first, and writes through no link" {
	record_jit
	refused inject -j -o nowhere/jit.data
	absent "jitted-$pid-1.so"
	cp perf.data before.data
	try sh -c '"$0" inject -j -i perf.data >>perf.data' "$KPERF"
	has "$err" 'standard output is the input'
	cmp perf.data before.data
	echo kept >other
	ln -s other "jitted-$pid-1.so" && ln other "jitted-$pid-2.so"
	ok kperf inject -j -o perf.data
	same "$(<other)" kept
	cmp perf.data.old before.data
	jit_samples_are_named kperf perf.data
}

@test "--jit puts no files beside a device or a FIFO" {
	record_jit
	rm "jit-$pid.dump"
	mkdir devices && ln -s /dev/null devices/null
	ok kperf inject -j -o devices/null
	same "$(ls devices)" null
	exists "jitted-$pid-1.so"
}

@test "--jit says what is wrong with a jitdump or its clock" {
	record_jit 0x1000
	rm -r .debug
	truncate -s -8 "jit-$pid.dump"
	ok kperf inject -j -o jit.data
	has "$err" 'left out 1 damaged or incomplete record'
	has "$err" 'left out the damaged source lines of 1 function'
	absent "jitted-$pid-3.so"
	truncate -s 40 "jit-$pid.dump"
	ok kperf inject -j -o jit.data
	has "$err" 'has no code'
	rm "jit-$pid.dump"
	refused inject -j -o none.data
	has "$err" 'none of the jitdumps'
	ok kperf record -e page-faults:u -c 1 -k realtime "$FIXTURES/jit-events"
	refused inject -j -o none.data
	has "$err" 'Record with -k 1'
	absent none.data
}

@test "--jit gives perf the names and the unwinding data of node's code" {
	needs_sampling
	needs_perf
	needs_tool node
	ok kperf record -e cpu-clock:u -F 99 -k 1 --call-graph dwarf node --perf-prof --perf-prof-unwinding-info "$SOURCES/hot.js"
	ok kperf --buildid-dir /dev/null inject -j -o jit.data
	ok perf script -i jit.data --no-inline -F ip,sym,dso
	# perf 7, which unwinds with libdw, stops after the interpreter's frames.
	outermost='JSEntry .*v8::'
	matches "$(kperf script -i jit.data --no-inline -F ip,sym,dso | grep -A20 ':\*hotLoop .*jitted-')" "$outermost"
	(($(perf_version) < 7)) || outermost=InterpreterEntryTrampoline
	matches "$(grep -A20 ':\*hotLoop .*jitted-' <<<"$out")" "$outermost"
	has "$(readelf -wf "$(grep -m1 -oP ':\*hotLoop .*\(\K[^()]*jitted-[^)]*' <<<"$out")")" 'pc=0000000000000080..'
	matches "$(perf report -i jit.data --stdio --no-children -g none -d "$(grep -m1 -oP ':\*hotLoop .*/\Kjitted-[^)]*' <<<"$out")" -s srcline)" ' hot.js:[3-7]'
}

@test "--jit converts CPU ticks by the recording's rate, and writes 32-bit files for 32-bit code" {
	python3 - <<-END
		from struct import pack
		def record(kind, body): return pack('<IHH', kind, 2, 8 + len(body)) + body
		def load(ticks, index, name): return pack('<IIQIIQQQQ8s8x', 0, 72, ticks, 7, 7, 4096, 4096, 8, index, name)
		open('jit-7.dump', 'wb').write(pack('<6IQQ', 0x4a695444, 1, 40, 3, 0, 7, 0, 1) + load(200, 1, b'early') + load(600, 2, b'late'))
		path = b'$PWD/jit-7.dump'
		start = b'PERFILE2' + pack('<Q', 16) + record(64, pack('<IIQQQQQ80xQ', 1, 128, 0, 1, 7, 0, 1 << 18, 1))
		rest = record(1, pack('<IIQQQ', 7, 7, 65536, 4096, 0) + path + bytes(8 - len(path) % 8) + pack('<IIQ', 7, 7, 1050))
		rest += b''.join(record(9, pack('<QIIQ', 4100, 7, 7, time)) for time in (1299, 1301))
		open('perf.data', 'wb').write(start + record(79, pack('<QQQ', 1, 1, 1000)) + rest)
		open('no-rate.data', 'wb').write(start + rest)
	END
	ok kperf inject -j -o jit.data
	same "$(kperf script -i jit.data -F ip,sym | xargs)" '1004 early 1004 late'
	matches "$(readelf -hsW jitted-7-2.so)" 'ELF32.*80386.* 00000080 +8 FUNC .* late'
	refused inject -j -i no-rate.data -o none.data
	has "$err" 'CPU ticks'
}

stage_sleeps() {
	python3 "$TOP/tests/fixtures/stage-tracepoints.py" >perf.data <<-END
		format sched:sched_switch prev_pid:s4 next_pid:s4
		format sched:sched_stat_sleep pid:s4 delay:u8
		format sched:sched_process_exit pid:s4
		comm 10 early
		comm 20 late
		1 0 10 sched_switch prev_pid=10 next_pid=20 @0xffffffff81000010
		2 0 20 sched_switch prev_pid=20 next_pid=0 @0xffffffff81000020
		5 0 30 sched_stat_sleep pid=10 delay=4000000
		6 0 10 sched_switch prev_pid=10 next_pid=0 @0xffffffff81000030
		7 0 30 sched_stat_sleep pid=20 delay=5000000
		8 0 30 sched_stat_sleep pid=10 delay=2000000
		9 0 10 sched_process_exit pid=10
		10 0 30 sched_stat_sleep pid=10 delay=1000000
	END
}

@test "-s gives each delay the task and the stack of the switch before it" {
	stage_sleeps
	ok kperf inject -s -o slept.data
	has "$err" 'left out 1 delay of tasks whose switch was not recorded'
	same "$(kperf script -i slept.data -F comm,time,period,event,ip | xargs)" \
		"early 0.005000: 4000000 sched:sched_switch: ffffffff81000010 late 0.007000: 5000000 sched:sched_switch: ffffffff81000020 early 0.008000: 2000000 sched:sched_switch: ffffffff81000030"
	lines 'event 0' 'task 10 10 0' 'samples 1 0x1000' | stage
	refused inject --sched-stat -o none.data
	has "$err" 'needs a recording of sched:sched_switch'
}

stage_binaries() {
	cp "$FIXTURES/spin" sampled && cp "$FIXTURES/scene" idle
	lines 'event 0' 'task 10 10 0' "map $TEXT 0x1000 $TEXT [kernel.kallsyms]_text" \
		"map 0x1000 0x1000 0 $PWD/sampled" "map 0x2000 0x1000 0 $PWD/idle" 'samples 1 0x1010' "$@" | stage
}

ids_after() { kperf inject -o new.data "$@" && kperf buildid-list -i new.data | grep '^[0-9a-f]'; }

@test "--buildid-all adds the binaries without samples, and --known-build-ids overrides" {
	stage_binaries
	same "$(ids_after -b)" "$(id_of sampled) $PWD/sampled"
	same "$(ids_after --buildid-all)" "$(lines "$(id_of sampled) $PWD/sampled" "$(id_of idle) $PWD/idle")"
	cp new.data all.data
	same "$(ids_after --known-build-ids "$ID $PWD/sampled,$ID /not/mapped")" "$ID $PWD/sampled"
	same "$(ids_after -i all.data --known-build-ids "$ID $PWD/idle")" "$(lines "$(id_of sampled) $PWD/sampled" "$ID $PWD/idle")"
	kperf buildid-list -i all.data >ids
	rm sampled
	same "$(ids_after -b --known-build-ids file://ids)" "$(grep sampled ids)"
	misused inject --known-build-ids "xyz $PWD/idle"
}

@test "--known-build-ids also replaces the build-id in a mapping" {
	needs_sampling
	ok kperf record -e page-faults:u -c 1 --buildid-mmap "$FIXTURES/jit-events"
	ok kperf inject --known-build-ids "$ID $FIXTURES/jit-events" -o new.data
	matches "$(kperf script -i new.data --show-mmap-events | grep 'MMAP2.*jit-events$')" "<$ID>"
}

@test "-k gives the kernel's build-id, and --kallsyms its symbols to later reports" {
	stage_binaries "samples 2 $TEXT+0x110"
	printf '%x T %s\n' $((TEXT)) _text $((TEXT + 0x100)) from_the_copy $((TEXT + 0x200)) _etext >kallsyms
	has "$(ids_after -k idle)" "$(id_of idle) [kernel.kallsyms]"
	same "$(count "$(find .debug -name vmlinux -o -name elf -path "*$(id_of idle)*")")" 1
	refused inject -i new.data -k sampled -o none.data
	has "$err" 'is not the recorded kernel'
	lacks "$(ids_after -b -k idle --ignore-vmlinux)" kernel
	refused inject --kallsyms kallsyms -o none.data
	has "$err" "without the kernel's build-id"
	ids_after --known-build-ids "$ID [kernel.kallsyms]" --kallsyms kallsyms
	has "$(kperf report -i new.data)" from_the_copy
	sed -i s/^ffffffff81/ffffffff85/ kallsyms
	refused inject -k idle --kallsyms kallsyms -o none.data
	has "$err" 'not from the recorded boot'
}

@test "--guestmount adds the build-id of each guest's kernel" {
	stage_binaries 'guest 1' "samples 2 $TEXT+0x110"
	mkdir -p guests/10/sys/kernel
	objcopy -O binary -j .note.gnu.build-id idle guests/10/sys/kernel/notes
	ok kperf inject --guestmount guests -o new.data
	mv new.data perf.data.guest
	has "$(kperf kvm buildid-list)" "$(id_of idle) [guest.kernel.kallsyms.10]"
}
