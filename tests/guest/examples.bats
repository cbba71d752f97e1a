# SPDX-License-Identifier: GPL-2.0-or-later
# The manual's examples that probe the kernel or measure the whole machine. cmd/examples.bats has the rest.

load ../lib/guest
load ../lib/probing
load ../lib/examples

before_page() {
	case $1 in
	kperf-probe.md) objcopy --strip-debug --redefine-sym dial_get=foo_show "$DIAL_KO" kobject-example.ko ;;
	kperf-kvm.md) command modprobe kvm_amd && lines 'ffffffff81000000 T _text' >kallsyms && : >modules ;;
	kperf-trace.md) : >job.py && ok kperf buildid-cache --add /usr/bin/python3 ;;
	kperf-record.md) : >"$TRACING/dynamic_events" && ok kperf probe version_proc_show ;;
	esac
}

@test "each example that the host cannot run succeeds" {
	prepare_examples
	run_examples guest 15
}
