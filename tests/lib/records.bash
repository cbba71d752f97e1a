# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out, $err and $status
# Counting what a recording holds, and steering a recorder that runs in the background.

# The number of records of a type.
records() { # TOOL TYPE [REPORT_OPTION]...
	local stats
	stats=$("$1" report --stats "${@:3}" 2>/dev/null) || return
	awk -v type="$2" '$1 == type && !seen++ { total = $3 } END { print total + 0 }' <<<"$stats"
}

# Sorted lines of "VALUE SAMPLES", over all events. The width keeps perf from shortening names.
samples_by() { # TOOL KEY [REPORT_OPTION]...
	local wide=()
	[[ $1 != perf ]] || wide=(-w '100,100,200')
	"$1" report --stdio --no-branch-stack --no-children -g none -t $'\t' -n -s "$2" "${wide[@]}" "${@:3}" |
		awk -F '\t' '!/^#/ && NF > 2 {
			name = $NF
			gsub(/^ +| +$/, "", name)
			for (i = split($(NF - 1), members, " "); i; i--) total[name] += members[i]
		}
		END { for (name in total) if (total[name]) print name, total[name] }' | sort
}

has_sampled() { [[ $(kperf report -q -s sym -i "${2:-perf.data}" 2>/dev/null) == *"$1"* ]]; } # SYMBOL [FILE]

# Sets $recorder. What it prints is kept for finish_recorder.
start_recorder() { # RECORD_ARGUMENT...
	"$KPERF" record "$@" >recorder.out 2>recorder.err &
	recorder=$!
}

# Sends a signal, if one is given, waits for the end, and sets $status and $err.
finish_recorder() { # [SIGNAL]
	[[ ! ${1-} ]] || kill "-$1" "$recorder"
	status=0
	wait "$recorder" || status=$?
	recorder='' err=$(<recorder.err)
	echo "the recorder ended with $status: $err"
}

stop_recorder() { [[ ! ${recorder-} ]] || finish_recorder KILL || true; }

# Starts crowd in place of spin: $spinner is its pid, and stop_spinner ends it.
# $RELEASE is a command for record that lets the threads go, and outlasts them.
start_crowd() { # THREADS [churn]
	rm -f spinner.out
	"$FIXTURES/crowd" "$@" >spinner.out &
	spinner=$!
	# shellcheck disable=SC2034 # the tests use it
	RELEASE=(sh -c "kill -USR1 $spinner && exec sleep 120")
	wait_until test -s spinner.out
}

# This many threads each have one sample in crowd's strike.
each_struck_once() { # THREADS
	same "$(kperf script -F tid,ip,sym | awk '$3 == "strike" { hits++; threads += !seen[$1]++ }
		END { print hits + 0, threads + 0 }')" "$1 $1"
}

# Makes the PMU "abacus" in a sysfs of our own, which both tools then use. No kernel has its type.
make_pmu() {
	local pmu=sys/bus/event_source/devices/abacus
	export SYSFS_PATH=$PWD/sys
	mkdir -p $pmu/{format,events} sys/devices/system/cpu
	cp /sys/devices/system/cpu/{online,possible,present} sys/devices/system/cpu
	echo 4242 >$pmu/type
	echo config:0-7,32-35 >$pmu/format/event
	echo config:8-15 >$pmu/format/umask
	echo config:18 >$pmu/format/edge
	echo config1:0-15 >$pmu/format/rod
	echo config2:4-7 >$pmu/format/frame
	echo event=0x3c,umask=0x2 >$pmu/events/beads
	echo 0.5 >$pmu/events/beads.scale
}

# Prints each number in this many bytes, the lowest first.
little_endian() { # SIZE NUMBER...
	local number byte escape
	for number in "${@:2}"; do
		for ((byte = 0; byte < $1; byte++)); do
			printf -v escape '\\x%02x' $((number >> 8 * byte & 255))
			printf %b "$escape"
		done
	done
}

# Prints a jitdump in which each function is 16 bytes long.
jitdump() { # [ADDRESS NAME]...
	little_endian 4 0x4a695444 1 40 62 0 100
	little_endian 8 0 0
	while (($#)); do
		little_endian 4 0 $((56 + ${#2} + 1 + 16))
		little_endian 8 1 0 "$1" "$1" 16 $#
		printf '%s\0%16s' "$2" ''
		shift 2
	done
}

# Runs a command on a terminal, and types Ctrl-C each time that it prints "ready". The status is as a shell gives it.
with_ctrl_c() {
	python3 -c '
import os, pty, sys
pid, terminal = pty.fork()
if not pid:
    os.execvp("env", ["env", "--default-signal"] + sys.argv[1:])
try:
    for line in open(terminal, closefd=False):
        print(line, end="")
        if line.endswith("ready\n"):
            os.write(terminal, b"\3")
except OSError:
    pass
status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
sys.exit(128 - status if status < 0 else status)' "$@"
}

# The options that sample each page fault.
# shellcheck disable=SC2034 # the tests use it
FAULTS=(-e page-faults:u -c 1)

# The number of samples whose symbol is this.
samples_in() { # SYMBOL [REPORT_OPTION]...
	kperf report -q --no-children -g none -F sample,sym "${@:2}" 2>/dev/null |
		awk -v name="$1" '$3 == name { total += $1 } END { print total + 0 }'
}
