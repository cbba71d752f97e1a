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
