# SPDX-License-Identifier: GPL-2.0-or-later
# BPF programs as events. The kernel's variables come from its BTF here.

load ../lib/bpf

# The kernel's layout decides which of dup2 and dup3 comes first.
dup_counts() { echo "$(count "$out" perf_bpf_probe:func:) $(count "$out" perf_bpf_probe:func_1:)"; }

@test "a pattern gives an event for each function" {
	filter dups
	matches "$(dup_counts)" '^(3 4|4 3)$'
	ok kperf evlist
	same "$out" "$(lines perf_bpf_probe:func{,_1})"
	nothing_is_left
}

@test "perf keeps the same hits, and reads ours" {
	needs_perf
	[[ $(perf version) == *' 6.'[0-5].* ]] || skip 'this perf has no BPF events'
	filter classic
	kept perf_bpf_probe:func=3 syscalls:sys_enter_dup2=2
	ok perf_record -o theirs.data -e "$OBJECTS/classic.o" -- "$FIXTURES/writes"
	perf_ok script -i theirs.data
	kept perf_bpf_probe:func=3 syscalls:sys_enter_dup2=2
	perf_ok script -i perf.data
	kept perf_bpf_probe:func=3 syscalls:sys_enter_dup2=2
}

@test "programs go on filtering after a child of the command has exited" {
	filter classic sh -c "$FIXTURES/writes; $FIXTURES/writes; $FIXTURES/writes"
	kept func=9 sys_enter_dup2=6
}

@test "any result but zero keeps a hit" {
	filter verdicts
	kept all=13 none=0 masked=7 negative=3 vfs_write=13 sys_enter_write=13
}

@test "variables, members, strings and results reach the program, and so does a failed read" {
	filter variables
	kept func=2 third=4 result__return=1 faulty=13 named=5
	matches "$(hits func)" '^> count=102 f_mode=[0-9]+.> count=103 f_mode=[0-9]+$'
}

@test "two programs cannot have one name, and the three ways out are given" {
	refused record -e "$OBJECTS/clash.o" -- true
	for part in 'event "func" already exists' 'kperf probe -d' 'kperf probe -f' force=yes; do
		has "$err" "$part"
	done
	absent perf.data
	nothing_is_left
}

@test "force=yes numbers the second, and each has its own program" {
	filter forced
	kept perf_bpf_probe:func=13 perf_bpf_probe:func_1=3
}

@test "a lasting probe of the same name is in the way until it is deleted" {
	ok kperf probe perf_bpf_probe:func=vfs_read
	refused record -e "$OBJECTS/versioned.o" -- true
	has "$err" 'event "func" already exists'
	same "$(probe_events)" perf_bpf_probe/func
	ok kperf probe -d perf_bpf_probe:func
	filter versioned
	kept func=1
}

@test "tracepoints are filtered, in all three spellings" {
	filter tracepoints
	kept syscalls:sys_enter_write=3 syscalls:sys_enter_dup2=1 syscalls:sys_enter_dup3=2
	nothing_is_left
}

@test "libbpf's sections for kprobes and uprobes work" {
	use calls
	filter libbpf sh -c "$FIXTURES/writes && ./calls 10"
	kept perf_bpf_probe:vfs_write=4 vfs_write__return=3 step_add=2 step_add__return=1
}

@test "maps, global variables, functions and callbacks work, and sites share them" {
	filter state
	kept fresh=4 fourth=5 rationed=2 looped=5
	same "$(count "$(hits shared)")" 2
	nothing_is_left
}

@test "exec= gives a user function's values, with their signs, from either compiler" {
	for build in gcc-O0 clang-O2; do
		use "values-$build" values
		filter user "${INTO_TRUTH[@]}" ./values
		kept signs=1 stacked=1 members=1 bits=1 global=1 null=3 pattern=1 below__return=3
	done
}

@test "a marker's operands reach the program from each of its sites" {
	use bpf/shop shop
	filter marker "${INTO_TRUTH[@]}" ./shop
	same "$(hits sale)" "$(lines '> arg1=-'{1,2,3}00)"
}

@test "a site that lacks a variable sets err" {
	use twins
	filter lacking ./twins
	same "$(hits known)" '> wanted=5'
	same "$(count "$(hits unknown)")" 3
}

@test "module= takes a name or a path" {
	insmod "$DIAL_KO"
	cp "$DIAL_KO" dial.ko
	for object in module_name module_path; do
		filter "$object" "${READ_8_TIMES[@]}" "$DIAL"
		same "$(count "$(hits dial)")" 8
	done
}

@test "record and stat fail with the count of the hits that interrupted a program" {
	insmod_and_freeze "$MODULES/kperf-jobs.ko"
	local ticks=(-e "$OBJECTS/interrupted.o" -- sh -c 'echo >/sys/module/kperf_jobs/parameters/ticks')
	refused stat -x, -o counted "${ticks[@]}"
	matches "$err" '([0-9]+) hits of perf_bpf_probe:ticks'
	same $((BASH_REMATCH[1] + $(grep :ticks counted | cut -d, -f1))) 200
	refused record "${ticks[@]}"
	matches "$err" '([0-9]+) hits of perf_bpf_probe:ticks'
	local skipped=${BASH_REMATCH[1]}
	ok kperf script
	kept ticks=$((200 - skipped))
}

@test "trace takes several objects beside other events, which are not filtered" {
	ok kperf trace -e "$OBJECTS/versioned.o,syscalls:sys_enter_dup2" -e "$OBJECTS/verdicts.o" \
		--probe plain=vfs_write -- "$FIXTURES/writes"
	kept perf_bpf_probe:func=1 sys_enter_dup2=4 masked=7 none=0 plain=13
	nothing_is_left
}

@test "a program filters on every CPU" {
	ok kperf record -a -e "$OBJECTS/dups.o" -e "$OBJECTS/tracepoints.o" -- \
		sh -c "taskset 1 $FIXTURES/writes && taskset 2 $FIXTURES/writes"
	ok kperf script
	# shellcheck disable=SC2030 # each test has its own
	out=$(grep '^ *writes ' <<<"$out")
	matches "$(dup_counts)" '^(6 8|8 6)$'
	kept sys_enter_write=6
}

@test "the licence is the object's own" {
	refused record -e "$OBJECTS/unlicensed.o" -- true
	has "$err" 'GPL-restricted function'
}

@test "a rejected program is named, with the end of the verifier's log" {
	refused record -e "$OBJECTS/unsafe.o" -- touch ran
	matches "$err" "verifier rejects the program unsafe\..*invalid mem access 'scalar'"
	absent ran
	refused trace -e "$OBJECTS/unsafe_tracepoint.o" -- true
	matches "$err" "verifier rejects the program wild\..*invalid mem access 'scalar'"
	nothing_is_left
}

@test "other failures have their reasons, and leave nothing" {
	refused record -e "$OBJECTS/overreach.o" -- true
	has "$err" "past the end of the tracepoint's fields"
	refused record -e "$OBJECTS/four.o" -- true
	has "$err" 'at most 3 variables'
	refused record -e "$OBJECTS/dups.o" -e "$OBJECTS/misspelt.o" -- true
	matches "$err" "misspelt.o: section 'func=vfs_wriet': .*did you mean 'vfs_write'"
	exits_with 127 record -e "$OBJECTS/dups.o" -- ./no-such-command
	has "$err" no-such-command
	nothing_is_left
}

@test "an ordinary user is told what privilege is missing" {
	for object in tracepoints state; do
		cp "$OBJECTS/$object.o" .
		try as_user kperf record -e "$object.o" -- true
		same "$status" 1
		matches "$err" 'permission.*root'
	done
}

@test "Ctrl-C leaves no probe, program or map" {
	start_kperf hits record -e "$OBJECTS/state.o" -- sh -c ': >started; exec sleep 600'
	wait_until test -e started -o ! -e "/proc/$tracer"
	differs "$(probes_of "$tracer")" ''
	matches "$("$FIXTURES/bpf-census")" '^[1-9][0-9]* programs, [1-9]'
	kill -INT "$tracer"
	wait "$tracer" || true
	exists perf.data
	nothing_is_left
}

# Runs the manual's command that names NAME.c. With .o, it is given the host's build of that file.
example() { # NAME .c|.o
	local command
	command=$(sed -n "s/^    \\$ \(kperf .* $1\)\.c /\1$2 /p" "$TOP/Documentation/kperf-bpf.md")
	cp "$FIXTURES/manual/$1$2" .
	ok eval "$command"
	no_probes
}

@test "the manual's filter on an argument, compiled by kperf" {
	example big-writes .c
	same "$(hits big_write)" "$(lines '> count=8192'{,})"
}

@test "the manual's slow calls" {
	example slow-sleeps .o
	ok kperf script
	kept began=0 slow__return=1
}

@test "the manual's user-space function" {
	mkdir -p build/demo
	use demo build/demo/collatz
	example long-chains .o
	same "$(hits block)" "$(lines '> first='{25,30,35}'0001 steps=442')"
}

# shellcheck disable=SC2031 # each test has its own $out
@test "a program that was loaded before a recording has the kernel's name for it" {
	thaw_kallsyms
	echo 1 >/proc/sys/net/core/bpf_jit_enable
	ok kperf record -q -o outer.data -e "$OBJECTS/state.o" -- \
		sh -c 'kperf record -q -N -e cpu-clock true && grep "\[bpf\]" /proc/kallsyms'
	expected=$(awk '$3 ~ /^bpf_prog_/ { print $1, $3 }' <<<"$out" | sort)
	at_least "$(count "$expected")" 2
	ok kperf report -D
	same "$(awk '/RECORD_KSYMBOL addr/ { print $(NF - 8), $NF }' <<<"$out" | sort)" "$expected"
}
