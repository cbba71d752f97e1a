# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out, $err and $status
# Holding a probe's hits against what the programs of fixtures/probing say that they did.
#
# Such a program prints "KEY NAME=VALUE..." for each call. A probe 'KEY=PLACE ARGUMENT...' stands
# for the lines that start with KEY or with KEY_WORD.

SOURCES=$TOP/tests/fixtures/probing
# shellcheck disable=SC2016 # the inner shell expands it
INTO_TRUTH=(sh -c 'exec "$@" >truth' sh)

# On a fresh machine tracefs is not mounted until kperf first needs it.
needs_uprobes() {
	[[ -e /sys/kernel/tracing/events ]] || kperf probe --list &>/dev/null || true
	[[ -w /sys/kernel/tracing/uprobe_events ]] || skip 'uprobes need root and tracefs'
}

needs_tool() { command -v "$1" >/dev/null || skip "$1 is not installed"; }

# Copies a fixture here, so that no other test's process can hit its probes, and sets $program.
use() { # FIXTURE [NAME]
	[[ -f $FIXTURES/$1 ]] || skip "the tools that build $1 are not installed"
	echo "using $1"
	program=./${2:-$1}
	cp --remove-destination "$FIXTURES/$1" "$program"
}

# The number of the line that has the comment "at: MARK".
line_of() { grep -n "at: $1 " "$SOURCES/${2:-values.c}" | cut -d: -f1; } # MARK [FILE]

# The file offset of a symbol, in hex, for any machine.
offset_of() { # FILE SYMBOL
	local address type offset start size
	address=0x$(readelf -sW "$1" | awk -v name="$2" '$8 == name { print $2; exit }')
	while read -r type offset start _ size _; do
		if [[ $type == LOAD ]] && ((address >= start && address < start + size)); then
			printf '%#x\n' $((address - start + offset))
		fi
	done < <(readelf -lW "$1")
}

# Traces $program, or the array $workload, into $out, and leaves the program's own account in 'truth'.
trace() { # SPEC... [-- KPERF_OPTION...]
	local options=()
	while (($#)) && [[ $1 != -- ]]; do options+=(--probe "$1") && shift; done
	try kperf trace -x "$program" "${options[@]}" "${@:2}" -- "${INTO_TRUTH[@]}" "${workload[@]:-$program}"
}

# A line for each hit of an event or its numbered siblings in $out: ">" and the arguments, in decimal.
hits() { # EVENT
	local line pattern=":$1(__return)?(_[0-9]+)?(__return)?: +\([^)]*\)(.*)"
	while IFS= read -r line; do
		[[ $line =~ $pattern ]] || continue
		line=${BASH_REMATCH[4]}
		while [[ $line =~ ^(.*[={,])(0x[0-9a-f]+)(.*)$ ]]; do
			line=${BASH_REMATCH[1]}$((BASH_REMATCH[2]))${BASH_REMATCH[3]}
		done
		echo ">$line"
	done <<<"$out"
}

truth() { sed -nE "s/^$1(_[a-z]+)?( |$)/>\2/p" truth; } # KEY

agrees() { # KEY [TRUTH_KEY]
	local wanted
	wanted=$(truth "${2:-$1}")
	differs "$wanted" ''
	same "$1: $(hits "$1")" "$1: $wanted"
}

count_agrees() { # KEY [TRUTH_KEY]
	local wanted
	wanted=$(count "$(truth "${2:-$1}")")
	at_least "$wanted" 1
	same "$1: $(count "$(hits "$1")") hits" "$1: $wanted hits"
}

values_agree() { # KEY=SPEC...
	local spec
	trace "$@"
	same "$status" 0
	for spec; do agrees "${spec%%=*}"; done
}

counts_agree() { # KEY=SPEC...
	local spec
	trace "$@"
	same "$status" 0
	for spec; do count_agrees "${spec%%=*}"; done
}

# For a value that a compiler may put out of a probe's reach.
right_or_refused() { # KEY=SPEC REASON_REGEX
	trace "$1"
	if ((status)); then
		same "$status" 1
		matches "$err" "$2"
	else
		agrees "${1%%=*}"
	fi
}

# Sites that lack the value are hit without it, and kperf must have said why.
agrees_where_known() { # KEY REASON_REGEX
	local got wanted
	count_agrees "$1"
	at_least "$(count "$(hits "$1")" =)" 1
	while IFS=$'\t' read -r got wanted; do
		if [[ $got == '>' ]]; then matches "$err" "$2"; else same "$got" "$wanted"; fi
	done < <(paste <(hits "$1") <(truth "$1"))
}

# Each line of -F that matches must be taken back as a probe.
listed_names_are_probed() { # REGEX LEAST
	local name names
	names=$(kperf probe -x "$program" -F --filter '*' | grep -E "$1")
	at_least "$(count "$names")" "$2"
	while IFS= read -r name; do
		ok kperf probe -x "$program" -D "$name"
		legal_events
	done <<<"$names"
}

# The definitions in $out have names that the kernel takes, and no site twice.
legal_events() {
	local word='[A-Za-z_][A-Za-z0-9_]{0,62}'
	at_least "$(count "$out")" 1
	same "$(count "$out" "^[pr]:$word/$word ")" "$(count "$out")"
	empty "$(cut -d' ' -f1,2 <<<"$out" | sort | uniq -d)"
}

# No uprobe is on a file in the test's directory.
no_uprobes_here() { empty "$(grep -F "$PWD/" /sys/kernel/tracing/uprobe_events 2>&1)"; }

# The temporary probes of the kperf that has, or had, this pid.
probes_of() { grep ":kperf_$1_" /sys/kernel/tracing/dynamic_events || true; }

# Starts ./ticker, which stop_background ends, and sets $ticker to its pid.
start_ticker() {
	./ticker &
	ticker=$!
	background+=("$ticker")
	wait_until test "/proc/$ticker/exe" -ef ticker
}

# Starts kperf with its output in FILE, and sets $tracer to its pid. Bash would have it ignore SIGINT.
start_kperf() { # FILE ARGUMENT...
	: >"$1"
	env --default-signal "$KPERF" "${@:2}" >"$1" &
	tracer=$!
	background+=("$tracer")
}

has_ticked() { [[ $(<"$1") == *number=* ]]; } # FILE

stop_background() {
	local pid
	for pid in "${background[@]}"; do
		{ kill "$pid" && wait "$pid"; } 2>/dev/null || true
	done
	background=()
}

# Attaches kperf to ./starter, lets that run to its end, and leaves kperf's output in $out.
attach_to_starter() { # 'STARTER_ARGUMENTS' KPERF_ARGUMENT...
	rm -f ready go
	# shellcheck disable=SC2086 # it holds several words
	./starter $1 &
	background+=($!)
	wait_until test -e ready
	start_kperf hits "${@:2}" -p $! -e syscalls:sys_exit_access
	wait_until grep -q sys_exit_access hits
	: >go
	wait "$tracer"
	out=$(<hits)
}

# How often each step of ./starter is in $out, as found by a regex with N for the step's number.
steps() { # REGEX
	local n counts=()
	for n in {1..6}; do counts+=("$(count "$out" "${1/N/$n}")"); done
	echo "${counts[*]}"
}
