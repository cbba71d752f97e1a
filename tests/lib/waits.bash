# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out
# Comparing a recording of fixtures/recording/waits.c with what that program has measured.

# Keeps what the program printed, which is in $out, and the stacks of the recording.
read_times() { # [REPORT_OPTION]...
	printed=$out stacks=''
	add_times "$@"
}

add_times() { # [REPORT_OPTION]...
	ok kperf report -q --format folded "$@"
	stacks+=$out$'\n'
}

measured() { [[ $'\n'$printed =~ $'\n'$1\ ([0-9]+) ]] && echo "${BASH_REMATCH[1]}"; }

# The microseconds in the stacks that match.
time_in() { # REGEX
	local line total=0
	while IFS= read -r line; do
		[[ ! $line =~ $1 ]] || total=$((total + ${line##* }))
	done <<<"$stacks"
	echo $((total / 1000))
}

# The program may be preempted between reading its clock and what it times.
near() { # MICROSECONDS EXPECTED [SLACK]
	local slack=$((${3:-15000} + $2 / 50))
	(($1 >= $2 - slack && $1 <= $2 + slack)) || fail "expected $2 us, give or take $slack, got $1"
}

# For time that was blocked. What the program timed also has its waits for a CPU.
near_blocked() { # MICROSECONDS EXPECTED [SLACK]
	local least=$(($2 - $(measured delay)))
	near "$1" $(($1 > $2 ? $2 : $1 < least ? least : $1)) "${3:-}"
}

# Starts three threads that never wake, and sets $spinner to their pid.
start_stuck() { # COMMAND...
	"$@" stuck &
	spinner=$!
	wait_until is_stuck
}

is_stuck() {
	local task fields asleep=''
	for task in "/proc/$spinner"/task/*; do
		read -ra fields <"$task/stat"
		asleep+=${fields[1]}${fields[2]}
	done
	[[ $asleep == *'(waiter)S'* && $asleep == *'(server)S'* && $asleep == *'(sized)S'* ]]
}
