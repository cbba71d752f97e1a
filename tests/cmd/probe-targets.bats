# SPDX-License-Identifier: GPL-2.0-or-later
# Runs with several programs, with filters on temporary probes, and attached to tasks that start others.

load ../lib/common
load ../lib/probing

setup() {
	enter_sandbox
	needs_uprobes
	use calls one
	use calls two
	use starter
	ADD='step_add a=%di:s64'
	BOTH=(sh -c './one 5; ./two 7')
}

teardown() { stop_background; }

@test "a filter belongs to the --probe or -e before it" {
	ok kperf trace -x ./one --probe "$ADD" --filter 'a > 1' --filter 'a < 4' --probe step_label \
		-e syscalls:sys_enter_exit_group --filter 'error_code == 9' -x ./two --probe "other=$ADD" \
		--filter 'a == 7' -- "${BOTH[@]}"
	same "$(hits step_add)" "$(lines '> a=2' '> a=3')"
	same "$(hits other) $(hits step_label)" '> a=7 >'
	lacks "$out" exit_group
	no_uprobes_here
}

@test "a filter covers every event of its spec, in record and stat too" {
	ok kperf stat -x, --exec ./one --probe 'step_* a=%di:s64' --filter 'a == 2' -- ./one 5
	matches "$err" $'(^|\n)1,,probe_one:step_add,'
	matches "$err" $'(^|\n)0,,probe_one:step_label,'
	ok kperf record -x ./one --probe "$ADD" --filter 'a >= 4' --probe "sum=step_add%return \$retval:s64" \
		--filter "\$retval == 102" -- ./one 5
	ok kperf script
	same "$(hits sum)" '> retval=102'
	same "$(hits step_add)" "$(lines '> a=4' '> a=5')"
}

@test "a filter that cannot apply is refused before the command runs" {
	misused trace --filter 'a > 1' -x ./one --probe "$ADD" -- touch ran
	has "$err" 'must follow'
	refused trace -x ./one --probe "$ADD" --filter 'b > 1' -- touch ran
	has "$err" "refuses the filter 'b > 1' for 'probe_one:step_add'"
	absent ran
	no_uprobes_here
}

@test "programs of one name, and a return to an earlier one, keep their hits apart" {
	mkdir other && mv two other/one
	ok kperf trace -x ./one --probe "$ADD" -x other/one --probe "$ADD" -x ./one --probe step_label \
		-- sh -c './one 2; other/one 3'
	same "$(count "$out" 'probe_one:step_add:') $(count "$out" 'probe_one:step_add_1:')" '2 3'
	same "$(count "$out" step_label)" 1
	refused trace -x ./one --probe "$ADD" --probe step_add -- true
	has "$err" 'two probes are called probe_one:step_add'
}

@test "the first target also takes the probes before it" {
	ok kperf probe -D step_add -x ./one -D step_label -x ./two -D main
	same "$(cut -d' ' -f1 <<<"$out")" "$(lines p:probe_one/step_add p:probe_one/step_label p:probe_two/main)"
	refused probe -D step_ad -x ./one -D step_label
	has "$err" "did you mean 'step_add'"
}

@test "an option that would apply to no probe is refused" {
	misused trace --probe step_add -x ./one --probe main -x ./two -- true
	has "$err" "no probe follows './two'"
	misused trace -x ./one --probe main --kernel -- true
	misused trace --vmlinux ./two -x ./one --probe main -- true
	has "$err" 'every probe is in a program'
	misused trace --target-ns $$ --kernel --probe vfs_read -- true
	misused probe -x ./one -x ./two -F
	misused probe --kernel -l
}

@test "-p follows new threads and processes, also after the first has ended" {
	attach_to_starter './one 3' trace -x ./starter --probe 'step number' -x ./one --probe "$ADD"
	same "$(steps 'number=N$')" '1 1 10 10 1 1'
	same "$(count "$(hits step_add)")" 3
	attach_to_starter '' trace --no-inherit -x ./starter --probe 'step number'
	same "$(steps 'number=N$')" '1 0 0 0 1 0'
}
