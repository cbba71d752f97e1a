#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The commands that the tutorial and the README show.

load ../lib/common
load ../lib/probing

teardown() { kperf probe -q -d 'tutorial:*' 2>/dev/null || true; }

# Runs each indented line that starts with $, and looks in its output for the lines below it.
follow() { # PAGE
	local line pattern ran=0 all=
	while IFS= read -r line <&4; do
		if [[ $line == '    $ '* ]]; then
			PATH=${KPERF%/*}:$PATH ok bash -c "${line#*$ }"
			all=$'\n'$out$'\n'$err$'\n' ran=$((ran + 1))
		elif [[ $all && $line == '    '* ]]; then
			printf -v pattern %q "${line#    }"
			# shellcheck disable=SC2053 # it is a pattern
			[[ $all == *$'\n'${pattern//.../*}$'\n'* ]] || fail "no line like: $line"
		else
			all=
		fi
	done 4<"$1"
	at_least $ran 2
}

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
	follow "$TOP/README.md"
}
