# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# For input that could make kperf hang or swell.

# Runs with 1 GiB of memory and 30 s of CPU time. The deadline only ends a wait that would never end.
# A sanitizer reserves terabytes, so it is told the cap instead.
kperf() {
	local memory=(--as=$((1 << 30)))
	[[ ! ${SANITIZED-} ]] || memory=(env "ASAN_OPTIONS=${ASAN_OPTIONS-}:hard_rss_limit_mb=2048")
	checked timeout -s KILL 300 prlimit --cpu=30 --core=0 "${memory[@]}" "$KPERF" "$@"
}

extreme() { python3 "$TOP/tests/fixtures/extreme.py" "$@" >perf.data; }

repeat() { # TEXT COUNT
	local spaces
	printf -v spaces '%*s' "$2" ''
	printf %s "${spaces// /"$1"}"
}

# Makes perf.data, with one sample in each of these functions of the program.
sample_in() { # FILE FUNCTION...
	local function offsets=()
	for function in "${@:2}"; do
		offsets+=("$(objdump -dF "$1" | sed -n "s/^[0-9a-f]* <$function> (File Offset: \(.*\)):/\1/p")")
	done
	extreme mapping 100 "$PWD/$1" "${offsets[@]}"
}
