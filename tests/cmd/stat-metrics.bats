# SPDX-License-Identifier: GPL-2.0-or-later
# stat -M, --topdown, -T and --smi-cost. guest/metrics.bats has those of whole CPUs.

load ../lib/common
load ../lib/counting
load ../lib/pmu-model
load ../lib/probing
load ../lib/recording
load ../lib/tables

setup() {
	enter_sandbox
	needs_uprobes
	use writes
	export KPERF_EVENT_TABLES=$PWD/tables
}

metrics_are() { # 'NAME=VALUE...' STAT_ARGUMENT...
	ok kperf stat -x, -o ours "${@:2}" ./writes
	same "$(metrics_in ours | xargs -n1 | sort | xargs)" "$(xargs -n1 <<<"$1" | sort | xargs)"
}

# The configs that were opened, with "|" before each leader.
groups_are() { # GROUPS STAT_ARGUMENT...
	rm -f opened
	ok kperf stat "${@:2}" true
	same "$(awk '{ sub(/config=0x/, "", $2); printf "%s%s", $5 == "leader" ? "|" : " ", $2 }' opened)" "$1"
}

# Events of the PMU 'cpu' that count as the given system calls do.
name_calls() { # EVENT=CALL...
	local each
	export SYSFS_PATH=$PWD/sys
	for each; do
		model_pmu cpu type=2 "events/${each%=*}=config=$(<"/sys/kernel/tracing/events/syscalls/sys_enter_${each#*=}/id")"
	done
}

@test "expressions have their operators, functions, literals and references" {
	use_counted_events
	local table=() expected=()
	while IFS='~' read -r value expression; do
		table+=("m${#table[@]}=$expression;;MetricGroup=Other;All")
		expected+=("m${#expected[@]}=$value")
	done <<-END
		3.25~CALLS.WRITE / calls.dup2
		1.00~calls.write - calls.dup2 * calls.dup3
		6.00~calls.write - calls.dup2 - calls.dup3
		-27.00~-(calls.write - calls.dup2) * 3
		1.00~calls.write % calls.dup2
		7.00~min(calls.write, calls.dup2) + max(calls.dup3, .5e-1)
		0.75~d_ratio(calls.dup3, calls.dup2)
		4.00~calls.write if calls.dup3 > calls.dup2 else calls.dup2 if calls.dup3 < 4 else 0
		1.00~1 | 1 ^ 1 & calls.write >= 13
		0.00~!calls.write | calls.dup2 <= 3
		6.50~2 * m0
		17.00~cpu@calls.write@ + cpu@calls.dup2\\,name\\=x@
		5.00~no.such.event if has_event(no.such.event) else 4 + has_event(calls.dup2)
		1.00~source_count(calls.write)
		$(getconf _NPROCESSORS_ONLN).00~#NUM_CPUS_ONLINE + #target_cpu
		1.00~duration_time > 0 & duration_time < 600
		0.0013~calls.write / 1e4
		13.00~calls.write if calls.none < 1 else calls.write / calls.none
	END
	metric_table "${table[@]}"
	metrics_are "${expected[*]}" -M all
}

@test "a metric with a divisor of 0, or an event that was not counted, is no number" {
	use_counted_events
	model_pmu absent type=99999 events/gone=config=1
	metric_table 'plain=calls.write / calls.none' 'ratio=d_ratio(calls.write, calls.none)' 'hidden=max(plain, 1)' \
		'chosen=1 if plain > 1 else 2' 'uncounted=calls.write + 0 * gone'
	metrics_are 'plain= ratio= hidden= chosen= uncounted=' -M plain,ratio,hidden -M chosen,uncounted
	has "$err" 'cannot count gone'
	ok kperf stat -M plain ./writes
	matches "$err" '13 +calls.write +# +n/a plain'
	ok kperf stat -j -M plain ./writes
	has "$err" '"metric-value" : null, "metric-unit" : "plain"'
}

@test "metrics have a unit and a threshold, in each layout" {
	use_counted_events
	metric_table 'share=calls.dup3 / calls.dup2;;ScaleUnit=100%;;MetricThreshold=share > 0.7' \
		'rest=1 - share;;ScaleUnit=1e3per_k;;MetricThreshold=rest > 0.1 & share > 0.8' \
		'open=share;;MetricThreshold=calls.write > 0'
	ok kperf stat -M share,rest ./writes
	same "$(sed -n 4,6p <<<"$err" | tr -s ' ')" "$(lines ' 3 calls.dup3 # 75.0 % share (!)' ' # 250.00 per_k rest' ' 4 calls.dup2')"
	ok kperf stat -x, -M share,rest ./writes
	matches "$err" $'^3,,calls.dup3,[0-9]+,100.00,75.0,%  share\n,,,,,250.00,per_k  rest\n4,,calls.dup2,[0-9]+,100.00,,$'
	ok kperf stat -j -M share,rest,open ./writes
	same "$(jq -r '"\(.event) \(."metric-value" + 0) \(."metric-threshold")"' <<<"$err" | xargs)" \
		'calls.dup3 75 bad null 250 good null 0.75 null calls.dup2 0 null'
	ok kperf stat --metric-no-threshold -M share ./writes
	lacks "$err" '(!)'
	ok kperf stat --metric-only -x, -r 2 -M rest,share ./writes
	same "$err" "$(lines 'per_k  rest,%  share,' 250.00,75.0,)"
	ok kperf stat --metric-only -j -I 600000 -e task-clock -M share ./writes
	matches "$err" '^\{"interval" : [0-9.]+, "CPUs utilized" : "[0-9.]+", "%  share" : "75.0"\}$'
}

@test "what cannot be counted is refused by name, and left out of a group" {
	use_counted_events
	metric_table 'good=calls.write;;MetricGroup=Mixed' 'lacking=no.such.event;;MetricGroup=Mixed' 'broken=1 + (2' \
		'loop=1 + back' 'back=loop' 'odd=#moons' 'late=cpu@calls.write@R' 'calls.dup2=2 * calls.dup2' \
		"deep=$(printf '(%.0s' {1..300})1" "long=1$(printf '+1%.0s' {1..2000})"
	metrics_are 'good=13.00 calls.dup2=8.00' -M mixed,calls.dup2
	has "$err" "left out: metric 'lacking': event 'no.such.event'"
	while read -r metric reason; do
		refused stat -M "good,$metric" ./writes
		has "$err" "$reason"
	done <<-'END'
		lacking no such event
		broken metrics.json:4: expected ')' at character 7
		loop 'loop' is defined by way of itself
		odd #moons
		late retire latency
		deep less nesting
		long nested too deeply
		god did you mean 'good'
	END
	misused stat --metric-no-group ./writes
	misused stat --td-level 2 ./writes
	misused stat -n -M good ./writes
}

@test "cpu@...@ may hold an event of another unit" {
	use_counted_events
	model_pmu uncore_arb type=2 format/event=config:0-31
	kernel_table uncore "EventName=UNC_ARB.CALLS;;Unit=ARB;;EventCode=$(</sys/kernel/tracing/events/syscalls/sys_enter_dup2/id)"
	metric_table 'plain=cpu@UNC_ARB.CALLS@' 'with_terms=cpu@UNC_ARB.CALLS\,config1\=0@'
	metrics_are 'plain=4.00 with_terms=4.00' -M plain,with_terms
}

@test "events are grouped, shared, and taken apart if they do not fit" {
	use_pmu_model intel
	kernel_table events EventName={a\;\;EventCode=1,b\;\;EventCode=2,c\;\;EventCode=3,d\;\;EventCode=4,e\;\;EventCode=5}
	metric_table 'two=a / b' 'three=a + b + c' 'five=a + b + c + d + e' 'apart=a / b;;MetricConstraint=NO_GROUP_EVENTS'
	groups_are '|1 2 3' -M two,three
	groups_are '|1 2 3|1 2' -M two,three --metric-no-merge
	groups_are '|1|2|3' -M two,three --metric-no-group
	groups_are '|1 2 3|1|2' -M apart,three
	ok kperf stat -x, -o ours -M five true
	matches "$(metrics_in ours)" '^five=[1-9]'
}

@test "--topdown has the kernel's events in one group that slots leads" {
	use_pmu_model intel
	model_pmu cpu events/{slots=event=0\,umask=4,topdown-{retiring=umask=0x80,bad-spec=umask=0x81}}
	kernel_table events 'EventName=TOPDOWN.SLOTS;;UMask=4;;Counter=Fixed counter 3' EventName={a\;\;EventCode=1,b\;\;EventCode=2}
	metric_table 'tma_x=topdown\-retiring / TOPDOWN.SLOTS - a / b;;MetricGroup=TopdownL1;;ScaleUnit=100%' \
		'tma_y=topdown\-bad\-spec;;MetricGroup=TopdownL2;;ScaleUnit=100%' 'tma_info=cycles;;MetricGroup=TopdownL1'
	groups_are '|400 8000|1 2' --topdown
	groups_are '|400 8000 8100|1|2' --topdown --td-level 0 --metric-no-group
	matches "$err" '%  tma_x +%  tma_y'
	refused stat --topdown --td-level 3 true
	has "$err" 'the deepest level here is 2'
}

@test "--topdown needs no tables where sysfs names its events" {
	name_calls slots=write topdown-{retiring=write,bad-spec=dup2,fe-bound=dup3,be-bound=mkdir} \
		topdown-{heavy-ops=dup2,br-mispredict=dup3,fetch-lat=dup3,mem-bound=mkdir}
	ok kperf stat --topdown --td-level 2 -j ./writes
	same "$(jq -r 'to_entries[] | .key[7:] + "=" + .value' <<<"$err" | xargs)" "$(xargs <<<'retiring=65.0 bad_speculation=20.0
		frontend_bound=15.0 backend_bound=0.0 heavy_operations=20.0 light_operations=45.0 branch_mispredicts=15.0
		machine_clears=5.0 fetch_latency=15.0 fetch_bandwidth=0.0 memory_bound=0.0 core_bound=0.0')"
	rm -r sys
	name_calls topdown-{total-slots=write,slots-issued=dup2,slots-retired=dup3,fetch-bubbles=write,recovery-bubbles=dup3}
	model_pmu cpu events/topdown-{total-slots,recovery-bubbles}.scale=4
	mkdir -p sys/devices/system/cpu/smt && echo 0 >sys/devices/system/cpu/smt/active
	ok kperf stat --topdown -x, ./writes
	has_line "$err" 5.8,25.0,25.0,44.2,
	echo 1 >sys/devices/system/cpu/smt/active
	refused stat --topdown ./writes
	has "$err" 'both threads of a core'
	rm -r sys/bus/event_source/devices/cpu/events
	refused stat --topdown ./writes
	has "$err" 'no top-down events'
}

@test "--topdown takes AMD's groups, and each kind of core's own" {
	use_pmu_model hybrid
	model_pmu cpu_atom events/topdown-{retiring=event=0xc2,bad-spec=event=0x73,fe-bound=event=0x71,be-bound=event=0x74}
	metric_table 'busy=instructions / cycles;;MetricGroup=PipelineL1;;Unit=cpu_core'
	ok kperf stat --topdown -x, true
	has "$err" '%  tma_backend_bound [cpu_atom],busy [cpu_core],'
	ok taskset -c 0 "$KPERF" stat --topdown -x, true
	matches "$err" $'\n,,,,[0-9.]+,$'
	ok kperf stat --topdown --cputype core -x, taskset -c 0 ./writes
	matches "$err" $'^busy \\[cpu_core\\],\n[0-9.]+,$'
}

@test "-T and --smi-cost use the events of sysfs, or say what is missing" {
	use_pmu_model intel
	refused stat -T true
	has "$err" 'no event cycles-t'
	refused stat --smi-cost true
	has "$err" msr/smi/
	model_pmu cpu freeze_on_smi=0 events/{cycles-t=event=1,cycles-ct=event=2,tx-start=event=3}
	ok kperf stat -x, -o ours -T ./writes
	matches "$(metrics_in ours)" 'tsx_transactional_cycles=[0-9.]+ tsx_aborted_cycles=[0-9.]+'
	model_pmu msr type=2 "events/smi=config=$(</sys/kernel/tracing/events/syscalls/sys_enter_dup2/id)"
	cp "$SYSFS_PATH"/bus/event_source/devices/msr/events/{smi,aperf}
	refused stat --smi-cost true
	has "$err" 'echo 1 >'
	model_pmu cpu freeze_on_smi=1
	ok kperf stat -j --smi-cost ./writes
	has "$err" '"SMI#  smi_num" : "4.00"'
}
