# SPDX-License-Identifier: GPL-2.0-or-later
# --control and -D of record and stat. The workload is its own driver, so the counts are exact.
# shellcheck disable=SC2016 # the inner shells expand their own variables

load ../lib/common
load ../lib/counting
load ../lib/probing
load ../lib/recording
load ../lib/records

DUP2=syscalls:sys_enter_dup2

# python3 may be a script, whose own system calls would be counted.
setup_file() { python3 -c 'import sys; print(sys.executable)' >"$BATS_FILE_TMPDIR/python"; }

setup() {
	enter_sandbox
	needs_uprobes
	mkfifo ctl ack
	DRIVER=("$(<"$BATS_FILE_TMPDIR/python")" -SI "$TOP/tests/fixtures/control-driver.py")
	DRIVE=(--control 'fifo:ctl,ack' -- "${DRIVER[@]}" ctl ack)
}

@test "stat counts only between enable and disable, and answers as perf does" {
	needs_perf
	steps=(1 enable 20 disable 300 ping "enable $DUP2" 4000 "disable $DUP2" 5 'enable nonesuch' evlist 'evlist -F')
	counts_are "$DUP2=4020" -D -1 -e $DUP2 "${DRIVE[@]}" "${steps[@]}"
	ours=$err
	ok perf stat -x, -o theirs -D -1 -e $DUP2 "${DRIVE[@]}" "${steps[@]}"
	same "$ours" "$err"
	same "$(counts_in theirs)" "$DUP2=4020"
}

@test "record samples only while it is enabled, and still follows mappings" {
	exec {ctl}<>ctl {ack}<>ack
	ok kperf record -N -e $DUP2 --control "fd:$ctl,$ack" -- sh -c '"$@" 1 disable 20 && "$@" 300 enable 4' sh "${DRIVER[@]}" "$ctl" "$ack"
	same "$(samples_by kperf dso)" 'libc.so.6 5'
}

@test "one event is switched by its name, and a group with its leader" {
	counts_are "a=3 b=1 c=<not counted>" -D -1 -e "{$DUP2/name=a/,$DUP2/name=b/},faults/name=c/" "${DRIVE[@]}" \
		'enable a' 1 'disable b' 2 'evlist -g'
	has "$err" $'\n{a,b}\nc'
}

@test "every command is acknowledged, however it is written" {
	counts_are "$DUP2=321" -D -1 -e $DUP2 "${DRIVE[@]}" 'ping\nenable\nping\n=3' 1 'disable\n\0=1' 9 'enable\0=1' 20 \
		disable=1 9 ena=0 ble 300 '\n\ndisable \r' nonsense 'evlist -z' snapshot 9
	same "$(count "$err" 'failed: wrong command')" 2
}

@test "stop ends the run and the command" {
	counts_are "$DUP2=3" -r 5 -e $DUP2 "${DRIVE[@]}" 3 stop=0 wait
}

@test "a driver that reads no acknowledgement, or closes its descriptors, stops nothing" {
	# More acknowledgements than a pipe holds are owed when the last of these is sent.
	flood=$(printf 'ping\\n%.0s' {1..15000})
	counts_are "$DUP2=7" -e $DUP2 "${DRIVE[@]}" "$flood=0" "$flood=0" 7
	ok kperf stat -x, -o ours -e $DUP2 --control fd:3,4 -- "${DRIVER[@]}" 0 0 7 3< <(echo ping) 4> >(true)
	same "$(counts_in ours)" "$DUP2=7"
	exec {gone}> >(true)
	wait $!
	ok kperf stat -e faults --control "fd:3,$gone" sleep 600 3< <(lines ping stop)
}

@test "snapshot starts the next file of --switch-output before it is acknowledged" {
	ok kperf record -N --switch-output -e $DUP2 "${DRIVE[@]}" 3 snapshot 4
	files=(perf.data.2*)
	same "$(kperf script -i "${files[0]}" | wc -l) $(kperf script -i "${files[1]}" | wc -l)" '3 4'
}

@test "-D leaves out the start, and its time" {
	ok kperf stat -D 600000 -e faults sh -c 'i=0; while [ $((i += 1)) -lt 5000 ]; do :; done'
	matches "$err" '^Events disabled.*within the delay.*<not counted> +faults.* 0\.0{9} seconds user.* 0\.0{9} seconds sys'
	kperf stat -D 1 -x, -o ours -e $DUP2 sh -c 'until grep -q enabled log; do :; done; exec "$0"' "$FIXTURES/writes" 2>log
	same "$(counts_in ours)" "$DUP2=4"
}

@test "a bad channel is refused before the command runs" {
	touch plain
	for command in stat record; do
		for channel in 3 fd: fd:x fd:0,x 'fifo:ctl,ctl'; do
			misused $command --control "$channel" touch ran
		done
		for channel in fd:77 fd:0,77 fifo:missing fifo:plain fifo:ctl,missing; do
			refused $command --control "$channel" touch ran
		done
		misused $command -D -2 touch ran
	done
	misused record --wall --control fifo:ctl touch ran
	absent ran
}
