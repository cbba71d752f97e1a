#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Which recording a command reads when none is named.

load ../lib/common
load ../lib/recording

READERS=(report script annotate evlist buildid-list inject archive diff)

setup() {
	needs_sampling
	enter_sandbox
	cp "$FIXTURES/spin" old
	cp "$FIXTURES/spin-rebuilt" new
	kperf record -q -e cpu-clock:u ./old 20
	cp perf.data perf.data.old
}

record_new() { kperf record -q -e cpu-clock:u "$@" ./new 20; }
shows() { same "$(kperf script -F comm "${@:2}" | sort -u | xargs)" "$1"; } # COMM [OPTION]...

@test "record piped into a reader gives the new perf.data, whatever the program prints" {
	kperf record -q -e cpu-clock:u sh -c 'head -c 5M /dev/zero; ./new 20' | kperf script -F comm >comms
	has "$(<comms)" new
	record_new | kperf archive -o new.tar
	has "$(tar tf new.tar)" /new/
	kperf record -q -e cpu-clock:u ./old 20 | kperf diff -s comm >changes
	matches "$(<changes)" '\+100.00% +old'
	record_new | kperf inject -o copy.data
	shows new -i copy.data
}

@test "the recorder may have ended before the reader starts" {
	{ record_new && : >ended; } | { wait_until test -e ended && shows new; }
}

@test "a recording that is a folder counts as written by its data" {
	mv perf.data data
	mkdir perf.data
	mv data perf.data
	record_new -o new.data
	{ sleep 0.05 && cat new.data >perf.data/data; } | shows new
}

@test "every reader refuses an older perf.data after a pipe with no recording" {
	for reader in "${READERS[@]}"; do
		way_out='-i perf.data'
		[[ $reader != diff ]] || way_out='kperf diff perf.data'
		for text in '' PERF 'text that is no recording'; do
			cp perf.data.old perf.data
			refused "$reader" < <(printf %s "$text")
			has "$err" "'$way_out'"
			same "$out" ''
		done
	done
}

@test "a file from the future, a new mode or a new name does not make a recording new" {
	for change in true 'chmod 400 perf.data' 'mv perf.data.old perf.data' 'rm perf.data'; do
		touch -d tomorrow perf.data
		refused report < <(sleep 0.1 && $change)
		has "$err" 'ended without a recording'
	done
}

@test "the age of a named FIFO does not make a recording new" {
	mkfifo fifo
	touch -d yesterday fifo
	true >fifo 3>&- &
	refused report <fifo
	record_new >fifo 3>&- &
	shows new <fifo
}

@test "a silent pipe is waited for, with one notice, and its first bytes may come apart" {
	record_new -o - >stream
	# shellcheck disable=SC2094 # the writer waits for the notice
	{
		wait_until grep -qs waiting said
		head -c 3 stream && sleep 0.1 && tail -c +4 stream
	} | shows new -q 2>said
	same "$(count "$(<said)" "waiting.*'-i perf.data'")" 1
}

@test "a pipe that does not block is waited for too" {
	record_new -o - >stream
	for option in '' -i-; do
		{ sleep 0.2 && cat stream; } | { dd iflag=nonblock count=0 status=none && shows new $option; }
	done
}

@test "a recording on standard input is taken from a pipe or a file" {
	record_new -o - >stream
	shows new <stream
	shows new < <(cat stream)
	ok kperf archive -o new.tar < <(cat stream)
	has "$(tar tf new.tar)" /new/
	misused diff < <(cat stream)
	has "$err" 'kperf diff OLD -'
}

@test "a named recording leaves the pipe alone, and other input is no pipe" {
	echo kept | { shows old -i perf.data && ok kperf diff perf.data && same "$(cat)" kept; }
	echo text >file
	shows old <file
	shows old </dev/null
}
