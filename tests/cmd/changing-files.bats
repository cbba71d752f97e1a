# SPDX-License-Identifier: GPL-2.0-or-later
# Binaries and recordings that are overwritten while kperf is at work.
# shellcheck disable=SC2016,SC2030,SC2031 # inner shells expand their scripts; each test has its own $status

load ../lib/common
load ../lib/elf
load ../lib/probing
load ../lib/recording
load ../lib/records

setup() {
	needs_sampling
	enter_sandbox
	cp "$FIXTURES/spin" .
}

teardown() {
	stop_recorder
	stop_spinner
}

@test "a library that is rewritten in a loop costs neither the recorder nor a right name" {
	ok kperf record "${FAULTS[@]}" "$FIXTURES/plugins" rewrite 3000 "$FIXTURES"/plugin-{even,odd}.so
	ok kperf report -q -F comm,sym
	same "$(count "$(rows "$out")" '^(even .* odd|odd .* even)_work')" 0
	at_least "$(kperf script -F dso,ip | grep -c plugin-0.so)" 3000
}

@test "a program that is overwritten before the recorder looks has no names, never the wrong ones" {
	for copy in 'cp' 'cp -p'; do
		for clock in '' --clockid=realtime; do
			cp "$FIXTURES/spin" .
			# shellcheck disable=SC2086 # it may be empty
			ok kperf record -e cpu-clock:u $clock sh -c "kill -STOP \$PPID; ./spin 50; $copy '$FIXTURES/spin-rebuilt' spin; kill -CONT \$PPID"
			has "$err" "samples in $PWD/spin will have no symbols"
			ok kperf report
			lacks_loops "$out"
		done
	done
}

@test "trace does not name such a program wrongly either" {
	ok kperf trace -e cpu-clock:u sh -c "kill -STOP \$PPID; ./spin 50; cp '$FIXTURES/spin-rebuilt' spin; kill -CONT \$PPID"
	has "$out" "$PWD/spin"
	lacks_loops "$out"
}

@test "a program that is written just before it runs has its names" {
	ok kperf record -e cpu-clock:u sh -c "cp '$FIXTURES/spin-rebuilt' spin; ./spin 50; cp spin new; ./new 50"
	ok kperf report -F dso,sym
	has_line "$(rows "$out")" 'spin [.] impostor_loop'
	has_line "$(rows "$out")" 'new [.] impostor_loop'
}

@test "so has a short one that is written just before the recorder starts" {
	for _ in {1..20}; do
		cp "$FIXTURES/frames" . && "$KPERF" record -q "${FAULTS[@]}" ./frames >/dev/null
		same "$(samples_in leaf)" 100
	done
}

@test "so has one that is then run twice at once, or only had its mode changed" {
	for start in "rm -f new; install spin new" 'chmod +x new' 'rm new; cp spin new; ./new 0'; do
		for _ in 1 2 3 4 5; do
			ok kperf record -e cpu-clock:u sh -c "$start; ./new 30 >/dev/null & ./new 30; wait"
			at_least "$(samples_in heavy_loop)" 60
		done
	done
}

@test "a program without a build-id is cached by its contents, and perf still finds it by its path" {
	needs_perf
	cp "$FIXTURES/spin-no-id" spin
	ok kperf record -e cpu-clock:u ./spin 100
	agrees_with_perf
	ok kperf archive --all -o all.tar
	cp "$FIXTURES/spin-no-id-rebuilt" spin
	has_sampled heavy_loop
	rm -r .debug
	ok kperf report
	lacks_loops "$out"
	has "$err" 'only another build is here'
	has_sampled heavy_loop all.tar
}

@test "two builds without a build-id at one path keep their own names" {
	cp "$FIXTURES/spin-no-id" spin
	mkfifo next
	start_recorder -e cpu-clock:u sh -c "./spin 100; read -r _ <next; cp '$FIXTURES/spin-no-id-rebuilt' spin; ./spin 100; read -r _ <next"
	wait_until has_sampled heavy_loop
	echo >next
	wait_until has_sampled impostor_loop
	echo >next
	finish_recorder
	rm spin
	has_sampled heavy_loop
	has_sampled impostor_loop
}

@test "the stripped copy of a program without a build-id is named by the whole one" {
	strip -o spin "$FIXTURES/spin-no-id"
	ok kperf record -N -e cpu-clock:u ./spin 100
	install -D "$FIXTURES/spin-no-id" "tree$PWD/spin"
	at_least "$(samples_in heavy_loop --symfs tree)" 1
}

@test "perf's recording of a program without a build-id does not take a later build's names" {
	needs_perf
	cp "$FIXTURES/spin-no-id" spin
	ok perf record --no-bpf-event -e cpu-clock:u ./spin 100
	has_sampled heavy_loop
	sleep 0.05
	cp "$FIXTURES/spin-no-id-rebuilt" spin
	ok kperf report
	lacks_loops "$out"
}

# Runs kperf, and the change once it has begun to print. Sets $status and $err, and fills 'printed'.
change_under() { # 'CHANGE' ARGUMENT...
	{
		status=0
		may_fail kperf "${@:2}" 2>messages || status=$?
		echo $status >status
	} | { head -c 1 && eval "$1" && cat; } >printed
	status=$(<status) err=$(<messages)
}

@test "a reader whose recording is cut short or overwritten says so, and has printed nothing wrong" {
	ok kperf record -e cpu-clock:u -F 20000 -g -o one ./spin 2000
	ok kperf record -e cpu-clock:u -F 20000 -g -o two "$FIXTURES/spin-rebuilt" 2500
	for command in script 'report -D' 'inject -o -'; do
		cp one perf.data
		# shellcheck disable=SC2086 # a list of words
		kperf $command -i perf.data >whole
		for change in 'truncate -s 4096 perf.data' 'cp two perf.data' 'dd if=two of=perf.data bs=1M count=1 conv=notrunc status=none' \
			'dd if=two of=perf.data bs=64K count=1 conv=notrunc status=none && touch -r one perf.data'; do
			cp -p one perf.data
			# shellcheck disable=SC2086
			change_under "$change" $command -i perf.data
			same "$status" 1
			has "$err" 'perf.data was overwritten or cut short while it was being read'
			cmp -n "$(stat -c %s printed)" printed whole
		done
	done
	cp one perf.data
	change_under 'chmod 400 perf.data && ln perf.data link && mv perf.data perf.data.old && mv two perf.data' script -i perf.data
	same "$status" 0
}

@test "a reader keeps the names of a binary that is overwritten under it" {
	ok kperf record -N -e cpu-clock:u -F 20000 -g ./spin 2000
	kperf script -i perf.data >whole
	for change in ': >spin' 'cp "$FIXTURES/spin-rebuilt" spin'; do
		cp "$FIXTURES/spin" spin
		change_under "$change" script -i perf.data
		same "$status" 0
		same_file printed whole
	done
}

@test "the recorder does not keep a mapping of every binary that it has seen" {
	ok kperf record -N -e cpu-clock:u sh -c '"$@"; sleep 1; wc -l </proc/$PPID/maps' sh "$FIXTURES/plugins" many 25000 "$FIXTURES/plugin-no-id.so"
	at_least 20000 "$out"
	find . -name 'plugin-*' -delete
}

@test "hundreds of libraries that are run as soon as they are written all have their names" {
	ok kperf record "${FAULTS[@]}" "$FIXTURES/plugins" many 300 "$FIXTURES/plugin-no-id.so"
	rm plugin-*.so
	same "$(samples_in plugin_work)" 300
}
