# SPDX-License-Identifier: GPL-2.0-or-later
# What is left of a recording when the recorder, the disk or the binaries give out.
# shellcheck disable=SC2030,SC2031 # each function sets $status before it reads it

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/records
load ../lib/probing

setup() {
	needs_sampling
	enter_sandbox
	cp "$FIXTURES/spin" .
}

teardown() {
	stop_recorder
	stop_spinner
}

# Leaves a recorder running that has written samples of ./spin.
record_spinner() { # [RECORD_OPTION]...
	./spin 300000 >spinner.out &
	spinner=$!
	wait_until test -s spinner.out
	start_recorder -e cpu-clock:u "$@" -p "$spinner"
	wait_until has_sampled heavy_loop
}

reads_with_one_warning() { # TEXT [OPTION]...
	for command in report script; do
		ok kperf $command "${@:2}"
		has "$out" "$1"
		same "$(count "$err")" 1
		has "$err" incomplete
	done
}

@test "a killed recorder's file has symbols, compressed or not" {
	for option in -g -z; do
		rm -f perf.data spinner.out
		record_spinner $option
		seen=$(records kperf SAMPLE)
		finish_recorder KILL
		stop_spinner
		reads_with_one_warning heavy_loop
		at_least "$(records kperf SAMPLE)" "$seen"
		same "$(stat -c %a perf.data)" 600
	done
}

@test "a killed recorder has already named and cached its binaries" {
	record_spinner
	wait_until test -e "$(cache_link "$(build_id spin)")/elf"
	finish_recorder KILL
	stop_spinner
	cp "$FIXTURES/spin-rebuilt" spin
	reads_with_one_warning heavy_loop
	ok kperf buildid-list
	has_line "$out" "$(build_id "$FIXTURES/spin") $PWD/spin"
}

@test "a killed recorder has already cached the kernel's symbols and the vdso" {
	((EUID == 0)) || skip "the kernel's addresses need root"
	has_cached() { compgen -G ".debug/\[$1\]/*/$2" >/dev/null; }
	# shellcheck disable=SC2016 # the inner shell expands it
	start_recorder -e cpu-clock --call-graph dwarf,64 -F 200 -- sh -c 'while kill -0 $PPID; do :; done'
	wait_until has_cached kernel.kallsyms kallsyms
	wait_until has_cached vdso vdso
	finish_recorder KILL
}

@test "a file that is still being written is read, and is whole afterwards" {
	record_spinner
	reads_with_one_warning heavy_loop
	finish_recorder TERM
	samples=$(recorded_samples)
	report_is sample,comm "$samples spin"
	empty "$err"
}

@test "inject makes a killed recorder's file one that perf reads" {
	needs_perf
	record_spinner -g -z
	finish_recorder KILL
	ok kperf inject -i perf.data -o mended
	perf_ok report --stdio -i mended
	agrees_with_perf -i mended
	same "$(records perf SAMPLE -i mended)" "$(records kperf SAMPLE)"
	at_least "$(records perf SAMPLE -i mended)" 1
	ok kperf report -i mended
	empty "$err"
}

# Cuts perf.data all over, and at each side of some records' ends. perf says where those are.
survives_cuts() {
	local size start cut end ends=() whole
	while read -r start size; do ends+=($((start + size))); done < <(
		perf report -D -i perf.data | sed -nE 's/.*(0x[0-9a-f]+) \[(0x[0-9a-f]+)\]: PERF_RECORD_SAMPLE.*/\1 \2/p'
	)
	at_least ${#ends[@]} 10
	size=$(stat -c %s perf.data)
	start=$(od -An -tu8 -j40 -N8 perf.data)
	for cut in 0 7 8 16 103 104 $((start - 1)) $start $(seq 1 $((size / 30)) "$size") $((size - 1)) \
		$(for end in "${ends[@]:0:3}" "${ends[-1]}"; do echo $((end - 1)) "$end" $((end + 1)) $((end + 8)); done); do
		head -c "$cut" perf.data >part
		try kperf script -i part -F tid
		if ((cut < start && status)); then
			same "$status" 1
			matches "$err" 'offset|empty|not a recording'
			continue
		fi
		whole=$(lines "${ends[@]}" | awk -v cut="$cut" '$1 <= cut { n++ } END { print n + 0 }')
		same "cut at $cut: $status $(wc -w <<<"$out")" "cut at $cut: 0 $whole"
		same "$(count "$err" incomplete)" 1
	done
}

@test "a cut anywhere in our file keeps each whole record before it" {
	needs_perf
	ok kperf record -e page-faults:u -c 1 ./spin 1
	survives_cuts
}

@test "a cut anywhere in perf's file keeps each whole record before it" {
	needs_perf
	ok perf record --no-bpf-event -e page-faults:u -c 1 ./spin 1
	survives_cuts
}

@test "a size limit stops the recording with the reason, and the file is readable" {
	try prlimit --fsize=65536 "$KPERF" record -e cpu-clock:u -g ./spin 300000
	same "$status" 1
	has "$err" 'File too large'
	reads_with_one_warning heavy_loop
}

@test "a full disk stops the recording with the reason, and the file is readable" {
	unshare -m true || skip 'mount namespaces need root'
	mkdir disk
	# shellcheck disable=SC2016 # the inner shell expands it
	try unshare -m sh -c 'mount -t tmpfs -o size=64k none disk; "$@"; status=$?; cp disk/* .; exit $status' sh \
		"$KPERF" record -e cpu-clock:u -g -o disk/perf.data ./spin 300000
	same "$status" 1
	has "$err" 'No space left'
	reads_with_one_warning heavy_loop
}

@test "a binary that is deleted while it runs keeps its symbols" {
	record_spinner
	rm spin
	stop_spinner
	finish_recorder
	same "$status" 0
	has "$(samples_per_symbol kperf)" 'spin heavy_loop '
}

@test "a binary that was replaced before the recording began keeps its symbols" {
	./spin 300000 >spinner.out &
	spinner=$!
	wait_until test -s spinner.out
	cp --remove-destination "$FIXTURES/spin-rebuilt" spin
	start_recorder -e cpu-clock:u -p "$spinner"
	wait_until has_sampled _loop
	wait_until has_sampled heavy_loop
	finish_recorder TERM
	stop_spinner
	ok kperf report -s sym
	has "$out" heavy_loop
	lacks "$out" impostor
}

# Runs ./spin as "first" until it is in the file, changes it with cp, and runs it as "second".
two_builds_keep_apart() { # CP_OPTION
	ln -s spin first
	ln -s spin second
	mkfifo next
	start_recorder -e cpu-clock:u -- sh -c "./first 200; read -r _ <next
		cp $1 '$FIXTURES/spin-rebuilt' spin; ./second 200; read -r _ <next; rm spin"
	wait_until has_sampled heavy_loop
	echo >next
	wait_until has_sampled impostor_loop
	echo >next
	finish_recorder
	same "$status" 0
	ok kperf report -F comm,sym
	same "$(rows "$out" | grep -E 'heavy|impostor' | sort)" \
		"$(lines 'first [.] heavy_loop' 'second [.] impostor_loop')"
}

@test "a binary that is replaced keeps the symbols of both builds" {
	two_builds_keep_apart --remove-destination
}

@test "a binary that is overwritten in place keeps the symbols of both builds" {
	two_builds_keep_apart -f
}

@test "a recording that does not start leaves the earlier two alone" {
	echo newer >perf.data
	echo older >perf.data.old
	for arguments in '-e no-such-event true' '-e cpu-clock:u ./missing' '-e cpu-clock:u -b true' \
		'-e cpu-clock:u -p 2147483647' '-e cpu-clock:u --filter x true'; do
		# shellcheck disable=SC2086 # a list of words
		try kperf record $arguments
		differs "$status" 0
		same "$(cat perf.data*)" "$(lines newer older)"
	done
}

@test "the earlier file is .old once the recording runs, and the new one is private" {
	echo earlier >perf.data
	chmod 666 perf.data
	umask 0
	record_spinner
	same "$(<perf.data.old)" earlier
	same "$(stat -c %a perf.data)" 600
}

@test "samples that a full ring lost are counted, with the remedy" {
	needs_perf
	# shellcheck disable=SC2016 # the inner shell expands it
	ok kperf record -e cpu-clock:u -m 1 -- sh -c '. "$STOP_PARENT"; ./spin 300; kill -CONT $PPID; ./spin 100'
	[[ $err =~ lost\ ([0-9]+)\ .*-m ]]
	lost=${BASH_REMATCH[1]}
	at_least "$lost" 100
	ok kperf report
	matches "$err" "lost $lost .*-m"
	at_least $(($(records perf LOST -i perf.data) + $(records perf LOST_SAMPLES -i perf.data))) 1
}
