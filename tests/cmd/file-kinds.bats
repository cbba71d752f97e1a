# SPDX-License-Identifier: GPL-2.0-or-later
# The shapes that other writers give a recording, and damage. fixtures/forge.c makes them.

load ../lib/common
load ../lib/recording
load ../lib/records

forge() { "$FIXTURES/forge" "$@" >perf.data 2>offset; }

holds_all_samples() { # TOOL [REPORT_OPTION]...
	same "$(samples_by "$1" comm "${@:2}" 2>said)" "$(lines 'alpha 30' 'beta 10')"
	same "$(samples_by "$1" dso "${@:2}" 2>said)" "$(lines 'alpha 30' 'libbeta.so 10')"
}

# Each argument is a list of traits.
reads() {
	local traits
	for traits; do
		# shellcheck disable=SC2086 # a list of words
		forge $traits
		echo "forged: $traits"
		ok kperf report --header --stats
		empty "$err"
		has_line "$out" '# hostname : smithy'
		same "$(records kperf SAMPLE)" 40
		holds_all_samples kperf
		ok kperf script -F comm,tid,time
		same "$(count "$out" 'alpha +100 +1\.0000') $(count "$out" 'beta +200 +1\.0000')" '30 10'
	done
}

@test "perf agrees on what the forged files hold" {
	needs_perf
	for traits in '' pipe attr=72 32-bit big-endian 'big-endian 32-bit' mixed no-ids no-rounds; do
		echo "forged: $traits"
		# shellcheck disable=SC2086 # a list of words
		forge $traits
		holds_all_samples perf -i perf.data
	done
}

@test "the old magic" {
	reads 'old-magic attr=64' 'old-magic attr=72 big-endian'
}

@test "attrs of any size" {
	reads attr={64,72,80,96,104,120,128,136,400} 'pipe attr='{64,136,400}
}

@test "a 32-bit writer" {
	reads 32-bit '32-bit pipe'
}

@test "a big-endian writer" {
	reads 'big-endian '{,32-bit,pipe,mixed,zstd,zstd2,'pipe tracing'}
}

@test "records that span zstd frames, in both kinds of record" {
	reads {zstd,zstd2}{,' pipe',' unaligned'}
}

@test "unaligned records" {
	reads unaligned 'unaligned mixed pipe'
}

@test "attrs without ids" {
	reads no-ids 'no-ids pipe'
}

@test "no round markers" {
	reads no-rounds 'no-rounds pipe'
}

@test "tracing data outside its record" {
	reads 'pipe tracing'
}

@test "unknown records and features" {
	reads unknown 'unknown pipe' 'unknown big-endian 32-bit'
}

@test "events with different sample types" {
	reads mixed 'mixed pipe'
	ok kperf script -F comm,event
	same "$(count "$out" 'alpha +cpu-clock') $(count "$out" 'beta +page-faults')" '30 10'
}

@test "pipe mode from a file, a redirection and a pipe" {
	reads pipe
	mv perf.data stream
	same "$(records kperf SAMPLE -i - <stream)" 40
	same "$("$FIXTURES/forge" pipe | records kperf SAMPLE -i -)" 40
	same "$("$FIXTURES/forge" pipe zstd | records kperf SAMPLE)" 40
}

@test "inject makes a plain file of each kind, for perf too" {
	needs_perf
	for traits in 'old-magic attr=64' 'pipe attr=400' zstd2 'mixed 32-bit' 'pipe no-ids'; do
		echo "forged: $traits"
		# shellcheck disable=SC2086 # a list of words
		forge $traits
		ok kperf inject -i perf.data -o plain
		holds_all_samples kperf -i plain
		holds_all_samples perf -i plain
	done
	forge big-endian
	refused inject -i perf.data -o plain
	has "$err" 'byte order'
}

@test "a file that we write says that its samples have branches" {
	needs_perf
	forge branches
	ok kperf inject -i perf.data -o plain
	perf_ok report --header-only -i plain
	has "$out" 'samples with branch stack'
}

@test "a hardware trace is skipped, and said to be" {
	for mode in '' pipe; do
		forge auxtrace $mode
		holds_all_samples kperf
		ok kperf report
		same "$(count "$err" 'trace.*skipped|skipped.*trace')" 1
		refused script -F tid
		has "$err" 'only its other records were printed. Give --no-itrace'
		same "$(count "$out")" 40
		ok kperf script -F tid --no-itrace
		same "$(count "$out")" 40
		err_lacks trace
	done
}

@test "junk after a stream or a file gets a warning with its offset" {
	for mode in pipe file; do
		size=$("$FIXTURES/forge" $mode | wc -c)
		forge $mode junk
		holds_all_samples kperf
		ok kperf report
		has "$err" "offset $size"
	done
}

@test "lost and throttled samples are counted, with the remedy" {
	forge lost throttled
	ok kperf report
	matches "$err" 'lost 70 .* -m'
	matches "$err" ' 3 times .*perf_event_max_sample_rate'
}

@test "a damaged record is an error with its offset and the cause" {
	for damage in 'zero-size:less than its header' 'overlong:past the end' 'short-sample:too short' \
		'endless-stack:too short' 'bad-zstd:do not unpack'; do
		forge "${damage%:*}"
		for command in report script; do
			refused $command
			has "$err" "offset $(<offset):"
			has "$err" "${damage#*:}"
		done
	done
}

@test "a header that claims more than the file holds is an error with an offset" {
	for damage in endless-ids endless-attrs; do
		forge $damage
		refused report
		matches "$err" 'offset [0-9]+'
	done
}

@test "no overwritten byte ends in a crash or a hang" {
	for traits in mixed 'pipe tracing zstd2'; do
		# shellcheck disable=SC2086 # a list of words
		"$FIXTURES/forge" $traits >whole
		size=$(stat -c %s whole)
		for ((at = 8; at < size; at += at < 640 ? 7 : 97)); do
			cp whole perf.data
			printf '\377' | dd of=perf.data bs=1 seek=$at conv=notrunc status=none
			status=0
			timeout 120 "$KPERF" report &>said || status=$?
			((status <= 1)) || fail "$traits, byte $at: status $status" "$(<said)"
		done
	done
}

@test "perf's compressed files, streams and --threads folders" {
	needs_sampling
	needs_perf
	cp "$FIXTURES/spin" .
	for option in -z --threads; do
		ok perf record --no-bpf-event $option -e cpu-clock:u -g ./spin 100 2
		agrees_with_perf
	done
	exists perf.data/data.0
	perf record --no-bpf-event -e cpu-clock:u -o - ./spin 100 >stream
	agrees_with_perf -i stream
}

@test "the cookie of a deferred stack is no frame" {
	python3 "$TOP/tests/fixtures/extreme.py" deferred >perf.data
	ok kperf script -F ip
	same "$(wc -w <<<"$out")" 1
	has "$err" 'the user stack never came for 1 of 1 sample that'
}

@test "a large file is counted right when the stacks in it look like records" {
	# Each word is the header of a sample of 8 bytes, so the second half of the scan starts at a wrong place.
	lines 'event 0 copies=0x1c0' 'task 10 10 0 chief' 'registers 0 0 0' 'define h 0x8000000000009' "stack$(printf ' h%.0s' {1..1999})" 'samples 301 0x1000' |
		"$FIXTURES/stage" >perf.data
	at_least "$(stat -c %s perf.data)" $((4 << 20))
	ok kperf report --stats
	matches "$out" 'SAMPLE events: +301 '
}
