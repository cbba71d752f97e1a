# SPDX-License-Identifier: GPL-2.0-or-later
# A driver's loop of edit, rebuild and reload, with the events of the build before, and an upgrade.

load ../lib/guest

TEETH=/sys/module/kperf_gear_a/parameters/teeth

setup() {
	enter_sandbox && thaw_kallsyms
	[[ ! -e $TEETH ]] || rmmod kperf_gear_a
	cp "$MODULES/kperf-gear-a.ko" gear.ko
	sed s/kperf_gear_b/kperf_gear_a/g "$MODULES/kperf-gear-b.ko" >edited.ko
	ok kperf probe -m ./gear.ko 'gear_turn turned->teeth'
}

@test "an event follows its module's file, and is refused for a build whose file is unknown" {
	ok kperf probe -m ./gear.ko 'source:line=gear_turn:2'
	insmod edited.ko
	refused stat -e source:line -- cat "$TEETH"
	has "$err" 'source:line is stale: another build of module kperf_gear_a is loaded'
	cp edited.ko gear.ko
	ok kperf trace -e 'probe:*' -- cat "$TEETH"
	matches "$out" 'probe:gear_turn: .* teeth=20'
	ok kperf probe -l
	has "$out" '(on gear_turn in kperf_gear_a with teeth) [stale: another build'
	ok kperf probe -m ./gear.ko 'gear_turn turned->teeth'
	ok kperf trace -e probe:gear_turn -- cat "$TEETH"
	matches "$out" 'probe:gear_turn: .* teeth=20'
	err_lacks stale
	rmmod kperf_gear_a
}

@test "a command may load the module that was probed, but no other build" {
	local once="insmod \$0 && cat $TEETH && rmmod kperf_gear_a"
	ok kperf trace -e probe:gear_turn -- sh -c "$once" gear.ko
	matches "$out" 'teeth=12'
	refused stat -e probe:gear_turn -- sh -c "$once" edited.ko
	has "$err" 'another build of module kperf_gear_a was loaded during the run'
	refused record --module ./gear.ko --probe 'turn=gear_turn turned->teeth' -- sh -c "$once" edited.ko
	has "$err" 'values of probe:turn are wrong'
	cp edited.ko gear.ko
	ok kperf trace -e probe:gear_turn -- sh -c "$once" gear.ko
	matches "$out" 'teeth=20'
}

@test "a run without a command ends when another build is loaded" {
	"$KPERF" stat -a -I 100 -e probe:gear_turn 2>counts &
	local counter=$!
	wait_until grep -q gear_turn counts
	insmod edited.ko
	try wait "$counter"
	same "$status" 1
	has "$(<counts)" 'was loaded during the run'
	rmmod kperf_gear_a
}

@test "an event that another tool has added again is not taken for the old one" {
	local definition
	definition=$(kprobes)
	echo '-:probe/gear_turn' >>"$TRACING/kprobe_events"
	echo "$definition" >>"$TRACING/kprobe_events"
	cp edited.ko gear.ko
	ok kperf probe -l
	lacks "$out" '[stale'
}

@test "on the whole machine, a program's event covers its new file and the processes of its old one" {
	cp /bin/cat reader
	ok kperf probe -x ./reader own:read=read@plt
	mkfifo in out
	exec 7<>in 8<>out
	./reader <in >out 7>&- 8>&- &
	local old=$!
	echo >in && read -r <out
	wait_until grep -q pipe_read "/proc/$old/wchan"
	cp /bin/cat next && mv next reader
	ok kperf trace -a -e own:read -- sh -c 'echo >in && read -r _ <out && ./reader </dev/null && sleep 0.2'
	kill "$old"
	same "$(count "$out" own:read)" 2
	same "$(count "$out" " $old .*own:read")" 1
}
