# SPDX-License-Identifier: GPL-2.0-or-later
# kperf list.

load ../lib/common
load ../lib/recording
load ../lib/records
load ../lib/probing
load ../lib/cache

@test "each event is listed with its other name and its kind" {
	ok kperf list
	has_line "$(rows "$out")" 'cpu-clock [Software event]'
	has_line "$(rows "$out")" 'page-faults OR faults [Software event]'
}

@test "a kind, a glob or part of a name narrows the list" {
	ok kperf list sw
	same "$(count "$out" 'Software event')" "$(count "$out")"
	ok kperf list --raw-dump 'm??or-faults'
	same "$(sort <<<"$out")" "$(lines major-faults minor-faults)"
	ok kperf list --raw-dump ask-cloc 'alignment-f*'
	same "$(sort <<<"$out")" "$(lines alignment-faults task-clock)"
	ok kperf list no-event-has-this-name
	empty "$out"
}

@test "record takes each software event that is listed" {
	needs_sampling
	ok kperf list --raw-dump sw
	at_least "$(count "$out")" 10
	events=${out//$'\n'/:u,}:u
	ok kperf record -e "$events" true
	ok kperf evlist
	same "$(rows "$out" | paste -sd,)" "$events"
}

@test "a PMU's events come from sysfs, without their scales" {
	make_pmu
	ok kperf list pmu
	same "$(rows "$out")" 'abacus/beads/ [Kernel PMU event]'
}

@test "tracepoints are those of tracefs" {
	needs_uprobes
	ok kperf list --raw-dump 'sched:*'
	has_line "$out" sched:sched_switch
	same "$(sort <<<"$out")" "$(grep ^sched: /sys/kernel/tracing/available_events | sort)"
}

@test "SDT markers are those of the cache, or of the binary that -x names" {
	build_shop shop gcc -O1
	markers=$(readelf -n shop | awk '$1 == "Provider:" { provider = $2 }
		$1 == "Name:" { print "sdt_" provider ":" $2 }' | sort -u)
	has "$markers" :sale
	ok kperf list sdt
	empty "$out"
	ok kperf list --raw-dump -x shop
	same "$(sort <<<"$out")" "$markers"
	ok kperf buildid-cache --add shop
	ok kperf list --raw-dump sdt
	same "$(sort <<<"$out")" "$markers"
	ok kperf list
	matches "$out" ':sale +\[SDT event\]'
}

@test "a binary that is missing is named" {
	refused list -x nowhere
	has "$err" nowhere
}

# Runs kperf with a sysfs of two types of core, on which perf_event_open takes hardware events.
on_hybrid_cpu() { # ARGUMENT...
	local devices=sys/bus/event_source/devices
	mkdir -p $devices/{cpu_core,cpu_atom,power}/events
	echo 4 >$devices/cpu_core/type && echo event=0xa4 >$devices/cpu_core/events/slots
	echo 8 >$devices/cpu_atom/type && echo event=0x3c >$devices/cpu_atom/events/ticks
	echo 9 >$devices/power/type && echo 0 >$devices/power/cpumask
	echo event=2 >$devices/power/events/energy
	echo Joules >$devices/power/events/energy.unit && echo 0.5 >$devices/power/events/energy.scale
	SYSFS_PATH=$PWD/sys ok strace -o calls -X raw -e perf_event_open -e inject=perf_event_open:retval=999 "$PLAIN_KPERF" "$@"
}

@test "descriptions are brief, long or absent, and --details gives what -e takes" {
	needs_sampling
	same "$(kperf list -d major-faults | sed 1d)" '       [Page faults that waited for I/O]'
	has "$(SHELL=/bin/sh script -qec "'$KPERF' list major-faults" /dev/null </dev/null)" 'waited for I/O'
	lacks "$(SHELL=/bin/sh script -qec "'$KPERF' list --no-desc major-faults" /dev/null </dev/null)" 'waited for I/O'
	has "$(kperf list -j major-faults)" BriefDescription
	has "$(kperf list -j --no-desc -v major-faults)" PublicDescription
	has "$(kperf list -v major-faults)" 'I/O. The page came from a file or from swap]'
	same "$(kperf list --no-desc --details minor-faults | sed 1d)" '        software/config=0x5/'
	ok kperf record -e software/config=0x5/u true
	same "$(kperf list -d sw tool | grep -c '^       \[')" "$(kperf list --raw-dump sw tool | wc -l)"
	misused list --raw-dump -v
}

@test "a tracepoint's fields and number come from its format" {
	needs_uprobes
	ok kperf list -v --details sched:sched_process_fork
	has "$out" '[Fields: parent_comm, parent_pid, child_comm, child_pid]'
	has "$out" "$(printf 'tracepoint/config=%#x/' "$(</sys/kernel/tracing/events/sched/sched_process_fork/id)")"
}

@test "--cputype and --unit choose PMUs" {
	needs_tool strace
	on_hybrid_cpu list --raw-dump --cputype atom pmu 'instr*'
	same "$out" "$(lines instructions cpu_atom/ticks/ power/energy/)"
	matches "$(<calls)" 'config=(0x8<<32\|0x1|0x800000001),'
	on_hybrid_cpu list --no-desc --details --unit cpu_atom 'instr*'
	SYSFS_PATH=$PWD/sys try strace -o calls -X raw -e perf_event_open "$PLAIN_KPERF" stat -e "${out##* }" true
	matches "$(<calls)" 'type=0,.* config=(0x8<<32\|0x1|0x800000001),'
	on_hybrid_cpu list -v --details --unit power
	same "$(rows "$out")" "$(lines 'power/energy/ [Kernel PMU event]' '[In Joules. Counted on CPU 0]' power/event=2/)"
	refused list --cputype little
	has "$err" "no PMU 'cpu_little'"
	refused list --unit nothing
}

@test "-j prints JSON, and -o writes a file" {
	needs_tool strace
	on_hybrid_cpu list -j -o events.json energy page-faults
	empty "$out"
	same "$(jq -r '.[] | select(.Unit != "tracepoint") | [.Unit, .EventName, .EventAlias, .ScaleUnit, .Encoding] | join(" ")' events.json)" \
		"$(lines 'software page-faults faults  software/config=0x2/' 'power power/energy/  0.5Joules power/event=2/')"
	same "$(kperf list --json no-such-event | jq length)" 0
}

@test "--deprecated adds the older spellings of cache events, which -e takes" {
	needs_tool strace
	on_hybrid_cpu list cache
	has "$out" L1-dcache-load-misses
	lacks "$out" l1d-read-miss
	on_hybrid_cpu list -d --deprecated l1d-read-miss
	has "$out" '[An older name of L1-dcache-load-misses]'
	try strace -o calls -X raw -e perf_event_open "$PLAIN_KPERF" stat -e l1d-write-miss true
	matches "$(<calls)" 'type=0x3,.* config=(0x1<<16\|0x1<<8\|0|0x10100),'
}

@test "--debug says why an event is left out" {
	needs_tool strace
	ok strace -o calls -e inject=perf_event_open:error=EACCES "$PLAIN_KPERF" list --debug hw
	empty "$out"
	has "$err" 'Leaving out cycles: perf_event_open: Permission denied'
}
