# SPDX-License-Identifier: GPL-2.0-or-later
# The commands that the tutorial and the README show.

load ../lib/common
load ../lib/pages
load ../lib/probing

teardown() { kperf probe -q -d 'tutorial:*' 2>/dev/null || true; }

@test "the tutorial's commands print what it says" {
	needs_uprobes
	cp "$TOP/scripts/collatz.c" .
	follow "$TOP/Documentation/tutorial.md"
	exists flame.html
}

@test "the README's example prints what it says" {
	needs_uprobes
	mkdir -p build/demo
	cp "$FIXTURES/demo" build/demo/collatz
	ln -s "$KPERF" kperf
	lines '[latency]' 'use-bpf = false' >.perfconfig
	follow "$TOP/README.md"
}
