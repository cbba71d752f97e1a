# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out, $err and $status
# Counting a probe's hits in a small program that a test has written and built as ./prog.

build() { # COMPILER ARGUMENT...
	needs_tool "$1"
	ok "$@" -g -w -o prog
}

# The probe fires this often, and the program prints what it does alone.
fires() { # COUNT SPEC [KPERF_OPTION...]
	local alone
	alone=$(./prog)
	program=./prog trace "$2" -- "${@:3}"
	same "$status" 0
	if [[ $alone ]]; then same "$(<truth)" "$alone"; else empty "$(<truth)"; fi
	same "$2: $(count "$out" 'probe_prog:')" "$2: $1"
}

# The values of the field NAME in the hits of the last run, on one line.
values_of() { grep -oE " $1=[^ ]+" <<<"$out" | cut -d= -f2 | xargs; } # NAME

# The probe is refused for this reason, and the flag that is named takes it.
is_inexact() { # SPEC REASON_REGEX
	refused probe -x ./prog -D "$1"
	matches "$err" "$2"
	has "$err" --inexact
	ok kperf probe -x ./prog --inexact -D "$1"
	has "$err" 'will not be exact'
}

fires_or_is_inexact() { # COUNT SPEC
	try kperf probe -x ./prog -D "$2"
	if ((status)); then has "$err" --inexact; else fires "$@"; fi
}
