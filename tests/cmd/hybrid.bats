# SPDX-License-Identifier: GPL-2.0-or-later
# CPUs with two kinds of core, on the PMU model. CPU 0 is the big one.

load ../lib/common
load ../lib/recording
load ../lib/pmu-model

setup() {
	needs_sampling
	taskset -c 1 true || skip 'it takes two CPUs'
	enter_sandbox
	cp "$FIXTURES"/{spin,spin-rebuilt} .
	use_pmu_model hybrid
}

# heavy_loop runs on the big core, and impostor_loop on the little one.
ON_BOTH=(sh -c 'taskset -c 0 ./spin 40; taskset -c 1 ./spin-rebuilt 40')

events_in() { "$1" evlist "${@:2}" | grep -v '^#' | paste -sd ' '; }
loops_by_event() { "$1" script -F event,ip,sym | awk '/(heavy|impostor)_loop/ { print $1, $3 }' | sort -u; }

@test "record samples each kind of core with its own event, and perf reads it" {
	needs_perf
	ok kperf record "${ON_BOTH[@]}"
	err_lacks warning
	same "$(<opened)" "$(lines 'type=0 config=0x2800000000 precise=3 cpu=1 leader' 'type=0 config=0x400000000 precise=3 cpu=0 leader')"
	for tool in kperf perf; do
		same "$(events_in $tool)" 'cpu_atom/cycles/P cpu_core/cycles/P dummy:u'
		has "$($tool report --header-only -I)" $'# cpu_atom cpu list : 1\n# cpu_core cpu list : 0'
		same "$(loops_by_event $tool)" "$(lines 'cpu_atom/cycles/P: impostor_loop' 'cpu_core/cycles/P: heavy_loop')"
	done
}

@test "an event keeps its terms and modifiers, and one that names its PMU stays single" {
	ok kperf record -e instructions:u,cache-misses/period=100000/k,cpu_core/cycles/,slots,r3c,cs true
	same "$(events_in kperf)" 'cpu_atom/instructions/u cpu_core/instructions/u cpu_atom/cache-misses,period=100000/k cpu_core/cache-misses,period=100000/k cpu_core/cycles/ cpu_core/slots/ cpu_atom/r3c/ cpu_core/r3c/ cs dummy:u'
}

@test "a group is repeated for each kind of core that has all of it, and runs only there" {
	ok kperf record -e '{cpu-clock,cycles}' true
	same "$(events_in kperf -g)" '{cpu-clock,cpu_atom/cycles/} {cpu-clock,cpu_core/cycles/} dummy:u'
	same "$(kperf report --header-only | grep -c 'name = cpu-clock, .*id = { [0-9]* }')" 2
	ok kperf record -e '{slots,cycles},{cpu_atom/cycles/,branches}' true
	same "$(events_in kperf -g)" '{cpu_core/slots/,cpu_core/cycles/} {cpu_atom/cycles/,cpu_atom/branches/} dummy:u'
	refused record -e '{slots,cpu_atom/cycles/}' true
	has "$err" 'no kind of core has all events of the group'
	ok kperf record -e '{cpu_core/cycles/,cs,cpu_atom/cycles/}' "${ON_BOTH[@]}"
	has "$err" "'cpu_atom/cycles/' is on another PMU than its group"
	same "$(events_in kperf -g)" '{cpu_core/cycles/,cs} cpu_atom/cycles/ dummy:u'
	has "$(loops_by_event kperf)" 'cpu_atom/cycles/: impostor_loop'
	refused record -e '{cpu_core/cycles/,cpu_atom/cycles/}:S' true
	refused stat -e '{cycles,power/energy-pkg/}' true
	misused record --group -e cycles,branches true
}

@test "an event that one kind of core lacks is an error for record, and unsupported for stat" {
	refused record -e bus-cycles true
	has "$err" "'cpu_atom/bus-cycles/': this kind of core has no such counter"
	ok kperf stat -x, -e bus-cycles taskset -c 0 true
	matches "$err" $'^<not supported>,,cpu_atom/bus-cycles/,.*\n[0-9]+,,cpu_core/bus-cycles/,'
}

@test "report has a table for each kind of core, or one for all" {
	ok kperf record -g "${ON_BOTH[@]}"
	total=$(recorded_samples)
	same "$(kperf report --stdio | grep -c '^# Samples')" 2
	ok kperf report --stdio --hybrid-merge -n -g none --no-children -s comm
	same "$(grep '^# Samples' <<<"$out")" "# Samples: $total  of event 'cycles:P'"
	same "$(awk '/%/ { sum += $2 } END { print sum }' <<<"$out")" "$total"
}

@test "exports and annotate take both kinds of core, from a pipe too, unless one is named" {
	kperf record -g -o - "${ON_BOTH[@]}" >pipe.data 2>/dev/null
	ok kperf record -g "${ON_BOTH[@]}"
	for input in perf.data pipe.data; do
		ok kperf report -i $input --format folded
		err_lacks 'holds one event'
		matches "$out" 'heavy_loop.*impostor_loop|impostor_loop.*heavy_loop'
	done
	ok kperf report --format folded --event cpu_core/cycles/P
	has "$out" heavy_loop
	lacks "$out" impostor_loop
	ok kperf report --format folded --no-hybrid-merge
	lacks "$out" heavy_loop
	for symbol in heavy_loop impostor_loop; do
		has "$(kperf annotate --stdio $symbol)" 'for cycles:P'
	done
}

@test "a merged group has each of its members once" {
	ok kperf record -e '{cycles,task-clock,instructions}:S' "${ON_BOTH[@]}"
	ok kperf report --stdio --hybrid-merge --group -s comm
	matches "$(grep '^# Samples' <<<"$out")" "^[^']*'anon group \{ cycles, task-clock, instructions \}'$"
}

@test "diff sees no change in a program that has moved to the other kind of core" {
	for cpu in 0 1; do ok taskset -c $cpu "$KPERF" record -e cycles:u -o $cpu.data ./spin 100; done
	ok kperf diff -q -s dso 0.data 1.data
	matches "$out" ' (9[0-9]|100)\.[0-9]+% +([-+][0-9]\.[0-9]+% +)?spin'
	refused diff --no-hybrid-merge 0.data 1.data
	has "$err" 'no event in common'
}

@test "top shows both kinds of core in one table" {
	# It starts once top has opened its events.
	sh -c "until grep -q cpu=0 opened; do sleep 0.05; done; sleep 0.2; ${ON_BOTH[2]}" &>/dev/null &
	ok kperf top --stdio -e cycles:u -d 600 -p $!
	has "$out" "of event 'cycles:u'"
	has "$out" heavy_loop
	has "$out" impostor_loop
}

@test "stat labels each kind of core, sums them, or counts one" {
	ok kperf stat -x, -e cycles:u taskset -c 1 ./spin 20
	matches "$err" $'^[^,]+,,cpu_atom/cycles/u,.*\n[^,]+,,cpu_core/cycles/u,'
	ok kperf stat -x, --hybrid-merge -e cycles "${ON_BOTH[@]}"
	matches "$err" '^[0-9]+,,cycles,'
	at_least "${err%%,*}" 80000000
	ok kperf stat -x, --cputype atom -e cycles taskset -c 1 true
	same "$(cut -d, -f3 <<<"$err")" cpu_atom/cycles/
	ok kperf stat -x, --hybrid-merge -e '{cycles,duration_time},duration_time' true
	same "$(grep duration_time <<<"$err" | cut -d, -f1 | sort -u | wc -l)" 1
	refused stat -e cpu/event=0x3c/ true
	has "$err" 'name cpu_core or cpu_atom'
	refused stat --cputype atom -e slots true
	has "$err" 'does not exist on the kinds of core that --cputype leaves'
}

@test "--control switches all copies of an event by its name" {
	ok kperf record -D -1 -e cycles,branches --control fd:3,4 \
		sh -c "until [ -s ack ]; do sleep 0.01; done; ${ON_BOTH[2]}" 3<<<'enable cycles' 4>ack
	same "$(kperf script -F event | sort -u | xargs)" 'cpu_atom/cycles/: cpu_core/cycles/:'
}

@test "bench counts on whichever core it runs" {
	for cpu in 0 1; do
		ok taskset -c $cpu "$KPERF" bench mem memset --cycles -f default
		has "$out" cycles/byte
	done
}

@test "big.LITTLE is sampled and counted on both kinds, with or without the extended type" {
	for model in big-little big-little-5.15 big-little-5.10; do
		use_pmu_model $model
		ok kperf record "${ON_BOTH[@]}"
		same "$(loops_by_event kperf)" "$(lines 'armv8_cortex_a55/cycles/P: impostor_loop' 'armv8_cortex_a76/cycles/P: heavy_loop')"
		matches "$(kperf report --format folded)" 'heavy_loop.*impostor_loop|impostor_loop.*heavy_loop'
		ok kperf stat -x, --no-scale -e instructions "${ON_BOTH[@]}"
		matches "$err" $'^[0-9]{8,},,armv8_cortex_a55/instructions/,.*\n[0-9]{8,},,armv8_cortex_a76/instructions/,'
	done
	has_line "$(<opened)" 'type=45 config=0x8 precise=0 cpu=-1 leader'
	ok kperf stat -x, --cputype a76 -e cycles true
	same "$(cut -d, -f3 <<<"$err")" armv8_cortex_a76/cycles/
}

@test "a cache event is not counted where the kernel would ignore its kind of core" {
	use_pmu_model big-little-5.10
	ok kperf stat -x, -e L1-dcache-loads true
	same "$(cut -d, -f1 <<<"$err" | paste -sd,)" '<not supported>,<not supported>'
	ok kperf record -e L1-dcache-loads "${ON_BOTH[@]}"
	same "$(loops_by_event kperf)" "$(lines 'armv8_cortex_a55/L1-dcache-loads/: impostor_loop' 'armv8_cortex_a76/L1-dcache-loads/: heavy_loop')"
}

@test "a kind of core that the chip lacks gets no events" {
	model_pmu cpu_atom cpus= events/mem-loads=event=0xd0,umask=5
	model_pmu cpu_core events/mem-loads=event=0xcd,umask=1
	ok kperf record -e mem-loads,cycles true
	same "$(events_in kperf)" 'cpu_core/mem-loads/ cpu_core/cycles/ dummy:u'
	ok kperf mem record true
	lacks "$(events_in kperf)" cpu_atom
}

@test "a name that the cores have is not also counted on a shared cache" {
	use_pmu_model big-little
	model_pmu arm_dsu_0 type=43 cpumask=0 format/event=config:0-31 events/br_mis_pred=event=0x10
	ok kperf stat -x, -e br_mis_pred true
	same "$(cut -d, -f3 <<<"$err" | xargs)" 'armv8_cortex_a55/br_mis_pred/ armv8_cortex_a76/br_mis_pred/'
}

@test "a name is summed only over PMUs of one kind" {
	for pmu in cstate_core cstate_pkg; do model_pmu $pmu type=1 events/c6-residency=config=2; done
	for pmu in hisi_sccl1_l3c0 hisi_sccl3_l3c1; do model_pmu $pmu type=1 events/rd_hit=config=2; done
	for pmu in pmcg_27ff0a pmcg_b0020; do model_pmu $pmu type=1 events/tlb_miss=config=2; done
	ok kperf stat -x, -e c6-residency,rd_hit,tlb_miss true
	same "$(cut -d, -f3 <<<"$err" | paste -sd,)" 'c6-residency [cstate_core],c6-residency [cstate_pkg],rd_hit,tlb_miss'
}

@test "a sum says so if the kernel is off limits" {
	PMU_MODEL_UNPRIVILEGED=1 ok kperf stat -x, --hybrid-merge -e cycles true
	same "$(cut -d, -f3 <<<"$err")" cycles:u
}

@test "stat puts top-down events behind slots" {
	model_pmu cpu_core events/topdown-{retiring=umask=0x80,bad-spec=umask=0x81}
	model_pmu cpu_atom events/topdown-retiring=event=0xc2
	ok kperf stat -x, -e topdown-retiring,cs,slots,cpu_core/topdown-bad-spec/ true
	lacks "$err" 'not supported'
	same "$(cut -d, -f3 <<<"$err" | xargs)" \
		'cpu_core/slots/ cpu_core/topdown-retiring/ cpu_core/topdown-bad-spec/ cpu_atom/topdown-retiring/ cs'
	ok kperf stat -x, --cputype core -e topdown-retiring true
	same "$(cut -d, -f3 <<<"$err" | xargs)" 'cpu_core/slots/ cpu_core/topdown-retiring/'
	ok kperf stat -x, --cputype atom -e topdown-retiring true
	same "$(cut -d, -f3 <<<"$err")" cpu_atom/topdown-retiring/
}
