# SPDX-License-Identifier: GPL-2.0-or-later
# The command lines of tools that drive perf, through a link of that name: pyperf 2.9, JMH and hotspot.

load ../lib/common
load ../lib/recording

setup() {
	enter_sandbox
	mkdir bin
	ln -s "$KPERF" bin/perf
}

@test "the version is perf's to a tool that runs perf, and says that it is kperf's" {
	version=$(kperf version)
	for option in version --version -v; do
		ok bin/perf $option
		same "$out" "perf version 6.1.0-kperf-${version#kperf version }"
	done
}

@test "hotspot finds zstd and aio among the build options, which are laid out as perf's" {
	ok bin/perf version --build-options
	has "$out" 'zstd: [ on  ]'
	has "$out" 'aio: [ on  ]'
	has_line "$out" '             libpython: [ OFF ]  # HAVE_LIBPYTHON_SUPPORT'
	same "$(bin/perf -vv)" "$out"
}

@test "pyperf's hook records only its timed loops" {
	mkfifo ctl_fifo ack_fifo
	ok python3 -SIc '
import os, subprocess, time
perf = subprocess.Popen(["bin/perf", "record", "--pid", str(os.getpid()), "--output", "perf.data.1",
                         "--control", "fifo:ctl_fifo,ack_fifo", "-N", "-e", "faults", "-c", "1"])
ctl, ack = open("ctl_fifo", "w"), open("ack_fifo")
def send(command):
    print(command, file=ctl, flush=True)
    assert "ack" in ack.readline()
def touch(pages):
    import mmap
    memory = mmap.mmap(-1, pages * 4096)
    for page in range(pages):
        memory[page * 4096] = 1
for command, pages in ("enable", 500), ("disable", 9000), ("enable", 500), ("disable", 0):
    send(command)
    pages and touch(pages)
send("stop")
perf.wait(timeout=120)'
	matches "$err" '\(1[0-9]{3} samples\)'
}

@test "JMH's perf profiler finds the counts after its delay" {
	ok bin/perf stat --log-fd 2 echo 1
	ok bin/perf stat --log-fd 2 --delay 1 echo 1
	ok bin/perf stat '-D 1' echo 1
	bin/perf stat --log-fd 2 --detailed --detailed --detailed --delay 1 sh -c 'until grep -q "Events enable[d]" log; do :; done' 2>log
	matches "$(<log)" 'Performance counter stats.*[0-9] msec task-clock.* # .*L1-dcache-prefetches'
}

@test "JMH's perfnorm finds the time, the count and the event in their fields" {
	ok bin/perf stat --log-fd 2 --field-separator , echo 1
	ok bin/perf stat --log-fd 2 --field-separator , --interval-print 100 echo 1
	for event in cycles L1-dcache-store-misses LLC-stores dTLB-store-misses iTLB-loads stalled-cycles-backend; do
		ok bin/perf stat --log-fd 2 --field-separator , --event $event echo 1
		matches "$err" "^([0-9]+|<not (supported|counted)>),,(cpu_atom/)?$event"
	done
	ok bin/perf stat --log-fd 2 --field-separator , --event page-faults,task-clock -I 100 true
	matches "$err" '^ +[0-9]+\.[0-9]{9},[1-9][0-9]*,,page-faults'
}

@test "JMH's perfasm gets the time, event, address, symbol and library of each sample" {
	ok bin/perf record --freq 1000 --event cpu-clock --output perfbin "$FIXTURES/spin" 100
	ok bin/perf script --fields time,event,ip,sym,dso --input perfbin
	matches "$out" '[0-9]+\.[0-9]{6}: +cpu-clock: +[0-9a-f]+ heavy_loop \(/[^)]*/spin\)'
}
