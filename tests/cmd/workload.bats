# SPDX-License-Identifier: GPL-2.0-or-later
# How record, trace and stat end their command, and what they do when they lose sight of it.
# shellcheck disable=SC2016,SC2030,SC2031 # inner shells expand their scripts; each test has its own $status

load ../lib/common
load ../lib/elf
load ../lib/probing
load ../lib/recording
load ../lib/records

setup() {
	needs_sampling
	enter_sandbox
	cp "$FIXTURES"/{server,leaves,spin} .
}

teardown() {
	stop_recorder
	stop_spinner
}

@test "Ctrl-C leaves the command all the time that it takes, and sends it nothing more" {
	try with_ctrl_c "$KPERF" record -e cpu-clock:u ./server 2 2500
	same "$status" 130
	exists saved
	has "$out" "Waiting for './server' to end"
	ok kperf report --stats
}

@test "trace waits for its command after Ctrl-C too" {
	needs_uprobes
	ok with_ctrl_c "$KPERF" trace -x ./server --probe main ./server 2 2500
	exists saved
}

@test "a signal to the recorder alone gives the command SIGTERM, and all its time" {
	start_recorder -e cpu-clock:u ./server 15 2500
	wait_until test -s recorder.out
	finish_recorder INT
	same "$status" 130
	exists saved
}

@test "a command that ignores Ctrl-C gets SIGTERM" {
	try with_ctrl_c "$KPERF" record -e cpu-clock:u sh -c 'trap "" INT; exec ./server 15 1'
	same "$status" 130
	exists saved
}

@test "a second SIGINT kills the command, and the file is whole before that" {
	start_recorder -e cpu-clock:u ./server 15 300000
	wait_until test -s recorder.out
	kill -INT "$recorder"
	wait_until grep -q Waiting recorder.err
	ok kperf report --stats
	empty "$err"
	finish_recorder INT
	same "$status" 130
	absent saved
	same "$(pgrep -cf '^./server 15 300000')" 0
}

@test "a second SIGTERM ends the recorder, and leaves the command to finish" {
	start_recorder -e cpu-clock:u ./server 15 2500
	wait_until test -s recorder.out
	kill -TERM "$recorder"
	wait_until grep -q Waiting recorder.err
	finish_recorder TERM
	has "$err" "leaving './server' running"
	wait_until test -e saved
}

@test "a command that goes into the background is measured there, even after a pause" {
	for kind in daemon idler; do
		ok kperf record "${FAULTS[@]}" ./leaves $kind
		has "$err" "'./leaves' has left process"
		same "$(samples_in late_work)" 100
	done
	ok kperf record "${FAULTS[@]}" sh -c './leaves daemon & ./spin 150'
	same "$(samples_in late_work)" 100
}

@test "stat counts what goes into the background" {
	ok kperf stat -x, -e page-faults:u true
	local alone=${err%%,*}
	ok kperf stat -x, -e page-faults:u ./leaves daemon
	err=${err##*$'\n'}
	at_least "${err%%,*}" $((alone + 100))
}

@test "an idle helper that a command leaves behind does not keep the run going" {
	for command in record stat; do
		ok kperf $command -e cpu-clock:u sh -c 'sleep 300 >&- 2>&- & echo $! >helper; ./spin 10; true'
		spinner=$(<helper)
		has "$err" "no longer measuring process $spinner (sleep)"
		kill "$spinner"
	done
}

@test "nor does that of a script that only forks, or of a command that fails" {
	lines '#!/bin/bash' '(sleep 300; echo late) >&- 2>&- &' 'for ((i = 0; i < 40000; i++)); do :; done' >script
	chmod +x script
	try timeout 60 "$KPERF" record -e cpu-clock:u ./script
	[[ $err =~ no\ longer\ measuring\ process\ ([0-9]+) ]]
	kill "${BASH_REMATCH[1]}"
	same "$status" 0
	try timeout 60 "$KPERF" record -e cpu-clock:u sh -c 'sleep 300 >&- 2>&- & echo $! >helper; exit 3'
	spinner=$(<helper)
	same "$status" 3
}

@test "stat's elapsed time leaves out a helper that only sleeps" {
	ok kperf stat -e task-clock:u sh -c 'sleep 0.9 & ./spin 10; true'
	matches "$err" ' 0\.[0-7][0-9]* seconds time elapsed'
}

@test "a set-user-ID program fails the run with the reason, however it is started" {
	((EUID == 0)) || skip 'chown needs root'
	cp spin privileged && chown 65534 privileged && chmod 4755 privileged
	cp spin grouped && chgrp 65534 grouped && chmod 2755 grouped
	for tool in record stat; do
		for command in './privileged 1' 'env ./privileged 1' './grouped 1'; do
			# shellcheck disable=SC2086 # a list of words
			refused $tool -e page-faults:u $command
			matches "$err" "'(privileged|grouped)' was not measured: .*set-user-ID"
		done
		ok kperf $tool -e page-faults:u --inexact ./privileged 1
		has "$err" "warning: 'privileged' was not measured"
		ok kperf $tool -e page-faults:u sh -c './spin 1; setpriv --reuid 65534 --clear-groups true; true'
	done
	refused record -e page-faults:u sh -c './privileged 1; ./spin 1'
}

@test "-p measures and names a process whose main thread has exited" {
	./leaves leader &
	spinner=$!
	wait_until grep -q '^State:.Z' "/proc/$spinner/status"
	ok kperf record "${FAULTS[@]}" -p "$spinner" sh -c 'touch go; exec sleep 300'
	same "$(samples_in late_work)" 100
}

@test "--probe with -p finds the program of a process whose main thread has exited" {
	needs_uprobes
	./leaves leader &
	spinner=$!
	wait_until grep -q '^State:.Z' "/proc/$spinner/status"
	ok kperf probe -x ./leaves --target-ns "$spinner" -D late_work
	has "$out" late_work
}
