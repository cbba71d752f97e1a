# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out and $err
# Making and reading recordings, with kperf and with perf.

needs_sampling() {
	local level
	level=$(cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null) || skip 'this kernel has no perf events'
	((EUID == 0 || level <= 2)) || skip "kernel.perf_event_paranoid is $level"
}

# Ubuntu's perf is a wrapper that fails unless the tools of the running kernel are installed.
needs_perf() {
	for PERF in /usr/lib/linux-tools/*/perf perf; do
		command -v "$PERF" >/dev/null || continue
		# Starting it is slow in the guest, whose tests do not ask.
		[[ ${KPERF_IN_GUEST-} ]] || PERF_MAJOR=$(command "$PERF" version | sed -nE 's/^perf version ([0-9]+).*/\1/p')
		return 0
	done
	skip 'perf is not installed'
}

# perf looks for binaries in the mount namespace of whatever process has a recorded pid now. So that
# a made-up pid leads it nowhere, it reads recordings where it sees no other process.
perf() {
	if ((${PERF_MAJOR:-0} >= 7)) && [[ ! -e $HOME/.perfconfig ]]; then
		local -x PERF_CONFIG=${PERF_CONFIG-$TOP/tests/lib/perf7.config}
	fi
	if [[ ! ${KPERF_IN_GUEST-} && $1 == @(report|script|annotate|diff|mem|c2c) ]] &&
		unshare -pf --mount-proc true 2>/dev/null; then
		checked unshare -pf --mount-proc "$PERF" "$@"
	else
		checked command "$PERF" "$@"
	fi
}

# The major version of perf, after needs_perf.
perf_version() { echo "${PERF_MAJOR:-0}"; }

# kperf prints perf 6.1's layouts. This takes from a later perf's output the names of an attr's type
# and config, the mark of an event without guests, and a branch's speculation.
without_later_fields() { sed -E 's/ \(PERF_(TYPE|COUNT)_[A-Z_]+\)//g; s/ config: 0,//; s/:H(\x27)$/\1/; s#(/[0-9]+/[A-Z_]*)/(-|[A-Z_]*SPEC_[A-Z_]+)( |$)#\1\3#g'; }

# For the output of either tool's script. It is left as it is if perf is 6.1. perf 7 has wider columns,
# shows a frame's address where 6.1 has its offset in the file, and has a third weight.
script_layout() {
	if (($(perf_version) < 7)); then
		cat
	else
		without_later_fields | sed -E 's/^\t +[0-9a-f]*([0-9a-f]{3})( |$)/\t\1\2/; s/:H: /: /; s/ +/ /g; s/^ //
			s#([]0-9a-f]) (\([^ ]*\)/)#\1\2#g; s/(BLK [^0-9]+[0-9]+ [0-9]+) [0-9]+ ([0-9a-f]+ )/\1 \2/'
	fi
}

# perf exits with 0 after many failures, so it must also have nothing to complain of.
perf_ok() {
	ok perf "$@"
	same "$(count "$err" '[Ff]ail|[Ee]rror|[Ii]nvalid|[Ii]ncompatible|[Uu]nknown|[Cc]orrupt|WARN')" 0
}

# The number of samples that record's closing line, in $err, gives.
recorded_samples() { [[ $err =~ \(([0-9]+)\ samples?\) ]] && echo "${BASH_REMATCH[1]}"; }

# Sorted lines of "DSO SYMBOL SAMPLES" from kperf or perf. Addresses without a symbol count as "?",
# and so do PLT stubs, which versions of perf name differently, and the vdso, which it names by
# guessing. Modules count as "kernel", since perf does not tell them apart once it has read /proc/kcore.
samples_per_symbol() { # TOOL [REPORT_OPTION]...
	"$1" report --stdio -F sample,dso,sym "${@:2}" | awk '
		$1 ~ /^[1-9][0-9]*$/ && $3 ~ /^\[.\]$/ {
			total[($3 == "[k]" ? "kernel" : $2) " " ($2 == "[vdso]" || $4 ~ /^(0x|0000|_init$)|@plt$/ ? "?" : $4)] += $1
		}
		END { for (key in total) print key, total[key] }' | sort
}

agrees_with_perf() { # [REPORT_OPTION]...
	local ours theirs
	ours=$(samples_per_symbol kperf "$@")
	theirs=$(samples_per_symbol perf "$@")
	has "$ours" 'spin heavy_loop '
	[[ $ours == "$theirs" ]] || fail 'kperf (<) and perf (>) differ:' "$(diff <(echo "$ours") <(echo "$theirs"))"
}

report_is() { # FIELDS ROW...
	ok kperf report --stdio -F "$1"
	same "$(rows "$out")" "$(lines "${@:2}")"
}

# Starts spin, which runs until stop_spinner, and sets $spinner to its pid.
start_spinner() { # [THREADS]
	"$FIXTURES/spin" 300000 "${1:-1}" >spinner.out &
	spinner=$!
	wait_until test -s spinner.out
}

stop_spinner() {
	[[ ! ${spinner-} ]] || { kill "$spinner" && wait "$spinner"; } 2>/dev/null || true
}

# No function of spin is named. Some of the kernel's end in _loop too.
lacks_loops() { # TEXT
	local name
	for name in heavy light impostor; do lacks "$1" ${name}_loop; done
}
