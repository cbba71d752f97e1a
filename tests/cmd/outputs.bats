# SPDX-License-Identifier: GPL-2.0-or-later
# Where a recording and its messages go, when other runs, links and slow readers are in the way.
# shellcheck disable=SC2016,SC2030,SC2031 # inner shells expand their scripts; each test has its own $status

load ../lib/common
load ../lib/elf
load ../lib/probing
load ../lib/recording
load ../lib/records

setup() {
	needs_sampling
	enter_sandbox
	cp "$FIXTURES"/{spin,hits} .
}

teardown() {
	stop_recorder
	stop_spinner
}

record_as() { # NAME [RECORD_OPTION]...
	ln -sf spin "$1"
	kperf record -q "${FAULTS[@]}" "${@:2}" "./$1" 1
}

command_in() { kperf report -q -i "$1" -F comm | xargs; } # FILE

start_long_recording() {
	start_spinner
	start_recorder -e cpu-clock:u -p "$spinner"
	wait_until has_sampled heavy_loop
}

@test "a recording that is still being written outlives any number of others, and gets its name back" {
	start_long_recording
	for name in first second third; do record_as $name; done
	same "$(command_in perf.data)" third
	same "$(command_in perf.data.old)" second
	has_sampled heavy_loop perf.data.running-*
	finish_recorder TERM
	same "$status" 143
	same "$(command_in perf.data)" spin
	same "$(command_in perf.data.old)" third
	same "$(echo perf.data*)" 'perf.data perf.data.old'
}

@test "a recording that is deleted while it is being written is there at its end" {
	start_long_recording
	rm perf.data
	finish_recorder TERM
	has "$err" 'was deleted'
	report_is sample,comm "$(recorded_samples) spin"
}

@test "a recording that its user has moved stays there" {
	start_long_recording
	mv perf.data mine
	finish_recorder TERM
	absent perf.data
	has_sampled heavy_loop mine
}

@test "runs that fail at their start do not cost the last good recording" {
	record_as older
	record_as good
	for _ in 1 2 3; do
		try kperf record "${FAULTS[@]}" false
		same "$status $(command_in perf.data) $(command_in perf.data.old)" '1 false good'
	done
	record_as next
	same "$(command_in perf.data) $(command_in perf.data.old)" 'next good'
	record_as last
	same "$(command_in perf.data.old)" next
}

@test "nor do runs of a program that cannot be measured" {
	((EUID == 0)) || skip 'chown needs root'
	install -o 65534 -m 4755 /bin/true privileged
	record_as good
	for _ in 1 2; do refused record -e cpu-clock:u ./privileged; done
	same "$(command_in perf.data.old)" good
}

@test "nor do such runs side by side" {
	record_as good
	for _ in {1..6}; do may_fail kperf record -q "${FAULTS[@]}" false & done
	wait
	same "$(command_in perf.data) $(command_in perf.data.old)" 'false good'
	same "$(echo perf.data*)" 'perf.data perf.data.failed perf.data.old'
}

@test "a command that cannot be run leaves the text of -o as it was" {
	needs_uprobes
	for command in 'stat -e task-clock' 'stat -e task-clock --append' 'trace --no-bpf -s' \
		'trace -x ./hits --probe hit' 'latency --no-bpf -x ./hits hit'; do
		read -ra words <<<"$command"
		seq 2000 | tee before >text
		for file in text new; do
			try kperf "${words[@]}" -o $file -- ./missing
			same "$status" 127
		done
		same_file text before
		absent new
		ok kperf "${words[@]}" -o text -- ./hits 1
		same "$(count "$(<text)" '^2000$')" "$(count "$command" append)"
	done
}

@test "an output that is a link is written through, and the earlier file is kept beside the target" {
	mkdir big links
	ln -s ../big/run.data links/middle
	ln -s links/middle perf.data
	record_as first
	record_as second
	same "$(readlink perf.data) $(command_in big/run.data) $(command_in big/run.data.old)" 'links/middle second first'
	absent perf.data.old
	ok kperf inject -i big/run.data.old -o links/copy
	ln -s loop loop
	refused record -o loop true
	has "$err" 'Too many levels'
}

@test "another user's link is followed only into that user's folder" {
	((EUID == 0)) || skip 'chown needs root'
	mkdir theirs ours && chown 65534 theirs
	echo precious >ours/file
	ln -s ours/file perf.data && chown -h 65534 perf.data
	refused record true
	has "$err" "another user's link"
	same "$(cat ours/*)" precious
	ln -sfn theirs/file perf.data && chown -h 65534 perf.data
	record_as first
	same "$(command_in theirs/file)" first
}

# Starts kperf with its output, and with both its messages too, in a FIFO that nobody reads.
start_stalled() { # both|output ARGUMENT...
	rm -f fifo ended && mkfifo fifo && exec 4<>fifo
	head -c 2M /dev/zero | dd of=fifo oflag=nonblock 2>/dev/null || true
	: >recorder.err
	[[ $1 == both ]] && messages=fifo || messages=recorder.err
	env --default-signal "$KPERF" "${@:2}" >fifo 2>"$messages" 4>&- &
	recorder=$!
	wait_until test -e ended
}

@test "a recorder whose reader has stalled ends on TERM, INT and HUP" {
	for signal in TERM INT HUP; do
		start_stalled output record -o - -e cpu-clock:u --call-graph dwarf -F 10000 sh -c './spin 500 >&-; touch ended; exec sleep 300'
		finish_recorder $signal
		same "$status" 1
		has "$err" 'interrupted while nothing was reading'
	done
}

@test "trace and stat end too, even if their messages go the same way" {
	needs_uprobes
	start_stalled both trace -x ./hits --probe hit ./hits 30000
	finish_recorder TERM
	same "$status" 1
	no_uprobes_here
	start_stalled both stat -e page-faults:u touch ended
	finish_recorder TERM
	differs "$status" 0
}

@test "a recorder that waits for a FIFO's reader ends on a signal" {
	mkfifo fifo
	start_recorder -o fifo true
	wait_until pgrep -P "$recorder"
	finish_recorder TERM
	has "$err" 'cannot write fifo'
}

@test "a closed standard error does not end a recording, or get into it" {
	mkfifo gone
	(exec 4<gone) &
	exec 5>gone
	wait $!
	# The rate draws a warning at the start.
	kperf record "${FAULTS[@]:0:2}" -F 10000000 -v sh -c 'sleep 0.3; ./spin 10; touch ended' 2>&5
	exists ended
	kperf record -v "${FAULTS[@]}" ./spin 10 2>&- <&-
	ok kperf report
	empty "$err"
}

@test "trace keeps every hit for a reader that pauses" {
	needs_uprobes
	kperf trace -x ./hits --probe 'hit number' ./hits 300000 | { wait_until test -e ended && cat; } >lines
	same "${PIPESTATUS[0]}" 0
	same "$(awk -F= '$2 != NR - 1 { wrong++ } END { print NR, wrong + 0 }' lines)" '300000 0'
}

@test "record -o - keeps every sample for a reader that pauses" {
	needs_uprobes
	kperf record -q -o - -x ./hits --probe hit --call-graph dwarf ./hits 50000 | { wait_until test -e ended && cat; } >perf.data
	same "$(samples_in hit)" 50000
}

@test "a run that lost hits fails, unless --inexact accepts that" {
	needs_uprobes
	local lossy=(-m 1 -x ./hits --probe hit sh -c '. "$0"; ./hits 5000; kill -CONT $PPID' "$STOP_PARENT")
	for command in record trace; do
		refused $command "${lossy[@]}"
		[[ $err =~ lost\ ([0-9]+)\ hits ]]
		at_least "${BASH_REMATCH[1]}" 4000
		ok kperf $command --inexact "${lossy[@]}"
		has "$err" 'warning: the kernel lost'
	done
}
