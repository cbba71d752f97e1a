# SPDX-License-Identifier: GPL-2.0-or-later
# Record and archive in a guest with 16 KiB pages; read on this machine, with its own kperf.

load ../lib/reporting

setup_file() {
	TAKEN=$(mktemp -d -p "$BATS_FILE_TMPDIR")
	# shellcheck disable=SC2016 # the guest expands them
	"$TOP/tests/guest/boot" -k 6.12-arm64-16k -C max,pauth-impdef=on,lpa2=off -w "$TAKEN" "cd $TAKEN"'
		set -e
		for method in fp dwarf; do
			kperf record -o $method.data -e context-switches -c 1 -m 16M --call-graph $method $FIXTURES/stepper-gcc >/dev/null
			kperf script -i $method.data -F ip,sym,dso >$method.script
			kperf archive $method.data
		done
		kperf kmem --page record -- true
		kperf kmem --page stat >kmem' >&2
}

setup() {
	enter_sandbox
	# shellcheck disable=SC2034 # the helpers use it
	KPERF=$TOP/kperf
}

@test "stacks through the kernel, the vdso and libc read as they do in the guest" {
	mkdir .debug
	for method in fp dwarf; do
		tar xf "$TAKEN/$method.data.tar.bz2" -C .debug
		kperf script -i "$TAKEN/$method.data" -F ip,sym,dso >here
		same_file here "$TAKEN/$method.script"
		matches "$(stacks --no-inline -i "$TAKEN/$method.data")" ';el0t_64_sync;__kernel_clock_gettime;[_a-z]*clock_gettime;calls;main;'
	done
}

@test "kmem counts in the guest's pages" {
	ok kperf kmem -i "$TAKEN/perf.data" --page stat
	same "$out" "$(<"$TAKEN/kmem")"
}
