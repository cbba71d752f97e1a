# SPDX-License-Identifier: GPL-2.0-or-later
# User stacks, with signed return addresses. Without LPA2, 16 KiB pages give addresses of 47 bits.
# guest: 6.1-arm64 max,pauth-impdef=on
# guest: 6.12-arm64-16k max,pauth-impdef=on,lpa2=off

load ../lib/guest
load ../lib/reporting

BUILDS=(stepper-gcc stepper-gcc-O0 stepper-clang stepper-debug-frame)

record_steps() { # BUILD MODE fp|dwarf|unwind
	ok kperf record -e context-switches -c 1 -m 16M --user-callchains --call-graph "$3" "$FIXTURES/$1" "$2"
	sort -u <<<"$out" >truth
	at_least "$(wc -l <truth)" 30
}

# The distinct stacks that go through the stepped function, up to its caller, as stepper prints them.
sampled() {
	kperf script -q -F ip --no-inline | python3 -c '
import sys
root, found = open("truth").read().split()[-1], set()
for sample in sys.stdin.read().split("\n\n"):
    frames = ["%x" % (int(word, 16) + 3 & ~3) for word in sample.split() if len(word) < 16]
    if root in frames[1:]:
        found.add(" ".join(frames[:frames.index(root) + 1]))
print("\n".join(found))' | sort
}

is_true() { diff truth <(sampled) >wrong || fail "$1: the true (<) and the sampled (>) stacks differ:" "$(head -40 wrong)"; }

@test "-g gives the true stack at every instruction" {
	for build in "${BUILDS[@]}"; do
		record_steps "$build" calls fp
		is_true "$build"
	done
}

@test "DWARF gives the true stack at every instruction" {
	for build in "${BUILDS[@]}" stepper-frameless; do
		record_steps "$build" calls dwarf
		is_true "$build"
	done
}

@test "unwinding while recording gives it too" {
	for run in 'stepper-frameless calls' 'stepper-gcc signal'; do
		record_steps "${run% *}" "${run#* }" unwind
		is_true "$run"
	done
}

@test "DWARF gives it in a signal handler" {
	record_steps stepper-gcc signal dwarf
	is_true signal
}

# The binder's own CFI is wrong at its first and last instructions.
@test "DWARF gives it in what the loader calls to bind a function" {
	record_steps stepper-gcc lazy dwarf
	at_least "$(awk 'NF > 3' truth | wc -l)" 100
	empty "$(comm -23 truth <(sampled) | awk 'NF > 3')"
}

@test "-g goes on through a signal frame" {
	record_steps stepper-gcc signal fp
	matches "$(stacks)" ' leaf;shrink_wrapped;handler;__kernel_rt_sigreturn;by_signal;main;'
}

@test "-g marks the callers that code without frame records hides" {
	record_steps stepper-frameless calls fp
	matches "$(stacks | grep ' leaf;large_frame;')" '^[0-9]+ leaf;large_frame;\[unknown\];'
}

@test "perf's -g has the link register too, and perf reads ours" {
	needs_perf
	ok perf_record -e context-switches -c 1 -m 16M -g --user-callchains "$FIXTURES/stepper-gcc" calls
	sort -u <<<"$out" >truth
	is_true perf
	record_steps stepper-gcc calls fp
	perf_ok script -F ip,sym
	matches "$(awk '{ printf "%s;", $2 }' <<<"$out")" ';large_frame;calls;main;'
}

is_asleep() { [[ $(<"/proc/$1/stat") == *'(sleeper) S'* ]]; } # PID

# /proc gives neither the frame pointer nor the link register.
@test "--wall finds the stack of a thread that was already waiting" {
	for pair in 'frame [a-z_]*poll;inner' 'leaf syscall;\[unknown\]'; do
		"$FIXTURES/sleeper" "${pair% *}" &
		wait_until is_asleep $!
		for method in fp dwarf; do
			ok kperf record --wall --call-graph $method -p $! sleep 0.2
			matches "$(stacks --no-inline)" ";${pair#* };outer;main;"
		done
		kill $!
	done
}

@test "--off-cpu has the whole stack of a wait in a leaf" {
	for method in fp dwarf; do
		try kperf record --off-cpu --call-graph $method timeout 1 "$FIXTURES/sleeper" leaf
		matches "$(stacks --no-inline)" ';syscall;inner;outer;main;'
	done
}
