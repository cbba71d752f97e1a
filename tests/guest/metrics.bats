# SPDX-License-Identifier: GPL-2.0-or-later
# The metrics of stat -M for whole CPUs, cgroups and uncore PMUs.

load ../lib/guest
load ../lib/pmu-model
load ../lib/tables

@test "a metric is worked out for each CPU, core, socket, thread and cgroup" {
	use_counted_events
	ln -s /sys/{devices,fs} sys
	metric_table 'more=calls.dup3 * 2' 'share=calls.dup3 / (calls.dup3 + calls.none)'
	work=(taskset -c 1 "$FIXTURES/writes")
	ok kperf stat -a -A -x, --metric-only -M more,share "${work[@]}"
	same "$err" "$(lines cpu,more,share, CPU0,0.00,, CPU1,6.00,1.00,)"
	ok kperf stat -a --per-core -x, --metric-only -M more "${work[@]}"
	has_line "$err" S0-D0-C1,1,6.00,
	ok kperf stat -a --per-socket -x, -M more,share "${work[@]}"
	has_line "$err" S0,2,,,,,,1.00,share
	ok kperf stat -a --per-thread -x, -M more "$FIXTURES/writes"
	matches "$err" '^writes-[0-9]+,3,,calls.dup3,.*,6.00,more$'
	[[ -e /sys/fs/cgroup/cgroup.procs ]] || mount -t cgroup2 none /sys/fs/cgroup
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/metric
	# shellcheck disable=SC2016 # the inner shell expands it
	ok kperf stat -a -j --metric-only -M more --for-each-cgroup /,metric \
		sh -c '"$0"; echo 0 >/sys/fs/cgroup/metric/cgroup.procs; exec "$0"' "$FIXTURES/writes"
	rmdir /sys/fs/cgroup/metric
	same "$err" '{"more /" : "12.00", "more metric" : "6.00"}'
}

@test "an uncore event is summed over its PMUs, and a metric takes its raw count" {
	use_counted_events
	for n in 0 1; do model_pmu uncore_imc_$n type=2 cpumask=1 format/event=config:0-31; done
	kernel_table uncore "EventName=UNC_M.READS;;Unit=iMC;;ScaleUnit=64Bytes;;EventCode=$(</sys/kernel/tracing/events/syscalls/sys_enter_dup3/id)"
	metric_table 'each=UNC_M.READS / source_count(UNC_M.READS)' 'mixed=imc_0@UNC_M.READS@ / calls.dup3'
	work=(taskset -c 1 "$FIXTURES/writes")
	ok kperf stat -x, -M each "${work[@]}"
	matches "$err" '^384,Bytes,UNC_M.READS,.*,3.00,each$'
	ok kperf stat -a -x, --no-merge --metric-only -M each,mixed "${work[@]}"
	has_line "$err" 3.00,1.00,
	refused stat -M mixed true
	has "$err" 'needs -a'
}

@test "a metric of one kind of core takes the TSC of its own CPUs" {
	use_pmu_model hybrid
	model_pmu msr type=1 events/tsc=config=0
	metric_table 'big=cycles / TSC;;Unit=cpu_core' 'little=cycles / msr@tsc@;;Unit=cpu_atom'
	ok kperf stat -a -x, --metric-only -M big,little sleep 0.5
	same "$(awk -F, 'END { print ($1 > 0.75), ($2 > 0.75) }' <<<"$err")" '1 1'
}
