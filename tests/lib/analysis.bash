# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out
# Recordings of tracepoints with known contents, and queries on what the analyses print as JSON.

# Writes perf.data from the lines of standard input; fixtures/stage-tracepoints.py describes them.
stage_tracepoints() { python3 "$TOP/tests/fixtures/stage-tracepoints.py" >perf.data; }

# Runs "kperf ARGUMENT... --format json", and leaves what FILTER makes of it in $out.
query() { # FILTER ARGUMENT...
	ok kperf "${@:2}" --format json
	out=$(jq -rc "$1" <<<"$out")
}

SWITCH_FORMAT='format sched:sched_switch prev_comm:c16 prev_pid:s4 prev_prio:s4 prev_state:s8 next_comm:c16 next_pid:s4'
SWITCH_FORMAT+=' -- "prev_comm=%s prev_state=%s%s ==> next_comm=%s", REC->prev_comm, REC->prev_state & 255 ?'
SWITCH_FORMAT+=' __print_flags(REC->prev_state, "|", { 1, "S" }, { 2, "D" }, { 32, "Z" }, { 128, "I" }) : "R",'
SWITCH_FORMAT+=' REC->prev_state & 256 ? "+" : "", REC->next_comm'

# Reads these lines, in which a task is NAME:TID, and passes all others on:
#   TIME CPU switch TASK STATE TASK [@STACK]     TIME CPU wake WAKER TASK [irq]
#   TIME CPU new WAKER TASK                      TIME CPU move MOVER TASK FROM TO
stage_sched() {
	{
		lines "$SWITCH_FORMAT" 'format sched:sched_waking comm:string pid:s4' \
			'format sched:sched_wakeup_new comm:c16 pid:s4' \
			'format sched:sched_migrate_task comm:c16 pid:s4 orig_cpu:s4 dest_cpu:s4'
		awk 'BEGIN { state["R"] = 0; state["S"] = 1; state["D"] = 2; state["Z"] = 32; state["I"] = 128; state["R+"] = 256 }
			function tid(task) { sub(/.*:/, "", task); return task }
			function fields(prefix, task, name) {
				name = task; sub(/:[0-9]+$/, "", name)
				return " " prefix "comm=" name " " prefix "pid=" tid(task)
			}
			{ start = $1 " " $2 " " tid($4) }
			$3 == "switch" { print start " sched_switch" fields("prev_", $4) fields("next_", $6), "prev_prio=120 prev_state=" state[$5], $7; next }
			$3 == "wake" { print start " sched_waking" fields("", $5), "common_flags=" 8 * ($6 == "irq"); next }
			$3 == "new" { print start " sched_wakeup_new" fields("", $5); next }
			$3 == "move" { print start " sched_migrate_task" fields("", $5), "orig_cpu=" $6, "dest_cpu=" $7; next }
			{ print }'
	} | stage_tracepoints
}

# The mapping of a kernel, and the file 'kallsyms' with a function at each 0x100 from $TEXT.
TEXT=0xffffffff81000000
stage_kernel() { # FUNCTION...
	local name at=0
	for name in _text "$@" _etext; do printf '%x T %s\n' $((TEXT + 0x100 * at++)) "$name"; done >kallsyms
	echo "kernel $TEXT 0x100000 $TEXT"
}

# An address 16 bytes into each of those functions, with commas between.
addresses_in() { # FUNCTION...
	local name list=
	for name; do list+=$(printf ',%#x' $((0x$(awk -v name="$name" '$3 == name { print $1 }' kallsyms) + 16))); done
	echo "${list#,}"
}
