# SPDX-License-Identifier: GPL-2.0-or-later
# Which recording a command reads when none is named.
# shellcheck disable=SC2016 # other shells expand these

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

# KIND WRITER READER, where $KPERF may be used.
by_socket() { KPERF=$KPERF python3 "$TOP/tests/fixtures/socket-pipeline.py" "$@"; }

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
			empty "$out"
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
	true >fifo &
	refused report <fifo
	record_new >fifo &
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

@test "a reader leaves the rest of a piped script or loop to the shell" {
	{
		lines '"$KPERF" record -q -e cpu-clock:u ./new 20 >said' 'set -o pipefail' '"$KPERF" script -F comm | uniq || exit'
		printf '#%0200000d\necho later\n' 0
	} >script
	KPERF=$KPERF ok bash < <(sleep 0.05 && cat script)
	same "$(xargs <<<"$out")|$err" 'new later|'
	same "$(for n in 1 2 3; do echo $n && sleep 0.2; done | while read -r n; do
		record_new >said && shows new && echo "$n"
	done | xargs)" '1 2 3'
}

@test "what would block its writer is discarded and counted, however it is written" {
	for size in 2049 65536; do
		ok kperf script -F comm < <(dd if=/dev/zero bs=$size count=300 status=none && record_new >said)
		has "$out" new
		matches "$err" "discarded $((size * 300)) bytes .*'-i perf.data'"
	done
	refused report -q < <(head -c 2M /dev/zero)
	has "$err" 'discarded 2097152 bytes'
}

@test "a one-way socket is a pipe" {
	local record='"$KPERF" record -q -e cpu-clock:u' comms='"$KPERF" script -F comm'
	ok by_socket ksh "sleep 0.2; $record -o - ./new 20" "$comms"
	has "$out" new
	ok by_socket ksh "dd if=/dev/zero bs=1 count=5000 status=none; $record ./new 20 >said" "$comms"
	has "$out" new
	has "$err" 'discarded 5000 bytes'
	try by_socket one-way 'timeout 30 sh -c "until grep -qs waiting said; do sleep 0.1; done"' "$comms 2>said"
	same "$status" 1
	has "$(<said)" 'ended without a recording'
	try by_socket ksh+ true "$comms"
	same "$status" 1
	ok by_socket ksh+ "seq 1000; $record ./new 20 >said" "$comms >comms; wc -l"
	same "$out $(uniq comms | xargs)" '1000 new'
}

@test "another socket gives the recording that it holds, and is not waited for" {
	for writer in true 'echo text'; do
		ok by_socket two-way+ "$writer" '"$KPERF" script -F comm'
		has "$out" old
	done
	ok by_socket two-way 'touch sent' 'until [ -e sent ]; do sleep 0.1; done; sleep 0.1; "$KPERF" evlist'
	umask 022
	lines 'event 0' 'samples 1 0xffffffff81000010' | "$FIXTURES/stage" >kernel.data
	for option in '' -i-; do
		rm -f sent out
		ok by_socket two-way 'cat kernel.data; touch sent' \
			"until [ -e sent ]; do sleep 0.1; done; \"\$KPERF\" report --format json -o out $option"
		has "$(<out)" 0xffffffff81000010
		same "$(stat -c %a out)" 600
	done
}

@test "a file that is meant for the reader never gives way to perf.data" {
	record_new -o new.data
	ok kperf archive --all -o all.tar new.data
	ok kperf archive --all -o all.tar.bz2 new.data
	: >empty
	for file in all.tar all.tar.bz2 empty .; do
		refused report <$file
		has "$err" "'-i perf.data'"
	done
	{ head -c 8 >/dev/null && refused report; } <new.data
	cat <(echo title) new.data >titled
	{ read -r && shows new; } <titled
	printf '"$KPERF" script -F comm\nexit\n\0' >script
	for shell in bash sh; do
		KPERF=$KPERF ok $shell <script
		has "$out" old
	done
}

# shellcheck disable=SC2094 # that is the mistake
@test "no output replaces a recording that is on standard input, or in a folder" {
	mkdir folder
	cp perf.data folder/data
	for input in '' -i- -ifolder; do
		refused report $input --format json -o folder/data <folder/data
		misused archive $input -o folder/data <folder/data
	done
	refused diff --format html --output folder/data perf.data - <folder/data
	same_file folder/data perf.data
	ok kperf report --format json -o /dev/null </dev/null
}
