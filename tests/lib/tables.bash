# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Tables of invented events and metrics, in the layouts of the CPU makers. Load pmu-model.bash too.

# Each entry is KEY=VALUE pairs with ';;' between them.
table_entries() { # ENTRY...
	local entry comma=''
	echo '['
	for entry; do
		entry=${entry//\\/\\\\}
		printf '%s{' "$comma"
		comma=''
		while [[ $entry ]]; do
			local pair=${entry%%;;*}
			printf '%s"%s": "%s"' "$comma" "${pair%%=*}" "${pair#*=}"
			entry=${entry#"$pair"} entry=${entry#;;} comma=', '
		done
		printf '}'
		comma=$',\n'
	done
	printf '\n]\n'
}

# A file of the kernel's layout, for the CPU that kperf then takes this one to be.
kernel_table() { # NAME ENTRY...
	export KPERF_EVENT_TABLES=$PWD/tables PERF_CPUID=MadeUp-25-1F-2
	mkdir -p tables/x86/chip
	lines Family-model,Version,Filename,EventType 'MadeUp-25-1[[:xdigit:]],v1,chip,core' >tables/x86/mapfile.csv
	table_entries "${@:2}" >"tables/x86/chip/$1.json"
}

# A core PMU whose events are tracepoints. The fixture 'writes' gives them 13, 4, 3 and 0.
use_counted_events() {
	local ids=() call
	export SYSFS_PATH=$PWD/sys
	model_pmu cpu type=2 format/event=config:0-31
	for call in write dup2 dup3 mkdir; do ids+=("$(<"/sys/kernel/tracing/events/syscalls/sys_enter_$call/id")"); done
	kernel_table events "EventName=CALLS.WRITE;;EventCode=${ids[0]}" "EventName=CALLS.DUP2;;EventCode=${ids[1]}" \
		"EventName=CALLS.DUP3;;EventCode=${ids[2]}" "EventName=CALLS.NONE;;EventCode=${ids[3]}"
}

metric_table() { # NAME=EXPRESSION[;;KEY=VALUE]...
	local each entries=()
	for each; do entries+=("MetricName=${each%%=*};;MetricExpr=${each#*=}"); done
	kernel_table metrics "${entries[@]}"
}

# "NAME=VALUE..." from the output of -x, in FILE.
metrics_in() { # FILE
	awk -F, '!/^#/ && $NF != "" { sub(/.*  /, "", $NF); printf "%s%s=%s", n++ ? " " : "", $NF, $(NF - 1) }' "$1"
}
