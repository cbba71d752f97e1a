# SPDX-License-Identifier: GPL-2.0-or-later
# kperf test. Kprobes, modules and BPF are for guest/selftest.bats.

load ../lib/common

# The machine may or may not have hardware counters and debug registers.
NOT_HERE=kprobe,kretprobe,module,bpf,hardware,cache,breakpoint

results() { jq -r "select(.result == \"$1\") | .name" <<<"$out"; }
reason() { jq -r "select(.name == \"$1\") | .reason" <<<"$out"; }
own_probes() { grep -F "$PWD/" /sys/kernel/tracing/uprobe_events || true; }

# strace sends the signal to the check's process when that has placed its probe and opens its events.
signalled_with_probe() { # SIGNAL OPTION...
	cp "$PLAIN_KPERF" copy
	try strace -f -qq -o calls -e trace=write,ioctl -e "inject=ioctl:signal=$1:when=1" ./copy test "${@:2}" uprobe 'user sym'
	has "$(<calls)" '"p:kperf_'
	empty "$(own_probes)"
}

@test "a stripped kperf passes, and leaves no probe or file" {
	mkdir bin home
	strip -o bin/kperf "$KPERF"
	HOME=$PWD/home TMPDIR=$PWD/home PATH=/nowhere ok bin/kperf test -s $NOT_HERE --format json
	same "$(count "$(results ok)")" 16
	same "$(reason 'Uretprobe hits and results')" '100 hits, where 100 were expected, each with its value'
	empty "$(ls -A home)$(own_probes)"
}

@test "the checks pass one after another in one process, and -v shows their work" {
	ok kperf test -Fv software tracepoint uprobe unwind 'user symbols'
	same "$(count "$out" ' : Ok$')" 11
	has "$err" 'Writing event: p:kperf_'
	has_line "$err" 'Found 8 stacks with the known callers, where 8 were expected'
}

@test "an ordinary user passes what needs no privilege, and is told what the rest needs" {
	ok setpriv --reuid 65534 --regid 65534 --clear-groups /proc/self/fd/9 test --format json \
		software DWARF uprobe 9<"$PLAIN_KPERF"
	same "$(count "$(results ok)")" 4
	same "$(results skipped)" 'Uprobe hits and arguments'
	matches "$(reason 'Uprobe hits and arguments')" '[Rr]un as root'
}

@test "a kperf without unwind tables fails that check, and is told why" {
	objcopy --strip-all -R .eh_frame -R .eh_frame_hdr "$PLAIN_KPERF" bare 2>/dev/null
	try ./bare test DWARF 'frame pointers'
	same "$status" 1
	matches "$out" $'pointers +: Ok\n.*DWARF +: FAILED!\n     0 stacks with the known callers, where 8 were expected\n     .*\\.eh_frame'
	same "$err" 'kperf test: 1 check failed'
	try ./bare test DWARF --format json
	has "$(jq -r 'select(.result == "failed") | .remedy' <<<"$out")" .eh_frame
}

@test "a kernel that has no perf events, or forbids them, is told apart" {
	for case in ENOSYS:CONFIG_PERF_EVENTS EPERM:seccomp; do
		ok strace -f -qq -o calls -e trace=perf_event_open -e "inject=perf_event_open:error=${case%:*}" "$PLAIN_KPERF" test software
		same "$(count "$out" " : Skip \\(.*${case#*:}.*\\)\$")" 3
	done
}

@test "Ctrl-C ends the run, and removes the probe" {
	for options in -r1 -F; do
		signalled_with_probe INT $options
		same "$status" 130
		empty "$out"
	done
}

@test "a check that is killed fails alone, and its probe is removed" {
	signalled_with_probe KILL -s 'user sym'
	same "$status" 1
	matches "$out" $'FAILED!\n     the check was killed by SIGKILL.*User symbols +: Skip'
}

@test "checks are listed, chosen and skipped by number or by name" {
	ok kperf test list
	same "$(count "$out" '^ +[0-9]+: [A-Z]')" 28
	ok kperf test list 5 URETPROBE
	same "$out" $'  5: Count software events\n 17: Uretprobe hits and results'
	ok kperf test list --format json maps
	same "$out" '{"number":28,"name":"BPF maps"}'
	ok kperf test 5 6 7 -s 6 --skip child -r 2
	same "$(uniq -c <<<"$out" | tr -s ' ')" "$(lines ' 2 5: Count software events : Ok' \
		' 2 6: Sample software events : Skip (user override)' \
		' 2 7: Count software events of a child : Skip (user override)')"
	for words in 99 nonesuch '-s nonesuch' '-r 0'; do
		# shellcheck disable=SC2086 # it is a list
		misused test 5 $words
		empty "$out"
	done
	try kperf test list -v
	same "$status" 129
}

@test "list and the options are completed" {
	ok kperf help --complete=l -- test
	same "$(cut -f1 <<<"$out" | xargs)" 'words list'
	ok kperf help --complete=--d -- test uprobe
	same "$(cut -f1 <<<"$out" | xargs)" 'words --dont-fork'
}
