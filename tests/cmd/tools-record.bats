# SPDX-License-Identifier: GPL-2.0-or-later
# The command lines with which hotspot and cargo-flamegraph run perf, through a link of that name.
# shellcheck disable=SC2016,SC2034 # workloads are shell scripts, and finish_recorder reads $recorder

load ../lib/common
load ../lib/recording
load ../lib/records

setup() {
	needs_sampling
	enter_sandbox
	mkdir bin
	ln -s "$KPERF" bin/perf
	cp "$FIXTURES/spin" .
}

teardown() {
	stop_recorder
	stop_spinner
}

as_perf() { PATH=$PWD/bin:$PATH checked env perf "$@"; }
needs_root() { ((EUID == 0)) || skip 'it takes root'; }

# As the tools see it: an exit code, or minus the signal.
outcome() { # ARGUMENT...
	PATH=$PWD/bin:$PATH python3 -Sc 'import subprocess, sys
print(subprocess.call(["perf"] + sys.argv[1:], stdout=2))' "$@"
}

has_stacks() { matches "$out" $'heavy_loop[^\n]*\n[^\n]* (work|main)'; }

@test "hotspot finds what it looks for in the help and the build options" {
	ok as_perf record --help
	has "$out" --sample-cpu
	has "$out" --switch-events
	ok as_perf version --build-options
	for feature in aio zstd libtraceevent; do
		has "$out" "$feature: [ on  ]"
	done
}

@test "hotspot launches a program, with every box ticked" {
	needs_root
	ok as_perf record -o "$PWD/perf.data" --call-graph dwarf,8192 --event cycles --switch-events --event sched:sched_switch \
		--aio -z --sample-cpu --mmap-pages 16M "$PWD/spin" 30 2
	ok kperf script -F cpu,ip,sym
	has_stacks
	at_least "$(records kperf SWITCH)" 2
	at_least "$(records kperf COMPRESSED)" 1
}

@test "hotspot attaches to a process, and stops the recorder with SIGTERM" {
	start_spinner
	bin/perf record -o perf.data --call-graph dwarf --aio --compression-level=3 --sample-cpu --pid "$spinner" 2>recorder.err &
	recorder=$!
	wait_until has_sampled heavy_loop
	finish_recorder TERM
	same "$status" 143
	ok kperf script -F cpu,ip,sym
	has_stacks
}

# Runs a command as root, as the child of a process of that user's.
through_pkexec() { # UID COMMAND...
	PKEXEC_UID=$1 python3 -Sc 'import os, subprocess, sys
os.setresuid(int(sys.argv[1]), 0, 0)
sys.exit(subprocess.call(sys.argv[2:], preexec_fn=lambda: os.setuid(0)))' "$@"
}

@test "hotspot records through pkexec into an empty file of the user's, and steers by --control" {
	needs_root
	start_spinner
	mkfifo control ack
	exec 5<>control 6<>ack
	touch perf.data planted.data
	chown 4321:4321 perf.data planted.data
	through_pkexec 4321 bin/perf record -o perf.data --call-graph dwarf --sample-cpu --pid "$spinner" -D -1 \
		--control fifo:control,ack 2>recorder.err &
	recorder=$!
	echo enable >&5
	read -r -t 120 _ <&6
	wait_until has_sampled heavy_loop
	echo stop >&5
	finish_recorder
	same "$status $(stat -c '%u %a' perf.data)" '0 4321 600'
	# The empty file of any other user gains that user nothing.
	ok through_pkexec 1234 bin/perf record -B -o planted.data true
	same "$(stat -c '%u %a' planted.data)" '0 600'
	# Nor does that of a user who may only run a script of root's.
	install -o 4321 /dev/null planted.data
	SUDO_UID=4321 ok through_pkexec 4321 sh -c 'bin/perf record -B -o planted.data true; :'
	same "$(stat -c '%u %a' planted.data)" '0 600'
}

# has_sampled reads the file while it belongs to that user.
has_sampled() { [[ $(kperf report -f -q -s sym 2>/dev/null) == *"$1"* ]]; }

@test "cargo-flamegraph records a program and reads its stacks" {
	ok as_perf --help
	for compression in '' -z=3; do
		ok as_perf record -F 997 --call-graph dwarf,64000 -g $compression -o perf.data ./spin 40
		ok as_perf script --force -i perf.data
		matches "$out" '^ *spin +[0-9]+ +[0-9]+\.[0-9]+: +[0-9]+ [^ ]+: '
		has_stacks
	done
	ok as_perf script --force --no-inline -i perf.data
	has_stacks
}

@test "cargo-flamegraph takes death by SIGINT for an interruption, and an exit code for a failure" {
	record=(record -F 997 --call-graph 'dwarf,64000' -g -o perf.data)
	same "$(outcome "${record[@]}" sh -c './spin 40; kill -INT $PPID $$')" -2
	ok as_perf script --force -i perf.data
	has_stacks
	same "$(outcome "${record[@]}" false)" 1
}
